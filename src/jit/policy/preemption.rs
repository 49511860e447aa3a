//! Stops the compiler when the program has moved on from what it is compiling, as from its setting up to its work.

use std::collections::BTreeSet;
use std::time::Duration;

use super::Jit;
use super::compilation::Compilation;
use crate::jit::snapshot::Root;
use crate::runtime::tier::Vm;

/// How many samples show where the program is now.
const WINDOW: u32 = 600;
/// After this, a root's first code is too nearly done to give up.
const YOUTH: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Preemptions {
    /// First code gives way only once, or phases that take turns would keep each other from being compiled.
    has_happened: bool,
    /// The roots that have given way. They wait for all others that have no code.
    pub postponed: BTreeSet<Root>,
}

impl Jit {
    /// Every core is taken.
    pub(super) fn preempt(&mut self, vm: &Vm) {
        if self.heat.recent_samples() < WINDOW {
            return;
        }
        let facts = self.facts(vm);
        let heats = self.heat.recent(vm, &facts, |root| self.is_settled(root));
        let is_urgent = heats.iter().any(|(&root, &heat)| heat >= WINDOW / 2 && !self.is_compiling(root));
        let is_idle = |&root: &Root| !self.heat.was_recently_in(root, &facts) && !self.wanted.contains(&root);
        let may_give_way = |busy: &Compilation| {
            let only_improves = busy.roots.iter().all(|&root| self.installed.has(root));
            let is_young = busy.started.elapsed() < YOUTH && !self.preemptions.has_happened;
            (only_improves || is_young) && busy.roots.iter().all(is_idle)
        };
        if let Some(index) = self.compilations.iter().position(may_give_way).filter(|_| is_urgent) {
            self.preemptions.has_happened = true;
            self.preemptions.postponed.extend(&self.compilations.remove(index).roots);
        }
        self.heat.forget_recent();
    }
}
