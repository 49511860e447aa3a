//! The work that one `spawn` or `map` asks for, and what has come of it.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use crate::runtime::Wakeup;
use crate::runtime::alarm::{Alarm, Order, locked};
use crate::runtime::transfer::Parcel;

/// A `spawn` has one part, and a `map` has one for each element.
pub struct Job {
    /// Its roots are the function, its arguments, and then the elements of a `map`.
    pub parcel: Parcel,
    pub call_length: usize,
    pub is_map: bool,
    pub progress: Mutex<Progress>,
}

pub enum Fault {
    Exception(Parcel),
    /// No exception could be made or copied.
    NoMemory,
    Cancelled,
}

#[derive(Default)]
pub struct Progress {
    /// The parts that nobody has begun.
    pub left: Range<usize>,
    /// The first part of each run of them that a worker is at.
    running: Vec<usize>,
    pub results: Vec<(usize, Arc<Parcel>)>,
    /// That of the earliest part, which is the one that a plain `map` would raise.
    pub fault: Option<(usize, Arc<Fault>)>,
    pub is_claimed: bool,
    pub waiters: Vec<Wakeup>,
    pub workers: Vec<Arc<Alarm>>,
}

impl Progress {
    pub fn is_done(&self) -> bool {
        self.left.is_empty() && self.running.iter().all(|&part| self.fault.as_ref().is_some_and(|it| it.0 <= part))
    }

    /// The next parts: at most `wanted`, and fewer toward the end, so that the workers finish together.
    pub fn begin(&mut self, wanted: usize) -> Option<Range<usize>> {
        let count = wanted.min(self.left.len() / (4 * self.workers.len().max(1))).max(1);
        let parts = (!self.left.is_empty()).then(|| self.left.start..self.left.start + count)?;
        self.left.start = parts.end;
        self.running.push(parts.start);
        Some(parts)
    }

    pub fn end(&mut self, part: usize, outcome: Result<Parcel, Fault>) {
        self.running.retain(|&other| other != part);
        match outcome {
            Ok(results) => self.results.push((part, results.into())),
            Err(fault) if self.fault.as_ref().is_none_or(|known| part < known.0) => {
                (self.fault, self.left) = (Some((part, fault.into())), 0..0);
            }
            Err(_) => {}
        }
        if self.is_done() {
            self.waiters.drain(..).for_each(|waiter| waiter.wake());
        }
    }
}

impl Job {
    pub fn new(parcel: Parcel, call_length: usize, is_map: bool) -> Arc<Self> {
        let parts = if is_map { parcel.root_count() - call_length } else { 1 };
        let progress = Mutex::new(Progress { left: 0..parts, ..Progress::default() });
        Arc::new(Self { parcel, call_length, is_map, progress })
    }

    /// Stops the workers that are still at it. Nobody is told of its failure any more.
    pub fn cancel(&self) {
        let mut progress = locked(&self.progress);
        progress.is_claimed = true;
        if !progress.is_done() {
            progress.fault = None;
            progress.end(0, Err(Fault::Cancelled));
        }
        if progress.fault.is_some() {
            progress.workers.iter().for_each(|worker| worker.order(Order::Exit(0)));
        }
    }
}
