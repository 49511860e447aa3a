//! What goes into the next unit: the hottest first, and while the program runs, little and cheaply.
//!
//! Most of a large program is lukewarm, and spends its time in the runtime. So only the hottest roots, up to a fixed
//! size in all, get the compiler's full effort and much inlining.

use std::collections::BTreeMap;

use super::Jit;
use crate::bytecode::{FunctionId, FunctionKind, Hint, Opcode};
use crate::jit::Mode;
use crate::jit::build::{Inlining, Order};
use crate::jit::manifest::Effort;
use crate::jit::snapshot::{Facts, Root};
use crate::runtime::Place;
use crate::runtime::tier::Vm;

/// Sizes are counts of instructions that have run. While the program runs, a unit has about so many.
const HURRIED_UNIT: usize = 100;
const LARGEST_UNIT: usize = 500;
/// A unit below this size takes hardly longer at full effort.
const SMALL_UNIT: usize = 30;
const LARGEST_BLIND_UNIT: usize = 3000;
/// How much of a program gets the full effort, unless its hottest root alone is more.
const FULL_EFFORT_SIZE: usize = 500;
/// A root is worth compiling once it has one sample for so many instructions, and one more.
const SIZE_PER_SAMPLE: usize = 8;
/// What a root costs the compiler besides its instructions.
const ROOT_SIZE: usize = 15;
/// While the program runs, a unit takes nothing that is so many times colder than its hottest root.
const HEAT_RANGE: u32 = 40;
/// The same by what a root gives for the compiler's time, among so many of the best.
const WORTH_RANGE: f64 = 4.0;
const MOST_WEIGHED: usize = 40;
/// In samples: what native code loses by a call of the interpreter.
const SLOW_CALL_COST: f64 = 2.0;
/// From this share of the heat on, even a root's first code has much inlined.
const DOMINANT_SHARE: f64 = 0.2;
/// That share counts once the run has a sample for so many of the program's instructions.
const SIZE_PER_TRUSTED_SAMPLE: usize = 4;

pub struct Plan {
    pub orders: Vec<Order>,
    pub effort: Effort,
    /// A running program has no code for these yet.
    pub is_hurried: bool,
}

struct Candidate {
    root: Root,
    heat: u32,
    /// Of all the heat there is.
    share: f64,
    size: usize,
    deserves_full_effort: bool,
    /// That of the code which it has, unless that is stale.
    effort: Option<Effort>,
}

impl Candidate {
    fn is_unfinished(&self) -> bool {
        self.effort < Some(if self.deserves_full_effort { Effort::Full } else { Effort::Quick })
            && self.effort != Some(Effort::Blind)
    }
}

fn warm_size(vm: &Vm, facts: &Facts, root: Root) -> usize {
    let (function, code) = (root.function, &facts.function(root.function).code);
    let counts = |&pc: &u32| vm.image.runs(Place { function, pc }) > 0 && code[pc as usize].opcode != Opcode::Move;
    root.extent(facts).filter(counts).count()
}

/// A fiber is started by the interpreter, so only its loops can be compiled.
fn is_callable(facts: &Facts, root: Root) -> bool {
    (root.head.is_some() || facts.function(root.function).kind != FunctionKind::Fiber) && root.can_be_compiled(facts)
}

impl Jit {
    /// All that is worth having code, with what gives most for the compiler's time first.
    fn candidates(&mut self, vm: &Vm) -> Vec<Candidate> {
        let facts = self.facts(vm);
        let heats = self.heat.by_root(vm, &facts, |root| self.is_settled(root));
        self.candidates_among(vm, &facts, heats)
    }

