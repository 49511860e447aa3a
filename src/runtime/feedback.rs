//! What the interpreter has seen a function do, for the JIT.

use serde::{Deserialize, Serialize};

use super::image::Image;
use super::layout::*;
use super::link::general_handler;
use crate::bytecode::{FunctionId, Opcode};

/// The most callees that one call records.
const MOST_CALLEES: usize = 24;

/// The types of the values seen in one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observed {
    /// A bit for each `TAG_` constant.
    pub kinds: u16,
    /// The block or function id of them all, if `kinds` has one bit; `MIXED` if they differed.
    pub detail: u32,
}

impl Observed {
    pub const MIXED: u32 = u32::MAX;

    pub fn absorb(&mut self, other: Self) {
        if other.kinds != 0 {
            self.detail = if self.kinds == 0 || self.detail == other.detail { other.detail } else { Self::MIXED };
            self.kinds |= other.kinds;
        }
    }

    fn add(&mut self, value: Value) {
        self.absorb(Self { kinds: 1 << (value.tag & 15), detail: (value.tag >> 32) as u32 });
    }
}

/// A function that a call has reached, or a block that a member was found in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// A run-time id.
    pub id: u32,
    /// For a member: its slot, or the complement of its function's run-time id.
    pub meaning: i32,
}

#[derive(Clone, Debug, Default)]
pub struct Feedback {
    pub parameters: Vec<Observed>,
    /// By instruction, or empty.
    pub targets: Vec<Vec<Target>>,
    /// Calls that went through the driver, which the first few from each place do.
    pub calls: u32,
}

/// What one instruction has recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    /// How often it ran, up to a small number.
    pub runs: u8,
    /// A bit for each case, and `SEEN_SLOW`.
    pub cases: u16,
    /// A bit for each `TAG_` constant, where no case tells the result's type.
    pub results: u16,
}

impl Record {
    pub fn took_slow_path(self) -> bool {
        self.cases & SEEN_SLOW != 0
    }
}

impl Image {
    pub fn record(&self, function: FunctionId, pc: u32) -> Record {
        let code = &self.code(function)[pc as usize];
        Record { runs: code.heat, cases: code.seen, results: code.results }
    }

    /// Adds what an earlier run recorded.
    pub fn restore_record(&mut self, function: FunctionId, pc: u32, record: Record) {
        let code = &mut self.code_mut(function)[pc as usize];
        code.heat = code.heat.max(record.runs);
        code.seen |= record.cases;
        code.results |= record.results;
    }

    #[inline]
    pub fn targets(&self, function: FunctionId, pc: u32) -> &[Target] {
        self.functions[function as usize].feedback.targets.get(pc as usize).map_or(&[], Vec::as_slice)
    }

    pub fn add_target(&mut self, function: FunctionId, pc: u32, target: Target) {
        let length = self.code(function).len();
        let targets = &mut self.functions[function as usize].feedback.targets;
        targets.resize(length, Vec::new());
        if !targets[pc as usize].contains(&target) {
            targets[pc as usize].push(target);
        }
    }

    pub(super) fn observe_callee(&mut self, function: FunctionId, pc: u32, callee: Value) {
        let id = (callee.tag >> 32) as u32;
        let is_recorded = callee.kind() == TAG_FUN && self.targets(function, pc).len() < MOST_CALLEES;
        if is_recorded {
            self.add_target(function, pc, Target { id, meaning: 0 });
        }
        let code = &mut self.code_mut(function)[pc as usize];
        code.callees |= 1 << (id & 15);
        code.seen |= if is_recorded { 0 } else { SEEN_SLOW };
    }

    pub fn observe_arguments(&mut self, function: FunctionId, arguments: &[Value]) {
        let feedback = &mut self.functions[function as usize].feedback;
        feedback.calls = feedback.calls.saturating_add(1);
        feedback.parameters.resize(arguments.len(), Observed::default());
        feedback.parameters.iter_mut().zip(arguments).for_each(|(seen, &argument)| seen.add(argument));
    }

    /// Makes a function's instructions record again, as they did while they were cold.
    pub fn record_again(&mut self, function: FunctionId) {
        for pc in 0..self.code(function).len() {
            let instruction = self.program.functions[function as usize].code[pc];
            if instruction.opcode != Opcode::Loop && instruction.typed.is_none() {
                let code = &mut self.code_mut(function)[pc];
                code.handler = general_handler(instruction.opcode);
                code.heat = code.heat.min(100);
            }
        }
    }
}
