//! What a profiled program is doing, for another thread to sample.
//!
//! `mark_running` stores a function's run-time id in `running`. While Rust code works for that function, the upper
//! half of the word says at what.

use std::sync::atomic::Ordering::Relaxed;

use super::{Mutator, Waker};

/// Stand in the place of a builtin's run-time id.
pub const COLLECTOR: u32 = u32::MAX;
pub const JIT: u32 = u32::MAX - 1;

/// Run-time ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Activity {
    /// Absent before any has started.
    pub function: Option<u32>,
    /// A builtin, [`COLLECTOR`] or [`JIT`].
    pub service: Option<u32>,
}

impl Waker {
    pub fn activity(&self) -> Option<Activity> {
        let mark = self.with_target(|vm| vm.running.load(Relaxed))?;
        let [function, service] = [mark, mark >> 32].map(|half| Some(half as u32).filter(|&id| id != 0));
        Some(Activity { function, service })
    }
}

impl Mutator<'_> {
    /// Has the time that `work` takes charged to `service`.
    #[inline]
    pub(super) fn charge<R>(&mut self, service: u32, work: impl FnOnce(&mut Self) -> R) -> R {
        let before = self.raw.running.load(Relaxed);
        self.raw.running.store(i64::from(before as u32) | i64::from(service) << 32, Relaxed);
        let result = work(self);
        self.raw.running.store(before, Relaxed);
        result
    }
}