    fn candidates_among(&self, vm: &Vm, facts: &Facts, mut heats: BTreeMap<Root, u32>) -> Vec<Candidate> {
        let efforts: BTreeMap<Root, Effort> =
            self.installed.in_use().map(|it| (it.linked.root, it.entry.manifest.effort)).collect();
        self.wanted.iter().chain(efforts.keys()).for_each(|&root| _ = heats.entry(root).or_default());
        let total = heats.values().map(|&heat| f64::from(heat)).sum::<f64>().max(1.0);
        let candidate = |(root, heat): (Root, u32)| {
            let is_hinted = facts.function(root.function).hint == Hint::Jit || self.heat.roots.contains_key(&root);
            let is_allowed =
                (self.mode != Mode::Hints || is_hinted) && self.lessons.compiler_failures(root.function) < 2;
            (is_allowed && !self.refused.contains(&root) && is_callable(facts, root)).then_some(())?;
            let (size, is_wanted) = (warm_size(vm, facts, root), self.wanted.contains(&root));
            let effort = efforts.get(&root).copied().filter(|_| !is_wanted);
            let is_worth_it =
                is_wanted || effort.is_some() || self.mode.insists() || heat as usize > 1 + size / SIZE_PER_SAMPLE;
            is_worth_it.then_some(Candidate {
                root,
                heat,
                share: f64::from(heat) / total,
                size,
                deserves_full_effort: false,
                effort,
            })
        };
        let mut candidates: Vec<Candidate> = heats.into_iter().filter_map(candidate).collect();
        let density = |it: &Candidate| it.share / (it.size + ROOT_SIZE) as f64;
        candidates.sort_by(|one, other| density(other).total_cmp(&density(one)));
        let mut size = 0;
        for candidate in &mut candidates {
            let fits = size < FULL_EFFORT_SIZE || candidate.share >= DOMINANT_SHARE || self.mode.insists();
            candidate.deserves_full_effort = fits && self.lessons.compiler_failures(candidate.root.function) == 0;
            size += candidate.size + ROOT_SIZE;
        }
        candidates
    }

    pub(super) fn unfinished(&mut self, vm: &Vm) -> Vec<Root> {
        self.candidates(vm).iter().filter(|it| it.is_unfinished()).map(|it| it.root).collect()
    }

    fn order(&self, candidate: &Candidate, is_generous: bool) -> Order {
        let function = candidate.root.function;
        let is_generic = self.lessons.is_exhausted(function);
        let inlining = match is_generous {
            _ if is_generic || self.lessons.compiler_failures(function) > 0 => Inlining::NONE,
            true => Inlining::generous(if self.mode.insists() { 1.0 } else { candidate.share }),
            false => Inlining::SPARING,
        };
        Order { root: candidate.root, is_generic, has_fuel: false, inlining }
    }

    /// `is_patient` tells that no running program is going without the code meanwhile.
    pub(super) fn plan(&mut self, vm: &Vm, is_patient: bool) -> Option<Plan> {
        let mut candidates = self.candidates(vm);
        candidates.retain(|it| it.is_unfinished() && !self.is_compiling(it.root));
        let is_postponed = |it: &Candidate| self.preemptions.postponed.contains(&it.root);
        if !is_patient && candidates.iter().any(|it| it.effort.is_none() && !is_postponed(it)) {
            candidates.retain(|it| !is_postponed(it));
        }
        let is_patient = is_patient || candidates.iter().all(|it| it.effort.is_some());
        // The first samples of a large program show only how it starts.
        let program_size: usize = vm.image.program.functions.iter().map(|function| function.code.len()).sum();
        let is_flat = (self.heat.total_in_run as usize) < program_size / SIZE_PER_TRUSTED_SAMPLE
            || candidates.iter().all(|it| it.effort.is_some() || it.share < DOMINANT_SHARE);
        if !is_patient
            && is_flat
            && self.wanted.is_empty()
            && let Some(plan) = self.plan_from_the_leaves(vm)
        {
            return Some(plan);
        }
        // What the compiler has failed on is tried alone.
        let has_failed = |candidate: &Candidate| self.lessons.compiler_failures(candidate.root.function) > 0;
        let first = candidates.iter().find(|it| is_patient || it.effort.is_none())?;
        if has_failed(first) {
            return Some(Plan { orders: vec![self.order(first, false)], effort: Effort::Quick, is_hurried: false });
        }
        let belongs = |it: &&Candidate| match is_patient {
            true => it.deserves_full_effort == first.deserves_full_effort,
            false => it.effort.is_none() && (it.heat >= first.heat / HEAT_RANGE || self.wanted.contains(&it.root)),
        };
        let (room, mut size) = (if is_patient { LARGEST_UNIT } else { HURRIED_UNIT }, 0);
        let fits = |it: &&Candidate| {
            let before = size;
            size += it.size + ROOT_SIZE;
            before < room
        };
        let chosen: Vec<&Candidate> =
            candidates.iter().filter(belongs).filter(|it| !has_failed(it)).take_while(fits).collect();
        let is_small = chosen.iter().map(|it| it.size).sum::<usize>() < SMALL_UNIT;
        let is_full = chosen.iter().all(|it| it.deserves_full_effort) && (is_patient || is_small);
        let orders = chosen.iter().map(|it| self.order(it, is_full || it.share >= DOMINANT_SHARE)).collect();
        Some(Plan { orders, effort: if is_full { Effort::Full } else { Effort::Quick }, is_hurried: !is_patient })
    }

