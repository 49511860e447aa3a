//! Long runs of fibers that wait for globals to change, folded into one place in the ring.
//!
//! A bundle only spares the tests that would fail. Its fibers keep their order, so the interleaving is the same with or
//! without one.

use smallvec::SmallVec;

use super::ring::Fiber;
use crate::runtime::unbranded::{Driver, Value};

/// After so many idle fibers in a row, the interpreter leaves the switch to the driver.
pub(super) const LEAST_IDLE_RUN: i64 = 32;
const MOST_WATCHED: usize = 16;
/// A bundle that lasts fewer rounds than this was not worth making.
const SHORT_LIFE: u32 = 4;

struct Watched {
    slot: u32,
    /// What it held when the tests failed.
    seen: Value,
    fibers: usize,
}

/// One with no fibers holds the ring open while all others are away.
#[derive(Default)]
pub(super) struct Bundle {
    #[allow(clippy::vec_box, reason = "a fiber never moves")]
    pub fibers: Vec<Box<Fiber>>,
    watched: SmallVec<[Watched; 2]>,
    rounds: u32,
    /// [`super::Fibers::interruptions`] as it was made.
    interruptions: u64,
}

fn is_same(one: Value, other: Value) -> bool {
    one.tag == other.tag && one.bits == other.bits
}

impl Driver {
    /// The running fiber has failed a test of only the global `slot`, if of any, after many others have failed theirs.
    /// Tells whether it has gone into a bundle, so that the next is running.
    pub(super) fn bundle_running_fiber(&mut self, slot: Option<u32>) -> bool {
        let seen = |slot: u32| Some((slot, self.image.globals.slots(self)[slot as usize]));
        let watched = slot.filter(|slot| !self.fibers.restless.contains(slot)).and_then(seen);
        let Some((slot, seen)) = watched.filter(|watched| watched.1.object().is_none()) else {
            self.lengthen_idle_run();
            return false;
        };
        let fits = |bundle: &Bundle| match bundle.watched.iter().find(|watched| watched.slot == slot) {
            Some(watched) => is_same(watched.seen, seen),
            None => (1..MOST_WATCHED).contains(&bundle.watched.len()),
        };
        if !self.raw.previous_mut().bundle.as_deref().is_some_and(fits) {
            self.add_to_ring(Fiber::holding(Bundle { interruptions: self.fibers.interruptions, ..Bundle::default() }));
        } else {
            // It no longer counts by itself.
            self.raw.idle_fibers -= 1;
        }
        let fiber = self.take_running_fiber();
        let Some(bundle) = self.raw.previous_mut().bundle.as_mut() else { unreachable!("it was just put there") };
        bundle.fibers.push(fiber);
        match bundle.watched.iter_mut().find(|watched| watched.slot == slot) {
            Some(watched) => watched.fibers += 1,
            None => bundle.watched.push(Watched { slot, seen, fibers: 1 }),
        }
        true
    }

    fn lengthen_idle_run(&mut self) {
        self.fibers.idle_run = self.fibers.idle_run.saturating_mul(2);
        self.set_idle_limit();
    }

    /// It is the turn of a bundle. Tells whether its fibers are all still blocked.
    pub(super) fn is_bundle_blocked(&mut self) -> bool {
        let Some(bundle) = &self.raw.running().bundle else { return false };
        let globals = self.image.globals.slots(self);
        match bundle.watched.iter().find(|watched| !is_same(watched.seen, globals[watched.slot as usize])) {
            // A few fibers must not keep undoing a bundle of many.
            Some(changed) if changed.fibers * 4 < bundle.fibers.len() => _ = self.fibers.restless.insert(changed.slot),
            Some(_) if bundle.rounds < SHORT_LIFE => self.lengthen_idle_run(),
            None if !bundle.fibers.is_empty() && bundle.interruptions == self.fibers.interruptions => {
                self.raw.running_mut().bundle.iter_mut().for_each(|it| it.rounds = it.rounds.saturating_add(1));
                return true;
            }
            _ => {}
        }
        false
    }

    /// Puts the fibers of the running bundle back in the ring, right after it.
    pub(super) fn open_bundle(&mut self) {
        let fibers = self.raw.running_mut().bundle.as_mut().map(|bundle| std::mem::take(&mut bundle.fibers));
        for fiber in fibers.into_iter().flatten().rev() {
            self.fibers.resting += 1;
            self.raw.add_next_fiber(fiber);
        }
        self.set_idle_limit();
    }
}
