//! The fibers in the order of their turns. The interpreter moves round the ring too: see `pass_turn` in its C.
//!
//! Invariant: `RawVm.fiber` is the running fiber. It and the others are boxes that the `Vm` owns, linked both ways.
//! A fiber that is paused, or is a bundle, stands at a stub that only returns to the driver.

#![allow(unsafe_code)]

use super::bundles::Bundle;
use super::stack::Stack;
use super::waiting::WaitingCall;
use crate::runtime::MAX_CALL_DEPTH;
use crate::runtime::layout::*;
use crate::runtime::unbranded::Value;

#[repr(C)]
pub(in crate::runtime) struct Fiber {
    pub(super) raw: RawFiber,
    previous: *mut Fiber,
    pub(super) stack: Stack,
    /// Its thread value, once it has one.
    pub(super) thread: Value,
    /// The main fiber's is 0.
    pub(super) number: u64,
    pub(super) pause: Option<Box<Pause>>,
    /// What it holds, if it is no fiber of the program.
    pub(super) bundle: Option<Box<Bundle>>,
    /// The marking that last saw its stack.
    pub(super) scanned_in: u64,
    /// How many turns had run out, of all fibers, when its own last did.
    pub(super) turns_over: i64,
}

/// What the driver has to do for a fiber before it goes on.
pub(super) struct Pause {
    /// Where it really stands. Null if the result of `call` is its own.
    pub ip: *mut Code,
    pub call: Option<WaitingCall>,
    /// To be thrown there, unless it is nil.
    pub exception: Value,
}

unsafe extern "C" {
    /// A handler: only the interpreter can call it.
    fn dino_pause();
}

struct Stub(Code);

// SAFETY: nothing writes to it.
unsafe impl Sync for Stub {}

static STUB: Stub =
    Stub(Code { handler: dino_pause as *mut _, operands: [0; 4], opcode: 0, heat: 0, seen: 0, results: 0, ways: 0 });

impl Fiber {
    #[inline]
    pub(super) fn paused_ip() -> *mut Code {
        (&raw const STUB.0).cast_mut()
    }

    /// Sends its next turn to the driver, unless that is so already.
    pub(super) fn pause(&mut self, call: Option<WaitingCall>) -> &mut Pause {
        let ip = std::mem::replace(&mut self.raw.ip, Self::paused_ip());
        (self.raw.is_blocked, self.raw.watched, self.raw.parked_at) = (0, std::ptr::null_mut(), NOT_PARKED);
        self.pause.get_or_insert_with(|| Box::new(Pause { ip, call, exception: Value::NIL }))
    }

    pub(super) fn holding(bundle: Bundle) -> Box<Self> {
        let mut holder = Self::new(u64::MAX, Value::NIL);
        (holder.raw.ip, holder.raw.is_blocked, holder.bundle) = (Self::paused_ip(), -1, Some(bundle.into()));
        holder
    }

    /// Itself, or those in its bundle.
    pub(super) fn for_each_real(&mut self, visit: &mut impl FnMut(&mut Self)) {
        match &mut self.bundle {
            Some(bundle) => bundle.fibers.iter_mut().for_each(|fiber| visit(fiber)),
            None => visit(self),
        }
    }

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
            pause: None,
            bundle: None,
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

    /// The one whose turn comes last.
    pub(super) fn previous_mut(&mut self) -> &mut Fiber {
        // SAFETY: the invariant.
        unsafe { &mut *self.running().previous }
    }

    /// The fiber of `thread`, unless that has ended or is the main one.
    pub(super) fn fiber_of(&mut self, thread: crate::runtime::Thread) -> Option<&mut Fiber> {
        // SAFETY: a fiber's thread points to it until it is freed, wherever the `Vm` keeps it.
        unsafe { thread.state().cast::<Fiber>().as_mut() }
    }

    /// The running fiber, and then the others.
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

    /// Its turn comes right after that of the running one.
    pub(super) fn add_next_fiber(&mut self, fiber: Box<Fiber>) {
        let (fiber, next) = (Box::into_raw(fiber), self.running().raw.next);
        // SAFETY: the invariant.
        unsafe {
            link(self.fiber.cast(), fiber);
            link(fiber, next.cast());
        }
    }

    /// Makes the next fiber the running one.
    pub(super) fn advance(&mut self) {
        self.fiber = self.running().raw.next;
    }

    /// Takes the fiber whose turn comes last, which must not be the running one, out of the ring.
    pub(super) fn take_previous(&mut self) -> Box<Fiber> {
        let last = self.running().previous;
        assert!(last.cast() != self.fiber, "there is another fiber");
        // SAFETY: the invariant; nothing in the ring points to it any more.
        unsafe {
            link((*last).previous, self.fiber.cast());
            Box::from_raw(last)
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