    /// For a running program whose time is spread over more code than it can wait for. Native code is slow to call
    /// the interpreter, so a function is worth less while its callees have no code.
    fn plan_from_the_leaves(&mut self, vm: &Vm) -> Option<Plan> {
        let facts = self.facts(vm);
        let heats = self.heat.of_own_code(vm, &facts, |root| self.is_settled(root));
        let is_open = |it: &Candidate| {
            it.effort.is_none()
                && !self.preemptions.postponed.contains(&it.root)
                && self.lessons.compiler_failures(it.root.function) == 0
                && !self.is_compiling(it.root)
        };
        let candidates = self.candidates_among(vm, &facts, heats).into_iter().filter(is_open).take(MOST_WEIGHED);
        let mut open: Vec<_> = candidates.map(|it| (self.heat.calls_from(it.root, &facts), it)).collect();
        let (mut orders, mut size, mut best) = (Vec::<Order>::new(), 0, 0.0);
        loop {
            let has_code = |root: Root| self.installed.has(root) || orders.iter().any(|order| order.root == root);
            let worth = |(calls, candidate): &(Vec<(FunctionId, u32)>, Candidate)| {
                let slow_calls =
                    calls.iter().filter(|call| !has_code(Root::whole(call.0))).map(|call| f64::from(call.1));
                (f64::from(candidate.heat) - SLOW_CALL_COST * slow_calls.sum::<f64>())
                    / (candidate.size + ROOT_SIZE) as f64
            };
            let fitting = open.iter().enumerate().filter(|(_, it)| size == 0 || size + it.1.size <= HURRIED_UNIT);
            let next = fitting.map(|(index, it)| (index, worth(it))).max_by(|one, other| one.1.total_cmp(&other.1));
            let Some((index, worth)) = next.filter(|next| next.1 > best / WORTH_RANGE) else {
                return (size > 0).then_some(Plan { orders, effort: Effort::Quick, is_hurried: true });
            };
            let (_, chosen) = open.swap_remove(index);
            (size, best) = (size + chosen.size + ROOT_SIZE, worth.max(best));
            orders.push(self.order(&chosen, false));
        }
    }

    /// Code without feedback for `function`, or for its loops if it is too large; and for as many others as fit of
    /// those that will want it too.
    pub(super) fn plan_blind(&mut self, vm: &Vm, function: FunctionId) -> Plan {
        let facts = self.facts(vm);
        let roots_of = |function| {
            if is_callable(&facts, Root::whole(function)) {
                return vec![Root::whole(function)];
            }
            let mut loops = facts.outline(function).loops.clone();
            loops.retain(|found| Root { function, head: Some(found.head) }.can_be_compiled(&facts));
            loops.dedup_by(|inner, outer| outer.span().contains(&inner.head));
            loops.iter().map(|found| Root { function, head: Some(found.head) }).collect()
        };
        let count = vm.image.functions.len() as u32;
        let others = (function + 1..count).chain(0..function).filter(|&other| {
            let is_asked_for = self.mode == Mode::Always || facts.function(other).hint == Hint::Jit;
            is_asked_for && !self.started.contains(&other) && !vm.has_native_entry(other)
        });
        let mut size = 0;
        let roots = [function].into_iter().chain(others).flat_map(roots_of).take_while(|root| {
            size += root.extent(&facts).len();
            size - root.extent(&facts).len() < LARGEST_BLIND_UNIT
        });
        let orders = roots.map(|root| Order { root, is_generic: true, has_fuel: true, inlining: Inlining::NONE });
        Plan { orders: orders.collect(), effort: Effort::Blind, is_hurried: false }
    }

    /// All that has been hot, at full effort; and code without feedback for the annotated functions that never ran.
    pub(super) fn plan_bundle(&mut self, vm: &Vm) -> Vec<Plan> {
        let (candidates, facts) = (self.candidates(vm), self.facts(vm));
        let is_annotated = |&function: &FunctionId| {
            let code = facts.function(function);
            let is_checked = code.code.iter().take(2).any(|first| first.opcode.is_annotation());
            is_checked
                && !code.in_library
                && vm.profile(function).records.is_empty()
                && is_callable(&facts, Root::whole(function))
        };
        let blind = |function| Order {
            root: Root::whole(function),
            is_generic: true,
            has_fuel: false,
            inlining: Inlining::NONE,
        };
        let annotated = (0..vm.image.functions.len() as u32).filter(is_annotated).map(blind);
        let orders: Vec<Order> =
            candidates.iter().map(|it| self.order(it, it.deserves_full_effort)).chain(annotated).collect();
        orders
            .chunks(LARGEST_UNIT / ROOT_SIZE)
            .map(|orders| Plan { orders: orders.to_vec(), effort: Effort::Full, is_hurried: false })
            .collect()
    }
}
