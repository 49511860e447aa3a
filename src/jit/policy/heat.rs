//! Finds what is hot, from samples of the interpreter's stack. Native code is never sampled.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::bytecode::{FunctionId, FunctionKind, Opcode};
use crate::jit::snapshot::{Facts, Loop, Root};
use crate::runtime::Place;
use crate::runtime::tier::Vm;

/// A sample in a function of at most so many instructions counts for its caller, which may well inline it.
const SMALL_FUNCTION: usize = 48;
const MOST_CALLERS: usize = 3;
/// How often an instruction must have run for its loop or its function to be worth compiling.
const WARM_RUNS: u8 = 4;
/// How often a `wait` must have blocked for its function to be left to the loops that inline it.
const BLOCKING_RUNS: u8 = 100;

/// What is compiled during a run would otherwise have gone on to get about so many times its samples.
const UNSEEN_FACTOR: u32 = 4;

#[derive(Default)]
pub struct Heat {
    /// The samples that no code has been made for: by the caller that they count for, and by their own place.
    places: HashMap<(Place, Place), u32>,
    /// The samples of what has been compiled, or is known to be needed.
    pub roots: BTreeMap<Root, u32>,
    /// Those that fell in each function.
    pub functions: HashMap<FunctionId, u32>,
    /// Since the last look for something to compile.
    pub fresh: u32,
    pub total_in_run: u32,
}

impl Heat {
    pub fn sample(&mut self, vm: &Vm) {
        let mut frames = vm.call_stack();
        let Some(top) = frames.next() else { return };
        let mut counted = top;
        for caller in frames.take(MOST_CALLERS) {
            let is_small = vm.image.program.functions[counted.function as usize].code.len() <= SMALL_FUNCTION;
            let is_usual =
                vm.image.runs(caller) >= 2 * WARM_RUNS && vm.image.targets(caller.function, caller.pc).len() <= 2;
            if !is_small || !is_usual || caller.function == counted.function {
                break;
            }
            counted = caller;
        }
        for count in [self.places.entry((counted, top)).or_default(), self.functions.entry(top.function).or_default()] {
            *count = count.saturating_add(1);
        }
        (self.fresh, self.total_in_run) = (self.fresh.saturating_add(1), self.total_in_run.saturating_add(1));
    }

    /// Native code calls `function`, so its samples count for itself.
    pub fn promote(&mut self, function: FunctionId) {
        let heat = self.roots.entry(Root::whole(function)).or_default();
        *heat = self.functions.get(&function).copied().unwrap_or(0).max(*heat);
    }

    /// The heat of every root. `has_code` tells which need no more.
    pub fn by_root(&self, vm: &Vm, facts: &Facts, has_code: impl Fn(Root) -> bool) -> BTreeMap<Root, u32> {
        let (mut roots, mut finder) = (self.roots.clone(), Finder::new(vm, facts, has_code));
        for (&places, &samples) in &self.places {
            if let Some(heat) = finder.root_for(places).map(|root| roots.entry(root).or_default()) {
                *heat = heat.saturating_add(samples);
            }
        }
        roots
    }

    /// The `compiled` roots are about to have code, so their samples tell nothing more of what lacks it.
    pub fn retire(&mut self, vm: &Vm, facts: &Facts, has_code: impl Fn(Root) -> bool, compiled: &[Root]) {
        let mut finder = Finder::new(vm, facts, has_code);
        self.places.retain(|&places, &mut samples| {
            let root = finder.root_for(places).filter(|root| compiled.contains(root));
            let heat = root.map(|root| self.roots.entry(root).or_default());
            heat.map(|heat| *heat = heat.saturating_add(samples.saturating_mul(UNSEEN_FACTOR))).is_none()
        });
    }

    /// The hot loops and functions that are too long to compile.
    pub fn too_long(&self, vm: &Vm, facts: &Facts) -> Vec<Root> {
        let around = |place: Place| {
            let head = facts.outline(place.function).around(place.pc).next_back().map(|innermost| innermost.head);
            Some(Root { function: place.function, head })
                .filter(|_| head.is_some() || vm.image.runs(place) >= WARM_RUNS)
        };
        self.places.keys().filter_map(|places| around(places.1)).filter(|root| !root.can_be_compiled(facts)).collect()
    }
}

struct Finder<'a, 'gc, F> {
    vm: &'a Vm<'gc>,
    facts: &'a Facts,
    has_code: F,
    /// By function and innermost loop.
    found: HashMap<(FunctionId, Option<u32>), Option<Root>>,
}

impl<'a, 'gc, F: Fn(Root) -> bool> Finder<'a, 'gc, F> {
    fn new(vm: &'a Vm<'gc>, facts: &'a Facts, has_code: F) -> Self {
        Self { vm, facts, has_code, found: HashMap::default() }
    }

    fn root_for(&mut self, (counted, own): (Place, Place)) -> Option<Root> {
        [counted, own].into_iter().find_map(|place| {
            let key =
                (place.function, self.facts.outline(place.function).around(place.pc).next_back().map(|it| it.head));
            let root = self.found.get(&key).copied().unwrap_or_else(|| self.root_at(place));
            self.found.insert(key, root);
            root
        })
    }

    /// The largest piece of code around `place` that repeats and has no native code.
    fn root_at(&self, Place { function, pc }: Place) -> Option<Root> {
        let (code, outline) = (self.facts.function(function), self.facts.outline(function));
        let runs = |pc: u32| self.vm.image.runs(Place { function, pc });
        let is_free = |root: Root| !(self.has_code)(root) && root.can_be_compiled(self.facts);
        // Only a loop compiled by itself can give way to another fiber without unwinding.
        let blocks = || (0..).zip(&code.code).any(|(pc, it)| it.opcode == Opcode::Wait && runs(pc) >= BLOCKING_RUNS);
        let calls = self.vm.image.functions[function as usize].feedback.calls;
        if calls >= u32::from(WARM_RUNS)
            && code.kind != FunctionKind::Fiber
            && is_free(Root::whole(function))
            && !blocks()
        {
            return Some(Root::whole(function));
        }
        // An inner loop runs its own instructions, so only an outer one's others tell how often that has gone round.
        let repeats = |found: &Loop| {
            let mut own = found.span().filter(|&pc| outline.around(pc).next_back() == Some(*found));
            let is_sampled =
                outline.around(pc).next_back() == Some(*found) && code.code[pc as usize].window().is_none();
            is_sampled && code.code[found.last as usize].opcode != Opcode::Wait || own.any(|pc| runs(pc) >= WARM_RUNS)
        };
        let root_of = |found: Loop| Root { function, head: Some(found.head) };
        outline.around(pc).rev().take_while(|&found| is_free(root_of(found))).filter(repeats).last().map(root_of)
    }
}
