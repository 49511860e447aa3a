//! What failed guards have taught, beyond the interpreter's feedback.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::bytecode::FunctionId;
use crate::runtime::site::Reason;
use crate::runtime::tier::Exit;

/// Once its recompilations have cost so much, a function's code assumes nothing.
const MOST_COST: u8 = 40;
/// Code that runs for the first time costs 1, since it shows no assumption to be wrong.
const WRONG_ASSUMPTION: u8 = 4;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Lessons {
    costs: BTreeMap<FunctionId, u8>,
    /// By function and instruction: how often guards that were moved there have led to a recompilation.
    early_failures: BTreeMap<(FunctionId, u32), u8>,
}

impl Lessons {
    pub fn is_exhausted(&self, function: FunctionId) -> bool {
        self.costs.get(&function).is_some_and(|&cost| cost >= MOST_COST)
    }

    /// `function` is compiled again because of `exit`.
    pub fn learn(&mut self, function: FunctionId, exit: &Exit) {
        let cost = self.costs.entry(function).or_default();
        *cost = cost.saturating_add(if exit.reason == Reason::Unreached { 1 } else { WRONG_ASSUMPTION });
        if matches!(exit.reason, Reason::Hoisted | Reason::Fused) {
            let failures = self.early_failures.entry((exit.function, exit.pc)).or_default();
            *failures = failures.saturating_add(1);
        }
    }

    /// New feedback mostly mends the first failure at a loop's head, so that one does not count.
    pub fn loop_caution(&self, function: FunctionId, head: u32) -> u8 {
        self.early_failures.get(&(function, head)).map_or(0, |failures| failures - 1)
    }

    pub fn may_fuse(&self, first_slice: (FunctionId, u32)) -> bool {
        !self.early_failures.contains_key(&first_slice)
    }
}
