//! The fibers in the order of their turns. The interpreter moves round the ring too: see `pass_turn` in its C.
//!
//! Invariant: `RawVm.fiber` is the running fiber. It and the others are boxes that the `Vm` owns, linked both ways.

use std::time::Instant;

use super::stack::Stack;
use crate::runtime::MAX_CALL_DEPTH;
use crate::runtime::layout::*;

#[repr(C)]
pub(in crate::runtime) struct Fiber {
    pub(super) raw: RawFiber,
    previous: *mut Fiber,
    pub(super) stack: Stack,
    /// Its thread value, once it has one.
    pub(super) thread: Value,
    /// The main fiber's is 0.
    pub(super) number: u64,
    pub(super) wake_at: Option<Instant>,
    /// The marking that last saw its stack.
    pub(super) scanned_in: u64,
    /// How many turns had run out, of all fibers, when its own last did.
    pub(super) turns_over: i64,
}

impl Fiber {
    pub(super) fn new(number: u64, thread: Value) -> Box<Self> {
        let (mut stack, null) = (Stack::default(), std::ptr::null_mut::<u8>());
        let raw = RawFiber {
            next: null.cast(),
            ip: null.cast(),
            frame: stack.at(0),
            stack_end: stack.end(),
            depth_left: MAX_CALL_DEPTH,
            is_blocked: 0,
            watched: null.cast(),
            seen: Value::NIL,
            parked_at: NOT_PARKED,
            resume: null.cast(),
            has_run: 1,
        };
        Box::new(Self {
            raw,
            previous: null.cast(),
            stack,
            thread,
            number,
            wake_at: None,
            scanned_in: 0,
            turns_over: 0,
        })
    }

    /// A ring of only a main fiber, for `RawVm.fiber`.
    pub fn new_ring() -> *mut RawFiber {
        let fiber = Box::into_raw(Self::new(0, Value::NIL));
        // SAFETY: it was just made.
        unsafe { link(fiber, fiber) };
        fiber.cast()
    }
}

/// # Safety
/// Both are live fibers.
unsafe fn link(first: *mut Fiber, second: *mut Fiber) {
    unsafe { ((*first).raw.next, (*second).previous) = (second.cast(), first) };
}

/// The fibers of a ring, from `first`. Each link is read before its fiber is handed out.
///
/// # Safety
/// The ring stays as it is, but for the fibers that have been handed out.
unsafe fn ring_from(first: *mut RawFiber) -> impl Iterator<Item = *mut Fiber> {
    std::iter::successors(Some(first), move |&fiber| Some(unsafe { (*fiber).next }).filter(|&next| next != first))
        .map(|fiber| fiber.cast())
}

impl RawVm {
    #[inline]
    pub(super) fn running(&self) -> &Fiber {
        // SAFETY: the invariant.
        unsafe { &*self.fiber.cast() }
    }

    #[inline]
    pub(super) fn running_mut(&mut self) -> &mut Fiber {
        // SAFETY: the invariant.
        unsafe { &mut *self.fiber.cast() }
    }

    /// The running fiber, and then the others.
    pub(super) fn fibers(&self) -> impl Iterator<Item = &Fiber> {
        // SAFETY: the invariant.
        unsafe { ring_from(self.fiber).map(|fiber| &*fiber) }
    }

    pub(super) fn fibers_mut(&mut self) -> impl Iterator<Item = &mut Fiber> {
        // SAFETY: the invariant; each fiber comes once.
        unsafe { ring_from(self.fiber).map(|fiber| &mut *fiber) }
    }

    pub(in crate::runtime) fn unpark_fibers(&mut self) {
        self.fibers_mut().for_each(|fiber| fiber.raw.parked_at = NOT_PARKED);
    }

    /// Its turn comes after those of all the others.
    pub(super) fn add_fiber(&mut self, fiber: Box<Fiber>) {
        let (fiber, last) = (Box::into_raw(fiber), self.running().previous);
        // SAFETY: the invariant.
        unsafe {
            link(last, fiber);
            link(fiber, self.fiber.cast());
        }
    }

    /// Makes the next fiber, which there must be, the running one. If `is_over`, the present one is freed.
    pub(super) fn advance(&mut self, is_over: bool) {
        let (last, next) = (self.fiber.cast::<Fiber>(), self.running().raw.next);
        assert!(next != self.fiber, "there is another fiber");
        self.fiber = next;
        if is_over {
            // SAFETY: the invariant; it is taken out of the ring.
            unsafe { link(Box::from_raw(last).previous, next.cast()) };
        }
    }

    /// Takes all fibers, and leaves the ring `replacement`, which is null only as the `Vm` goes.
    #[allow(clippy::vec_box)]
    pub(in crate::runtime) fn take_fibers(&mut self, replacement: *mut RawFiber) -> Vec<Box<Fiber>> {
        let first = std::mem::replace(&mut self.fiber, replacement);
        // SAFETY: the invariant; nothing else points to them now.
        unsafe { ring_from(first).map(|fiber| Box::from_raw(fiber)).collect() }
    }
}
