//! What fibers wait for outside the program: descriptors, times and other threads.

use std::collections::BTreeSet;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd, RawFd};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::io::Errno;
use smallvec::SmallVec;

use crate::system::c_library::watched;

/// How many ready descriptors one question to the system can tell of.
const BATCH: usize = 256;

/// What a builtin waits for: the first of these things. With none, only another fiber can wake it.
#[derive(Clone, Default)]
pub struct Wait {
    /// Each stays open while the fiber waits, since the builtin's arguments or its progress hold it.
    descriptors: SmallVec<[(RawFd, EventFlags); 2]>,
    pub(super) deadline: Option<Instant>,
    pub(super) thread: Option<Thread>,
    pub(super) ignores_interrupts: bool,
}

/// Who holds the waiting fiber's [`Wakeup`](crate::runtime::Wakeup).
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Thread {
    /// A worker of this program, which may itself be waiting.
    Worker,
    /// One that is sure to finish.
    Helper,
}

impl Wait {
    pub fn readable(mut self, descriptor: impl AsFd) -> Self {
        self.descriptors.push((descriptor.as_fd().as_raw_fd(), EventFlags::IN));
        self
    }

    pub fn writable(mut self, descriptor: impl AsFd) -> Self {
        self.descriptors.push((descriptor.as_fd().as_raw_fd(), EventFlags::OUT));
        self
    }

    pub fn until(self, deadline: impl Into<Option<Instant>>) -> Self {
        Self { deadline: deadline.into(), ..self }
    }

    pub fn on_worker(self) -> Self {
        Self { thread: Some(Thread::Worker), ..self }
    }

    pub fn on_helper(self) -> Self {
        Self { thread: Some(Thread::Helper), ..self }
    }

    /// Ctrl-C does not end it, unless other fibers are running.
    pub fn ignoring_interrupts(self) -> Self {
        Self { ignores_interrupts: true, ..self }
    }

    /// Whether it may end though no fiber or worker of the program does anything.
    pub(super) fn ends_by_itself(&self) -> bool {
        !self.descriptors.is_empty() || self.deadline.is_some() || self.thread == Some(Thread::Helper)
    }

    /// Sleeps until it is over, a signal comes or `bell` rings.
    pub(super) fn sleep(&self, bell: BorrowedFd) {
        let flags = |flags| if flags == EventFlags::IN { PollFlags::IN } else { PollFlags::OUT };
        let own = self.descriptors.iter().map(|&(raw, wanted)| PollFd::from_borrowed_fd(watched(raw), flags(wanted)));
        let mut all: SmallVec<[_; 4]> = own.chain([PollFd::from_borrowed_fd(bell, PollFlags::IN)]).collect();
        let left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        // Whatever ends the sleep, the caller looks again.
        let _ = rustix::event::poll(&mut all, left.and_then(|left| left.try_into().ok()).as_ref());
    }
}

/// The waits of all fibers, each known by its number.
#[derive(Default)]
pub(super) struct Events {
    /// Each descriptor is armed for one event at a time.
    epoll: Option<OwnedFd>,
    by_descriptor: HashMap<RawFd, SmallVec<[(u64, EventFlags); 1]>>,
    timers: BTreeSet<(Instant, u64)>,
    /// How many waits may end by themselves, and how many by a worker.
    certain: usize,
    on_workers: usize,
    last_look: Option<Instant>,
}

impl Events {
    pub fn is_empty(&self) -> bool {
        self.certain + self.on_workers == 0
    }

    pub fn may_come_by_themselves(&self) -> bool {
        self.certain > 0
    }

    /// Must be undone by [`Self::remove`] even if it fails.
    pub fn add(&mut self, fiber: u64, wait: &Wait) -> io::Result<()> {
        self.certain += usize::from(wait.ends_by_itself());
        self.on_workers += usize::from(wait.thread == Some(Thread::Worker));
        self.timers.extend(wait.deadline.map(|deadline| (deadline, fiber)));
        for &(descriptor, wanted) in &wait.descriptors {
            let epoll = match &mut self.epoll {
                Some(epoll) => epoll,
                none => none.insert(epoll::create(epoll::CreateFlags::CLOEXEC)?),
            };
            let waiters = self.by_descriptor.entry(descriptor).or_default();
            waiters.push((fiber, wanted));
            let flags = waiters.iter().fold(EventFlags::ONESHOT, |flags, waiter| flags | waiter.1);
            let (source, data) = (watched(descriptor), EventData::new_u64(descriptor as u64));
            match epoll::modify(&epoll, source, data, flags) {
                Err(Errno::NOENT) => epoll::add(&epoll, source, data, flags)?,
                other => other?,
            }
        }
        Ok(())
    }

    pub fn remove(&mut self, fiber: u64, wait: &Wait) {
        self.certain -= usize::from(wait.ends_by_itself());
        self.on_workers -= usize::from(wait.thread == Some(Thread::Worker));
        wait.deadline.map(|deadline| self.timers.remove(&(deadline, fiber)));
        for (descriptor, _) in &wait.descriptors {
            if let Some(waiters) = self.by_descriptor.get_mut(descriptor) {
                waiters.retain(|waiter| waiter.0 != fiber);
            }
        }
    }

    /// The fibers that wait for `descriptor`.
    pub fn take_waiters(&mut self, descriptor: RawFd) -> impl Iterator<Item = u64> + use<> {
        self.by_descriptor.get_mut(&descriptor).map(std::mem::take).into_iter().flatten().map(|waiter| waiter.0)
    }

    /// Whether `interval` has passed since the last time that it had.
    pub fn is_time_to_look(&mut self, interval: Duration) -> bool {
        let now = Instant::now();
        let is_due = self.last_look.is_none_or(|last| now - last >= interval);
        self.last_look = if is_due { Some(now) } else { self.last_look };
        is_due
    }

    /// Adds the fibers whose waits are over.
    pub fn ready(&mut self, fibers: &mut Vec<u64>) {
        if !self.timers.is_empty() {
            fibers.extend(self.timers.range(..(Instant::now(), u64::MAX)).map(|timer| timer.1));
        }
        let mut batch = [std::mem::MaybeUninit::uninit(); BATCH];
        let Some(Ok((events, _))) =
            self.epoll.as_ref().map(|epoll| epoll::wait(epoll, &mut batch, Some(&Timespec::default())))
        else {
            return;
        };
        for event in events {
            fibers.extend(self.take_waiters({ event.data }.u64() as RawFd));
        }
    }

    /// One wait that is over when any of them is.
    pub fn any(&self) -> Wait {
        let wait = Wait::default().until(self.timers.first().map(|timer| timer.0));
        self.epoll.iter().fold(wait, Wait::readable)
    }
}
