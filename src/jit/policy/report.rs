//! What the JIT has done, for `-s` and the profiler.

use std::collections::{BTreeMap, BTreeSet};

use super::Jit;
use crate::bytecode::{FunctionId, Position};
use crate::runtime::site::Reason;
use crate::runtime::tier::Vm;

/// A place where native code has handed back to the interpreter against its expectations.
#[derive(Clone, Debug)]
pub struct Fallback {
    pub position: Position,
    pub reason: &'static str,
    pub count: u64,
}

/// A function stands for itself and for each of its loops that is compiled apart.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The functions that have native code, for themselves or for a loop, or were inlined into some.
    pub native_functions: BTreeSet<FunctionId>,
    pub from_cache: BTreeSet<FunctionId>,
    pub compiled: BTreeSet<FunctionId>,
    /// Still to be compiled, or to be compiled better, when the program ended.
    pub pending: BTreeSet<FunctionId>,
    /// Whether a detached process has taken those over.
    pub is_handed_over: bool,
    pub recompilations: u64,
    /// The most frequent first.
    pub fallbacks: Vec<Fallback>,
    /// Hot loops and functions that are too long to compile.
    pub refused: Vec<Position>,
}

fn describe(reason: Reason) -> &'static str {
    match reason {
        Reason::Result => "a result of a new type, or a first exception",
        Reason::Guard => "an operand of a new type, or a rare case",
        Reason::Unreached => "code that had never run",
        Reason::Hoisted => "a variable of a new type at the start of a loop",
        Reason::Arguments | Reason::Callee => "an argument of a new type",
        Reason::Fused => "slices that overlap, or of a new type",
        Reason::Profile => "to gather feedback",
        Reason::Poll | Reason::Handover => "by design",
    }
}

impl Jit {
    pub fn report(&self, vm: &Vm) -> Report {
        let mut fallbacks: BTreeMap<_, Fallback> = BTreeMap::new();
        for exit in self.exits.counters.values() {
            let position =
                vm.image.program.functions[exit.place.function as usize].code[exit.place.pc as usize].position;
            let fallback = Fallback { position, reason: describe(exit.reason), count: 0 };
            fallbacks.entry((position.file, position.line, fallback.reason)).or_insert(fallback).count += exit.count;
        }
        let mut fallbacks: Vec<Fallback> = fallbacks.into_values().collect();
        fallbacks.sort_by_key(|fallback| std::cmp::Reverse(fallback.count));
        let too_long = self.facts.iter().flat_map(|facts| self.heat.too_long(vm, facts));
        let refused: BTreeSet<_> = too_long.chain(self.refused.iter().copied()).collect();
        let functions = |is_from_cache: bool| {
            self.installed
                .all
                .iter()
                .filter(|code| code.is_from_cache == is_from_cache)
                .map(|code| code.linked.root.function)
                .collect()
        };
        Report {
            native_functions: self.installed.all.iter().flat_map(|code| code.covered()).collect(),
            from_cache: functions(true),
            compiled: functions(false),
            pending: self.left.0.iter().map(|root| root.function).collect(),
            is_handed_over: self.left.1,
            recompilations: self.exits.recompilations,
            fallbacks,
            refused: refused.iter().map(|root| root.position(&vm.image.program)).collect(),
        }
    }
}
