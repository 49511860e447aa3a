//! How other threads reach a `Vm`: to wake one of its fibers, or to stop it.
//!
//! The `Vm`s of one program form a group. One that can go on only if another wakes it is **stalled**. When all are,
//! the group is deadlocked, and its root is told.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use rustix::event::EventfdFlags;

use super::Waker;

/// Takes a lock. No lock here guards data that a panic could leave half changed.
pub fn locked<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a `Vm` is to do at its next safepoint. A later one outranks an earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    /// Throw `sys.sigint`.
    Interrupt,
    Exit(i32),
}

#[derive(Default)]
struct Mail {
    /// The numbers of the fibers to wake.
    woken: Vec<u64>,
    order: Option<Order>,
    is_stalled: bool,
    is_deadlocked: bool,
}

pub struct Alarm {
    waker: Waker,
    /// Readable once it has rung. A `Vm` that never waits has none.
    bell: OnceLock<OwnedFd>,
    mail: Mutex<Mail>,
    has_order: AtomicBool,
    /// None for the root itself.
    root: Option<Arc<Alarm>>,
    /// In the root: how many of the group are at work, or are about to be.
    active: AtomicUsize,
    /// In the root: the others.
    workers: Mutex<Vec<Weak<Alarm>>>,
}

/// Wakes one fiber, from any thread. It does no harm if that has stopped waiting.
#[derive(Clone)]
pub struct Wakeup {
    pub(super) alarm: Arc<Alarm>,
    pub(super) fiber: u64,
}

impl PartialEq for Wakeup {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.alarm, &other.alarm) && self.fiber == other.fiber
    }
}

impl Wakeup {
    pub fn wake(&self) {
        self.alarm.send(|mail| mail.woken.push(self.fiber));
    }
}

/// Counts as one of a group that is at work, until it is dropped. A worker's `Vm` runs only while it has one.
pub struct Activity(Arc<Alarm>);

impl Drop for Activity {
    fn drop(&mut self) {
        self.0.count_one_less();
    }
}

impl Alarm {
    pub(super) fn new(waker: Waker, root: Option<Arc<Self>>) -> Arc<Self> {
        let (bell, mail, has_order, workers) = Default::default();
        let alarm = Arc::new(Self { waker, bell, mail, has_order, root, active: 1.into(), workers });
        if let Some(mut workers) = alarm.root.as_ref().map(|root| locked(&root.workers)) {
            workers.retain(|worker| worker.strong_count() > 0);
            workers.push(Arc::downgrade(&alarm));
        }
        alarm
    }

    pub fn is_worker(&self) -> bool {
        self.root.is_some()
    }

    pub(super) fn interrupt_workers(&self) {
        locked(&self.workers).iter().filter_map(Weak::upgrade).for_each(|worker| worker.order(Order::Interrupt));
    }

    pub fn root(self: &Arc<Self>) -> &Arc<Self> {
        self.root.as_ref().unwrap_or(self)
    }

    pub fn activity(self: &Arc<Self>) -> Activity {
        self.root().active.fetch_add(1, SeqCst);
        Activity(self.root().clone())
    }

    fn count_one_less(self: &Arc<Self>) {
        if self.root().active.fetch_sub(1, SeqCst) == 1 {
            self.root().send(|mail| mail.is_deadlocked = true);
        }
    }

    fn send(self: &Arc<Self>, write: impl FnOnce(&mut Mail)) {
        let mut mail = locked(&self.mail);
        write(&mut mail);
        self.end_stall(&mut mail);
        if let Some(bell) = self.bell.get() {
            // It fails only when it has rung very many times already.
            let _ = rustix::io::write(bell, &1u64.to_ne_bytes());
        }
    }

    fn end_stall(self: &Arc<Self>, mail: &mut Mail) {
        if std::mem::take(&mut mail.is_stalled) {
            self.root().active.fetch_add(1, SeqCst);
        }
    }

    pub fn order(self: &Arc<Self>, order: Order) {
        self.send(|mail| {
            mail.order = mail.order.max(Some(order));
            self.has_order.store(true, Relaxed);
        });
        self.waker.wake();
    }

    #[inline]
    pub fn has_order(&self) -> bool {
        self.has_order.load(Relaxed)
    }

    pub fn take_order(&self) -> Option<Order> {
        let mut mail = locked(&self.mail);
        self.has_order.store(false, Relaxed);
        mail.order.take()
    }

    /// Only its own `Vm` asks, before it looks at its mail for the last time.
    pub(super) fn bell(&self) -> io::Result<BorrowedFd<'_>> {
        if let Some(bell) = self.bell.get() {
            return Ok(bell.as_fd());
        }
        let bell = rustix::event::eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
        let _mail = locked(&self.mail);
        Ok(self.bell.get_or_init(|| bell).as_fd())
    }

    pub(super) fn silence(&self) {
        self.bell.get().map(|bell| rustix::io::read(bell, &mut [0; 8]));
    }

    /// The fibers that have been woken.
    pub(super) fn take_woken(&self) -> Vec<u64> {
        std::mem::take(&mut locked(&self.mail).woken)
    }

    /// Tells whether the `Vm` may sleep, which it may not if it has mail. It then calls [`Self::after_sleep`].
    pub(super) fn before_sleep(self: &Arc<Self>, is_stalled: bool) -> bool {
        let mut mail = locked(&self.mail);
        if !mail.woken.is_empty() || mail.order.is_some() {
            return false;
        }
        mail.is_stalled = is_stalled;
        drop(mail);
        if is_stalled {
            self.count_one_less();
        }
        true
    }

    /// Tells whether the group is deadlocked.
    pub(super) fn after_sleep(self: &Arc<Self>) -> bool {
        let mut mail = locked(&self.mail);
        self.end_stall(&mut mail);
        std::mem::take(&mut mail.is_deadlocked)
    }
}
