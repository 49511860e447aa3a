//! Finds what is hot, from samples of the interpreter's stack. Native code is never sampled.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::bytecode::{Function, FunctionId, FunctionKind, Opcode};
use crate::jit::snapshot::{Facts, Loop, Root};
use crate::runtime::Place;
use crate::runtime::tier::Vm;

/// A sample in a function of at most so many instructions counts for its caller, which may well inline it.
const SMALL_FUNCTION: usize = 48;
/// The same for a function that is inlined even where little is.
const TINY_FUNCTION: usize = 12;
const MOST_CALLERS: usize = 3;
/// How often an instruction must have run for its loop or its function to be worth compiling.
const WARM_RUNS: u8 = 4;
/// How often a `wait` must have blocked for its function to be left to the loops that inline it.
const BLOCKING_RUNS: u8 = 100;

/// What is compiled during a run would otherwise have gone on to get about so many times its samples.
const UNSEEN_FACTOR: u32 = 4;

/// Once a run has so many samples, one is taken for every few, and counts for them all.
const PLENTY: u32 = 3000;
const THINNING: u32 = 5;

#[derive(Default)]
pub struct Heat {
    /// The samples that no code has been made for: by the caller that they count for, and by their own place.
    places: HashMap<(Place, Place), u32>,
    /// The latest of them, and how many those are.
    recent: (HashMap<(Place, Place), u32>, u32),
    /// Like `places`, for code that inlines only what is tiny, with the old ones fading.
    near_places: HashMap<(Place, Place), u32>,
    /// Those of them at the start of a function: by its caller, and by the function.
    calls: HashMap<(Place, FunctionId), u32>,
    /// The samples of what has been compiled, or is known to be needed.
    pub roots: BTreeMap<Root, u32>,
    /// Those that fell in each function.
    pub functions: HashMap<FunctionId, u32>,
    /// Since the last look for something to compile.
    pub fresh: u32,
    pub total_in_run: u32,
    skipped: u32,
}

fn is_in(root: Root, place: Place, facts: &Facts) -> bool {
    place.function == root.function && root.extent(facts).contains(&place.pc)
}

fn is_small(function: &Function) -> bool {
    function.code.len() <= SMALL_FUNCTION
}

/// A loop is worth its call, and so is quick without its caller.
fn is_tiny(function: &Function) -> bool {
    function.code.len() <= TINY_FUNCTION && function.code.iter().all(|it| it.opcode != Opcode::Loop)
}

/// The frame that a sample in the first of `frames` counts for, if functions that pass `fits` are inlined.
fn counted_for(vm: &Vm, frames: &[Place], fits: impl Fn(&Function) -> bool) -> Place {
    let is_inlined = |pair: &&[Place]| {
        let (callee, caller) = (pair[0], pair[1]);
        fits(&vm.image.program.functions[callee.function as usize])
            && vm.image.runs(caller) >= 2 * WARM_RUNS
            && vm.image.targets(caller.function, caller.pc).len() <= 2
            && caller.function != callee.function
    };
    frames[frames.windows(2).take_while(is_inlined).count()]
}

impl Heat {
    pub fn sample(&mut self, vm: &Vm) {
        let weight = if self.total_in_run < PLENTY { 1 } else { THINNING };
        self.skipped = (self.skipped + 1) % weight;
        if self.skipped > 0 {
            return;
        }
        let frames: SmallVec<[Place; 1 + MOST_CALLERS]> = vm.call_stack().take(1 + MOST_CALLERS).collect();
        let Some(&top) = frames.first() else { return };
        let (counted, near) = (counted_for(vm, &frames, is_small), counted_for(vm, &frames, is_tiny));
        let is_call = top.pc == 0 && near == top && frames.len() > 1;
        let call = is_call.then(|| self.calls.entry((counted_for(vm, &frames[1..], is_tiny), top.function)));
        let places = [
            self.places.entry((counted, top)),
            self.recent.0.entry((counted, top)),
            self.near_places.entry((near, top)),
        ];
        let counts = places.map(Entry::or_default).into_iter().chain(call.map(Entry::or_default));
        for count in counts.chain([self.functions.entry(top.function).or_default(), &mut self.recent.1]) {
            *count = count.saturating_add(weight);
        }
        self.fresh = self.fresh.saturating_add(weight);
        self.total_in_run = self.total_in_run.saturating_add(weight);
    }

    /// Native code calls `function`, so its samples count for itself.
    pub fn promote(&mut self, function: FunctionId) {
        let heat = self.roots.entry(Root::whole(function)).or_default();
        *heat = self.functions.get(&function).copied().unwrap_or(0).max(*heat);
    }

    /// The heat of every root. `has_code` tells which need no more.
    pub fn by_root(&self, vm: &Vm, facts: &Facts, has_code: impl Fn(Root) -> bool) -> BTreeMap<Root, u32> {
        Finder::new(vm, facts, has_code).add_up(&self.places, self.roots.clone())
    }

    pub fn recent_samples(&self) -> u32 {
        self.recent.1
    }

    pub fn forget_recent(&mut self) {
        self.recent = Default::default();
    }

    /// The heat of the roots that have no code, by the recent samples alone.
    pub fn recent(&self, vm: &Vm, facts: &Facts, has_code: impl Fn(Root) -> bool) -> BTreeMap<Root, u32> {
        Finder::new(vm, facts, has_code).add_up(&self.recent.0, BTreeMap::new())
    }

    pub fn was_recently_in(&self, root: Root, facts: &Facts) -> bool {
        self.recent.0.keys().any(|&(counted, own)| is_in(root, counted, facts) || is_in(root, own, facts))
    }

    /// The fading heat of the roots that have no code, were each compiled with little inlined.
    pub fn of_own_code(&self, vm: &Vm, facts: &Facts, has_code: impl Fn(Root) -> bool) -> BTreeMap<Root, u32> {
        Finder::new(vm, facts, has_code).add_up(&self.near_places, BTreeMap::new())
    }

    /// In the same terms: how often a root calls each other function.
    pub fn calls_from(&self, root: Root, facts: &Facts) -> Vec<(FunctionId, u32)> {
        let calls =
            self.calls.iter().filter(|&(&(caller, callee), _)| is_in(root, caller, facts) && callee != root.function);
        calls.map(|(&(_, callee), &samples)| (callee, samples)).collect()
    }

    /// The `compiled` roots are about to have code, so their samples tell nothing more of what lacks it.
    pub fn retire(&mut self, vm: &Vm, facts: &Facts, has_code: impl Fn(Root) -> bool, compiled: &[Root]) {
        let mut finder = Finder::new(vm, facts, has_code);
        let fade = |samples: &mut u32| std::mem::replace(samples, *samples / 2) > 1;
        self.calls.retain(|_, samples| fade(samples));
        self.near_places.retain(|&places, samples| {
            fade(samples) && finder.root_for(places).is_none_or(|it| !compiled.contains(&it))
        });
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

    fn add_up(mut self, places: &HashMap<(Place, Place), u32>, mut roots: BTreeMap<Root, u32>) -> BTreeMap<Root, u32> {
        for (&places, &samples) in places {
            if let Some(heat) = self.root_for(places).map(|root| roots.entry(root).or_default()) {
                *heat = heat.saturating_add(samples);
            }
        }
        roots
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
