//! What deoptimizations and failed compilations have taught, beyond the interpreter's feedback.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::bytecode::FunctionId;

/// How far a loop's checks may move to its start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caution {
    /// Those that are likely to hold there.
    Bold,
    /// Only checks of types that every round makes.
    Careful,
    /// None.
    Timid,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lesson {
    pub recompilations: u8,
    /// Whether checks have kept failing although no feedback was new.
    pub is_unpredictable: bool,
    /// By instruction: how often checks that were moved there have led to a recompilation.
    pub early_failures: BTreeMap<u32, u8>,
    /// How often the C compiler has failed on it, and when last, in seconds since 1970.
    pub compiler_failures: (u8, u64),
}

#[derive(Clone, Default)]
pub struct Lessons(pub BTreeMap<FunctionId, Lesson>);

impl Lessons {
    const MOST_RECOMPILATIONS: u8 = 40;

    pub fn of(&mut self, function: FunctionId) -> &mut Lesson {
        self.0.entry(function).or_default()
    }

    /// Whether speculation has failed so often that the function's code must assume nothing.
    pub fn is_exhausted(&self, function: FunctionId) -> bool {
        self.0
            .get(&function)
            .is_some_and(|lesson| lesson.recompilations >= Self::MOST_RECOMPILATIONS || lesson.is_unpredictable)
    }

    pub fn compiler_failures(&self, function: FunctionId) -> u8 {
        self.0.get(&function).map_or(0, |lesson| lesson.compiler_failures.0)
    }

    fn early_failures(&self, function: FunctionId, pc: u32) -> u8 {
        self.0.get(&function).and_then(|lesson| lesson.early_failures.get(&pc)).copied().unwrap_or(0)
    }

    pub fn caution(&self, function: FunctionId, head: u32) -> Caution {
        match self.early_failures(function, head) {
            0 => Caution::Bold,
            1 => Caution::Careful,
            _ => Caution::Timid,
        }
    }

    pub fn may_fuse(&self, function: FunctionId, first_slice: u32) -> bool {
        self.early_failures(function, first_slice) == 0
    }
}
