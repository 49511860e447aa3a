//! A function's feedback, in a form that outlasts edits. Feedback only guides guesses, so it need not fit exactly.

use serde::{Deserialize, Serialize};

use crate::bytecode::{FunctionId, Instruction};
use crate::jit::snapshot::{Facts, Name, Symbol};
use crate::runtime::feedback::{Observed, Profile, Record};
use crate::runtime::layout::{TAG_FUN, TAG_OBJ};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct SavedProfile {
    calls: u32,
    /// The kinds of each, and the block or function of them all.
    parameters: Vec<(u16, Option<Name>)>,
    /// For each instruction, its opcode too.
    records: Vec<(u8, Record)>,
    targets: Vec<(u32, Vec<Name>)>,
}

impl SavedProfile {
    pub fn of(profile: &Profile, function: FunctionId, facts: &Facts) -> Self {
        let (code, names) = (&facts.function(function).code, facts.names());
        let parameter = |seen: &Observed| {
            let symbol = match seen.kinds {
                _ if seen.detail == Observed::MIXED => None,
                kinds if kinds == 1 << TAG_OBJ => Some(Symbol::Block(seen.detail)),
                kinds => (kinds == 1 << TAG_FUN).then_some(Symbol::Function(seen.detail)),
            };
            (seen.kinds, symbol.map(|symbol| names.name(symbol)))
        };
        let targets = |(&pc, ids): (&u32, &Vec<u32>)| {
            let symbol = if code[pc as usize].window().is_some() { Symbol::Function } else { Symbol::Block };
            (pc, ids.iter().map(|&id| names.name(symbol(id))).collect())
        };
        Self {
            calls: profile.calls,
            parameters: profile.parameters.iter().map(parameter).collect(),
            records: code
                .iter()
                .map(|instruction| instruction.opcode as u8)
                .zip(profile.records.iter().copied())
                .collect(),
            targets: profile.targets.iter().map(targets).collect(),
        }
    }

    /// For the function as it is now. If that was edited, the instructions before and after the edit keep theirs.
    pub fn restore(&self, function: FunctionId, facts: &Facts) -> Profile {
        let (code, names) = (&facts.function(function).code, facts.names());
        let is_same = |(saved, now): &(&(u8, Record), &Instruction)| saved.0 == now.opcode as u8;
        let before = self.records.iter().zip(code).take_while(is_same).count();
        let after = self.records[before..].iter().rev().zip(code[before..].iter().rev()).take_while(is_same).count();
        let moved = |pc: usize| match self.records.len().checked_sub(pc)? {
            _ if pc < before => Some(pc),
            from_end => (from_end <= after).then(|| code.len() - from_end),
        };
        let id = |name: Name| names.find(name).map(Symbol::id);
        let parameter = |&(kinds, name): &(u16, Option<Name>)| Observed {
            kinds,
            detail: name.and_then(id).unwrap_or(Observed::MIXED),
        };
        let mut profile =
            Profile { calls: self.calls, records: vec![Record::default(); code.len()], ..Profile::default() };
        if self.parameters.len() == facts.function(function).parameters as usize {
            profile.parameters = self.parameters.iter().map(parameter).collect();
        }
        for (pc, &(_, record)) in self.records.iter().enumerate() {
            moved(pc).inspect(|&pc| profile.records[pc] = record);
        }
        for (pc, targets) in &self.targets {
            let found = targets.iter().filter_map(|&name| id(name)).collect();
            profile.targets.extend(moved(*pc as usize).map(|pc| (pc as u32, found)));
        }
        profile
    }
}
