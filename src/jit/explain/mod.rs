//! What keeps a program's hottest code from full speed.
//!
//! The whole run is interpreted, so its samples and its feedback depend on no cache and no timing. Then the hot roots go
//! through the builder and the passes as usual, and what is left in their graphs is read in place of being compiled.

mod feedback;
mod graphs;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;

use super::build::{self, Inlining, Order};
use super::passes;
use super::policy::Heat;
use super::snapshot::{Facts, Lessons, Reader, Root, Snapshot};
use crate::bytecode::{FunctionId, FunctionKind, Opcode, Position};
use crate::runtime::tier::{Exit, Tier, Vm};
use crate::runtime::{Place, Result};

const MOST_SPOTS: usize = 8;
const LEAST_SHARE: f64 = 0.02;
/// A run with fewer samples ends before the JIT would compile anything.
const LEAST_SAMPLES: u32 = 10;
/// An instruction that has run less often is not part of the hot path.
const BUSY_RUNS: u8 = 100;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// A vector of numbers whose elements have tags. It may be known that it has ints and floats at once.
    Unpacked {
        is_mixed: bool,
    },
    IntAndFloatVectors,
    /// `kinds` has a bit for each `TAG_` constant.
    ChangesType {
        name: Option<String>,
        kinds: u16,
    },
    /// On longs, or on strings that are converted.
    SlowArithmetic,
    ManyCallees(Vec<String>),
    ManyClasses(Vec<String>),
    Allocation(Allocated),
    NotVectorized(Hindrance),
    TooLong,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Allocated {
    Object(String),
    /// The variables that a closure keeps.
    Scope,
    Vector,
    Table,
    Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hindrance {
    Call,
    EarlyExit,
    Bounds,
    Check,
    FloatOrder,
    Division,
    Recurrence,
}

/// A loop without those inside it, or a function without its loops.
pub struct HotSpot {
    pub function: FunctionId,
    pub position: Position,
    pub is_loop: bool,
    /// Of the instructions that the run has executed, roughly.
    pub share: f64,
    /// By line, and each with the column where it was first seen.
    pub obstacles: BTreeMap<(u16, u32, Obstacle), Position>,
    busy: Vec<Place>,
}

impl HotSpot {
    fn add(&mut self, position: Position, obstacle: Obstacle) {
        self.obstacles.entry((position.file, position.line, obstacle)).or_insert(position);
    }

    /// Leaves out what only follows from something else.
    fn drop_consequences(&mut self) {
        let is_of_vectors = |it: &Obstacle| matches!(it, Obstacle::Unpacked { .. } | Obstacle::IntAndFloatVectors);
        let has_bad_vector = self.obstacles.keys().any(|key| is_of_vectors(&key.2));
        let has_other = self.obstacles.keys().any(|key| !matches!(key.2, Obstacle::NotVectorized(_)));
        let is_named = |it: &Obstacle| matches!(it, Obstacle::ChangesType { name: Some(_), .. });
        let (has_named, mut names) = (self.obstacles.keys().any(|key| is_named(&key.2)), BTreeSet::new());
        self.obstacles.retain(|(_, _, obstacle), _| match obstacle {
            Obstacle::ChangesType { .. } if has_bad_vector => false,
            Obstacle::ChangesType { name: None, .. } => !has_named && names.insert(None),
            Obstacle::ChangesType { name, .. } => names.insert(name.clone()),
            Obstacle::NotVectorized(_) => !has_other,
            _ => true,
        });
    }
}

/// Takes the place of the JIT, and only watches.
#[derive(Default)]
pub struct Explainer {
    heat: Heat,
    samples: HashMap<Place, u32>,
}

impl Tier for Explainer {
    fn on_load(&mut self, _: &mut Vm) {}

    fn on_first_call(&mut self, _: &mut Vm, _: FunctionId) -> Result<()> {
        Ok(())
    }

    fn on_poll(&mut self, vm: &mut Vm, is_sample: bool) -> Result<()> {
        if is_sample {
            self.heat.sample(vm);
            let count = self.samples.entry(vm.place()).or_default();
            *count = count.saturating_add(1);
        }
        Ok(())
    }

    fn on_exit(&mut self, _: &mut Vm, _: &Exit) -> Result<()> {
        Ok(())
    }
}

impl Explainer {
    /// The hottest first.
    pub fn hot_spots(&self, vm: &Vm) -> Vec<HotSpot> {
        if self.heat.total_in_run < LEAST_SAMPLES {
            return Vec::new();
        }
        let facts = Arc::new(Facts::of(&vm.image, Vec::new()));
        let (mut spots, snapshot) =
            (self.find_spots(vm, &facts), Snapshot::take(facts.clone(), vm, Lessons::default()));
        spots.iter_mut().for_each(|spot| feedback::read(vm, spot));
        for (root, heat) in self.heat.by_root(vm, &facts, |_| false) {
            let share = f64::from(heat) / f64::from(self.heat.total_in_run);
            let can_start = root.head.is_some() || facts.function(root.function).kind != FunctionKind::Fiber;
            if share < LEAST_SHARE / 2.0 || !can_start {
                continue;
            }
            let mut pending = vec![root];
            // What native code calls becomes a root too.
            let mut seen = BTreeSet::from([root.function]);
            while let Some(root) = pending.pop() {
                let reader = Reader::new(&snapshot);
                let order = Order { root, is_generic: false, has_fuel: false, inlining: Inlining::generous(share) };
                let built = build::build(&reader, order);
                let mut graph = built.recursive.unwrap_or(built.entry);
                passes::optimize(&mut graph, &reader, |_, _| {});
                graphs::read(&vm.image, &graph, &mut spots);
                let called = built.callees.called.into_iter().filter(|&callee| seen.insert(callee)).map(Root::whole);
                pending.extend(
                    called.filter(|it| {
                        it.can_be_compiled(&facts) && spots.iter().any(|spot| spot.function == it.function)
                    }),
                );
            }
        }
        spots.iter_mut().for_each(HotSpot::drop_consequences);
        spots
    }

    /// A sample stands for a call or a round, and so for as many instructions as that usually runs.
    fn find_spots(&self, vm: &Vm, facts: &Facts) -> Vec<HotSpot> {
        let region = |Place { function, pc }| Root {
            function,
            head: facts.outline(function).around(pc).next_back().map(|it| it.head),
        };
        let mut regions: BTreeMap<Root, f64> = BTreeMap::new();
        self.samples.iter().for_each(|(&place, &count)| *regions.entry(region(place)).or_default() += f64::from(count));
        let spot = |(root, samples): (Root, f64)| {
            let places = root.extent(facts).map(|pc| Place { function: root.function, pc });
            let busy: Vec<Place> = places.filter(|&place| is_busy(vm, place) && region(place) == root).collect();
            let (position, share) = (root.position(&vm.image.program), samples * busy.len() as f64);
            let mut spot = HotSpot {
                function: root.function,
                position,
                is_loop: root.head.is_some(),
                share,
                obstacles: BTreeMap::new(),
                busy,
            };
            if !root.can_be_compiled(facts) {
                spot.add(position, Obstacle::TooLong);
            }
            spot
        };
        let mut spots: Vec<HotSpot> = regions.into_iter().map(spot).collect();
        let total = spots.iter().map(|spot| spot.share).sum::<f64>().max(1.0);
        spots.iter_mut().for_each(|spot| spot.share /= total);
        spots.retain(|spot| spot.share >= LEAST_SHARE && !facts.function(spot.function).in_library);
        spots.sort_by(|one, other| other.share.total_cmp(&one.share));
        spots.truncate(MOST_SPOTS);
        spots
    }
}

/// Slow paths and typed instructions do not count their runs, so there the instructions that follow tell. If none does
/// before the end of the round or the call, it is taken to be busy, like the code around it.
fn is_busy(vm: &Vm, Place { function, pc }: Place) -> bool {
    for (pc, instruction) in (pc..).zip(&vm.image.program.functions[function as usize].code[pc as usize..]) {
        let record = vm.image.record(function, pc);
        let has_count = !instruction.opcode.info().cases.is_empty() || instruction.window().is_some();
        if record.runs >= BUSY_RUNS || has_count && instruction.typed.is_none() && !record.took_slow_path() {
            return record.runs >= BUSY_RUNS;
        } else if instruction.opcode == Opcode::Return || instruction.target().is_some_and(|target| target <= pc) {
            break;
        }
    }
    true
}
