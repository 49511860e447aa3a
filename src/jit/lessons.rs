//! What failed guards have taught, beyond the interpreter's feedback.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::bytecode::FunctionId;

/// After so many recompilations, a function's code assumes nothing.
const MOST_RECOMPILATIONS: u8 = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lessons {
    recompilations: BTreeMap<FunctionId, u8>,
    /// By function and loop: how often a guard that was moved to its start has kept failing.
    loop_caution: BTreeMap<(FunctionId, u32), u8>,
}

impl Lessons {
    pub fn recompilations(&self, function: FunctionId) -> u8 {
        self.recompilations.get(&function).copied().unwrap_or_default()
    }

    pub fn is_exhausted(&self, function: FunctionId) -> bool {
        self.recompilations(function) >= MOST_RECOMPILATIONS
    }

    pub fn count_recompilation(&mut self, function: FunctionId) {
        let count = self.recompilations.entry(function).or_default();
        *count = count.saturating_add(1);
    }

    pub fn loop_caution(&self, function: FunctionId, head: u32) -> u8 {
        self.loop_caution.get(&(function, head)).copied().unwrap_or_default()
    }

    pub fn distrust_loop(&mut self, function: FunctionId, head: u32) {
        let caution = self.loop_caution.entry((function, head)).or_default();
        *caution = caution.saturating_add(1);
    }
}
