//! What the interpreter has seen a function do, for the JIT.

use std::collections::BTreeMap;

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::direct_member::direct_member;
use super::image::Image;
use super::layout::*;
use super::link::general_handler;
use super::{Place, Value, tier};
use crate::bytecode::{FunctionId, Opcode};

/// The most callees that one call records.
const MOST_CALLEES: usize = 24;
/// A branch that goes one way so many times as often as the other is predictable.
const LEAST_BIAS: u32 = 50;
/// Among the cases of a `call_extern`: its function changes nothing of the program's, and cannot call back.
pub const SEEN_LEAF: u16 = 1;
/// Likewise: it can be called with plain numbers and addresses.
pub const SEEN_UNBOXED: u16 = 2;

/// The types of the values seen in one place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// The instructions that an exception has come from or passed.
    threw: FixedBitSet,
}

/// A copy of all that is known of a function. Everything is empty for one that has not run.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub calls: u32,
    pub parameters: Vec<Observed>,
    /// By instruction.
    pub records: Vec<Record>,
    /// By instruction: run-time ids.
    pub targets: BTreeMap<u32, Vec<u32>>,
}

impl Profile {
    /// A count that grows with every new thing seen, and not with seeing it again.
    pub fn knowledge(&self) -> u64 {
        let of_record = |it: &Record| {
            u32::from(it.runs > 0) + it.cases.count_ones() + it.results.count_ones() + u32::from(it.threw)
        };
        let of_parameter = |it: &Observed| it.kinds.count_ones() + u32::from(it.detail == Observed::MIXED);
        let counts = self.records.iter().map(of_record).chain(self.parameters.iter().map(of_parameter));
        counts.chain(self.targets.values().map(|ids| ids.len() as u32)).map(u64::from).sum()
    }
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
    pub threw: bool,
    /// For a branch: how often it jumped, and how often it did not, among the runs that it recorded.
    pub ways: [u8; 2],
}

impl Record {
    /// Whether a branch jumps, if it has nearly always gone one way.
    pub fn mostly_jumps(self) -> Option<bool> {
        let [jumped, passed] = self.ways.map(u32::from);
        (jumped.max(passed) >= LEAST_BIAS * (jumped.min(passed) + 1)).then_some(jumped > passed)
    }

    pub fn took_slow_path(self) -> bool {
        self.cases & SEEN_SLOW != 0
    }
}

impl tier::Vm<'_> {
    pub fn profile(&self, function: FunctionId) -> Profile {
        let (image, code) = (&self.image, &self.image.program.functions[function as usize].code);
        let Feedback { parameters, targets, calls, .. } = &image.functions[function as usize].feedback;
        if *calls == 0 && !image.functions[function as usize].has_run && function != image.program.main {
            return Profile::default();
        }
        let record = |(pc, instruction): (u32, &crate::bytecode::Instruction)| {
            let (mut record, index) = (image.record(function, pc), instruction.operands[1] as usize);
            if instruction.opcode == Opcode::CallExtern && record.runs > 0 {
                record.cases |= self.foreign.direct[index].map_or(0, |_| SEEN_LEAF);
                record.cases |= self.foreign.unboxed[index].map_or(0, |_| SEEN_UNBOXED);
            }
            record
        };
        let listed = (0..).zip(targets).filter(|(_, targets)| !targets.is_empty());
        Profile {
            calls: *calls,
            parameters: parameters.clone(),
            records: (0..).zip(code).map(record).collect(),
            targets: listed.map(|(pc, targets)| (pc, targets.iter().map(|target| target.id).collect())).collect(),
        }
    }
}

impl Image {
    pub fn record(&self, function: FunctionId, pc: u32) -> Record {
        let (code, threw) = (&self.code(function)[pc as usize], &self.functions[function as usize].feedback.threw);
        // That is what `jump_element` gives where there is no element.
        let unused = u16::from(code.opcode == Opcode::JumpElement as u8) << TAG_UNDEF;
        Record {
            runs: code.heat,
            cases: code.seen,
            results: code.results & !unused,
            threw: threw.contains(pc as usize),
            ways: if self.is_branch(function, pc) { code.ways.to_le_bytes() } else { [0; 2] },
        }
    }

    fn is_branch(&self, function: FunctionId, pc: u32) -> bool {
        self.program.functions[function as usize].code[pc as usize].target().is_some()
    }

    /// How often an instruction has run, up to a small number.
    #[inline]
    pub fn runs(&self, place: Place) -> u8 {
        self.code(place.function)[place.pc as usize].heat
    }

    #[inline]
    pub(super) fn observe_throw(&mut self, place: Place) {
        self.functions.get_mut()[place.function as usize].feedback.threw.grow_and_insert(place.pc as usize);
    }

    /// Adds what an earlier run recorded, perhaps of another version of the program. The interpreter trusts the
    /// meanings of members, so those are found again.
    pub fn restore_profile(&mut self, function: FunctionId, profile: Profile) {
        let feedback = &mut self.functions.get_mut()[function as usize].feedback;
        feedback.calls = feedback.calls.max(profile.calls);
        feedback.parameters.resize(feedback.parameters.len().max(profile.parameters.len()), Observed::default());
        feedback.parameters.iter_mut().zip(profile.parameters).for_each(|(seen, earlier)| seen.absorb(earlier));
        for (pc, record) in (0..).zip(profile.records).filter(|(_, record)| record.runs > 0) {
            let (is_branch, code) = (self.is_branch(function, pc), &mut self.code_mut(function)[pc as usize]);
            if is_branch && record.runs > code.heat {
                code.ways = u16::from_le_bytes(record.ways);
            }
            (code.heat, code.seen, code.results) =
                (code.heat.max(record.runs), code.seen | record.cases, code.results | record.results);
            if record.threw {
                self.observe_throw(Place { function, pc });
            }
        }
        for (pc, ids) in profile.targets {
            let is_call = self.program.functions[function as usize].code[pc as usize].window().is_some();
            for id in ids {
                let member = || Some(direct_member(&self.program, id, function, pc)?.meaning(self.function_id(0)));
                if let Some(meaning) = if is_call { Some(0) } else { member() } {
                    self.add_target(function, pc, Target { id, meaning });
                }
            }
        }
    }

    #[inline]
    pub fn targets(&self, function: FunctionId, pc: u32) -> &[Target] {
        self.functions[function as usize].feedback.targets.get(pc as usize).map_or(&[], Vec::as_slice)
    }

    pub(super) fn add_target(&mut self, function: FunctionId, pc: u32, target: Target) {
        let length = self.code(function).len();
        let targets = &mut self.functions.get_mut()[function as usize].feedback.targets;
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
        code.ways |= 1 << (id & 15);
        code.seen |= if is_recorded { 0 } else { SEEN_SLOW };
    }

    pub(super) fn observe_arguments(&mut self, function: FunctionId, arguments: &[Value]) {
        let feedback = &mut self.functions.get_mut()[function as usize].feedback;
        feedback.calls = feedback.calls.saturating_add(1);
        feedback.parameters.resize(arguments.len(), Observed::default());
        feedback.parameters.iter_mut().zip(arguments).for_each(|(seen, &argument)| seen.add(argument));
    }

    /// Makes a function's instructions record again, as they did while they were cold.
    pub fn record_again(&mut self, function: FunctionId) {
        self.unfuse(function);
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
