//! Finds what is hot, from samples of the interpreter's stack.

use std::collections::{BTreeMap, BTreeSet};

use super::analyses::Analyses;
use super::unit::Root;
use crate::bytecode::{FunctionKind, Opcode};
use crate::runtime::{Place, Vm};

/// How many frames of a sample count. A caller's loop is compiled along with what it calls.
const FRAMES: usize = 6;
/// How often an instruction must have run for its loop or its function to be worth compiling.
const WARM_RUNS: u8 = 4;

#[derive(Default)]
pub struct Heat {
    /// For each place, how many samples had it, and how deep in the stack it was at most.
    places: BTreeMap<(u32, u32), (u32, usize)>,
    pub samples: u32,
}

impl Heat {
    pub fn sample(&mut self, vm: &Vm) {
        self.samples += 1;
        for (depth, Place { function, pc }) in vm.call_stack().take(FRAMES).enumerate() {
            let entry = self.places.entry((function, pc)).or_default();
            *entry = (entry.0 + 1, entry.1.max(depth));
        }
    }

    /// What to compile, callers first; the samples are forgotten. `has_entry` tells what already has native code.
    /// What is hot and cannot be compiled goes to `refused`.
    pub fn take_roots(&mut self, vm: &Vm, has_entry: impl Fn(Root) -> bool, refused: &mut BTreeSet<Root>) -> Vec<Root> {
        let analyses = Analyses::new(&vm.image);
        let mut roots: BTreeMap<Root, (u32, usize)> = BTreeMap::new();
        for ((function, pc), (samples, depth)) in std::mem::take(&mut self.places) {
            if let Some(root) = root_at(Place { function, pc }, &analyses, &has_entry) {
                let entry = roots.entry(root).or_default();
                *entry = (entry.0 + samples, entry.1.max(depth));
            } else if depth == 0 {
                let head = analyses.outline(function).around(pc).next_back().map(|innermost| innermost.head);
                let repeats = head.is_some() || vm.image.record(function, pc).runs >= WARM_RUNS;
                refused
                    .extend(Some(Root { function, head }).filter(|root| repeats && !root.can_be_compiled(&analyses)));
            }
        }
        let least = std::mem::take(&mut self.samples) / 64;
        let mut roots: Vec<_> = roots.into_iter().filter(|root| root.1.0 > least).collect();
        roots.sort_by_key(|&(_, (samples, depth))| std::cmp::Reverse((samples.ilog(4), depth)));
        roots.into_iter().map(|root| root.0).collect()
    }
}

/// The largest piece of code around `place` that repeats and has no native code.
fn root_at(Place { function, pc }: Place, analyses: &Analyses, has_entry: &impl Fn(Root) -> bool) -> Option<Root> {
    let (image, code) = (analyses.image, &analyses.image.program.functions[function as usize]);
    let runs = |pc: u32| image.record(function, pc).runs;
    // Only a loop compiled by itself can give way to another fiber without unwinding.
    let waits_often = |mut pcs: std::ops::RangeInclusive<u32>| {
        pcs.any(|pc| code.code[pc as usize].opcode == Opcode::Wait && runs(pc) >= 100)
    };
    let whole = Root::whole(function);
    let is_called =
        image.functions[function as usize].feedback.calls >= u32::from(WARM_RUNS) && code.kind != FunctionKind::Fiber;
    if is_called && !has_entry(whole) && whole.can_be_compiled(analyses) && !waits_often(0..=code.code.len() as u32 - 1)
    {
        return Some(whole);
    }
    let outline = analyses.outline(function);
    let root_of = |found: &super::outline::Loop| Root { function, head: Some(found.head) };
    let candidates = outline
        .around(pc)
        .rev()
        .take_while(|found| !has_entry(root_of(found)) && root_of(found).can_be_compiled(analyses));
    // An inner loop runs its own instructions, so only an outer one's others tell how often that has gone round.
    let repeats = |found: &super::outline::Loop| {
        let mut own = found
            .span()
            .filter(|&pc| outline.around(pc).next_back() == Some(*found) && code.code[pc as usize].typed.is_none());
        let is_innermost = outline.around(pc).next_back() == Some(*found) && code.code[pc as usize].window().is_none();
        is_innermost && (runs(pc) >= WARM_RUNS || code.code[pc as usize].typed.is_some())
            || own.any(|pc| runs(pc) >= WARM_RUNS)
            || outline
                .loops
                .iter()
                .any(|inner| found.span().contains(&inner.head) && inner != found && runs(inner.head) >= WARM_RUNS)
    };
    candidates.filter(repeats).last().as_ref().map(root_of)
}
