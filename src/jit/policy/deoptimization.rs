//! What is done when native code leaves against its expectations.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::Jit;
use crate::runtime::Place;
use crate::runtime::site::Reason;
use crate::runtime::tier::{Exit, Vm};

/// How often one exit is taken before its code is compiled again, if the interpreter has learned something meanwhile.
const HOT_EXITS: u64 = 24;
/// The same if it has not, for a check that was moved; and for any other, after which the function assumes nothing.
const HOT_EARLY_EXITS: u64 = 4 * HOT_EXITS;
const HOT_UNEXPLAINED_EXITS: u64 = 64 * HOT_EXITS;
/// Code that takes [`HOT_EXITS`] exits within this time is slower than the interpreter, and is dropped at once.
const BURST: Duration = Duration::from_micros(200);

pub struct Counter {
    pub place: Place,
    pub reason: Reason,
    pub count: u64,
    /// When the count was last a multiple of [`HOT_EXITS`].
    since: Instant,
}

#[derive(Default)]
pub struct Exits {
    /// By code and site.
    pub counters: BTreeMap<(u32, u32), Counter>,
    pub recompilations: u64,
}

impl Jit {
    /// Tells whether there is now something to compile.
    pub(super) fn learn_from(&mut self, vm: &mut Vm, exit: &Exit) -> bool {
        let code = &self.installed.all[exit.code as usize];
        let (root, is_in_use) = (code.linked.root, self.installed.is_in_use(exit.code as usize));
        if exit.reason == Reason::Profile {
            if is_in_use {
                self.installed.withdraw(vm, root);
            }
            return false;
        }
        if exit.reason == Reason::Arguments {
            vm.observe_own_arguments();
        }
        let first = || Counter { place: exit.place, reason: exit.reason, count: 0, since: Instant::now() };
        let counter = self.exits.counters.entry((exit.code, exit.site)).or_insert_with(first);
        counter.count += 1;
        let count = counter.count;
        // An exit may be shared by checks anywhere in the code.
        if count.is_power_of_two() {
            code.covered().into_iter().for_each(|function| vm.image.record_again(function));
        }
        if !count.is_multiple_of(HOT_EXITS) || !is_in_use || code.entry.manifest.is_generic {
            return false;
        }
        let is_burst = std::mem::replace(&mut counter.since, Instant::now()).elapsed() < BURST && !self.mode.insists();
        let is_new = !self.wanted.contains(&root) && self.explain(vm, exit, count);
        if is_new {
            self.exits.recompilations += 1;
            self.has_news = true;
            let lesson = self.lessons.of(root.function);
            lesson.recompilations = lesson.recompilations.saturating_add(1);
            self.wanted.insert(root);
        }
        if is_burst && self.wanted.contains(&root) {
            self.installed.withdraw(vm, root);
        }
        is_new
    }

    /// Whether new code would do better, be it for new feedback or for a lesson that is drawn here.
    fn explain(&mut self, vm: &Vm, exit: &Exit, count: u64) -> bool {
        let code = &self.installed.all[exit.code as usize];
        let knowledge: u64 = code.covered().into_iter().map(|function| vm.profile(function).knowledge()).sum();
        match exit.reason {
            _ if knowledge != code.entry.manifest.knowledge => {}
            Reason::Hoisted | Reason::Fused if count >= HOT_EARLY_EXITS => {
                let failures = self.lessons.of(exit.place.function).early_failures.entry(exit.place.pc).or_default();
                *failures = failures.saturating_add(1);
            }
            // Its handler lies outside this code.
            _ if exit.is_throw => return false,
            _ if count >= HOT_UNEXPLAINED_EXITS => self.lessons.of(code.linked.root.function).is_unpredictable = true,
            _ => return false,
        }
        true
    }
}
