//! The fibers in the order of their turns. The interpreter moves the queue on too: see `rotate` in its C.
//!
//! Invariant: the queue owns the running fiber and the `resting` ones that are linked from `first`, each in a box.

use std::time::Instant;

use super::stack::Stack;
use crate::runtime::layout::*;
use crate::runtime::{MAX_CALL_DEPTH, Vm};

#[allow(improper_ctypes)] // C sees only the `RawVm` at the start.
unsafe extern "C" {
    fn dino_rotate(vm: &mut Vm, queue: *mut RawQueue);
}

#[repr(C)]
pub(super) struct Fiber {
    pub raw: RawFiber,
    pub stack: Stack,
    /// Its thread value, once it has one.
    pub thread: Value,
    /// The main fiber's is 0.
    pub number: u64,
    wake_at: Option<Instant>,
    /// The marking that last saw its stack.
    pub scanned_in: u64,
}

impl Fiber {
    pub fn new(number: u64, thread: Value) -> Box<Self> {
        let (mut stack, null) = (Stack::default(), std::ptr::null_mut::<u8>());
        let raw = RawFiber {
            next: null.cast(),
            ip: null.cast(),
            frame: stack.at(0),
            stack_end: stack.end(),
            depth_left: MAX_CALL_DEPTH,
            is_blocked: 0,
            is_asleep: 0,
            has_run: 1,
        };
        Box::new(Self { raw, stack, thread, number, wake_at: None, scanned_in: 0 })
    }

    pub fn wake_at(&self) -> Option<Instant> {
        self.wake_at
    }

    pub fn set_wake_at(&mut self, time: Option<Instant>) {
        (self.wake_at, self.raw.is_asleep) = (time, time.is_some().into());
    }
}

pub(super) struct Queue(RawQueue);

impl Queue {
    pub fn new(running: Box<Fiber>) -> Self {
        let null = std::ptr::null_mut();
        Self(RawQueue { current: Box::into_raw(running).cast(), first: null, last: null, resting: 0 })
    }

    pub fn raw(&mut self) -> *mut RawQueue {
        &raw mut self.0
    }

    #[inline]
    pub fn current(&self) -> &Fiber {
        // SAFETY: the invariant.
        unsafe { &*self.0.current.cast() }
    }

    #[inline]
    pub fn current_mut(&mut self) -> &mut Fiber {
        // SAFETY: the invariant.
        unsafe { &mut *self.0.current.cast() }
    }

    pub fn resting_count(&self) -> usize {
        self.0.resting as usize
    }

    /// The running fiber, and then the others.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Fiber> {
        // SAFETY: the invariant; each fiber comes once.
        self.addresses().map(|fiber| unsafe { &mut *fiber })
    }

    pub fn iter(&self) -> impl Iterator<Item = &Fiber> {
        // SAFETY: the invariant.
        self.addresses().map(|fiber| unsafe { &*fiber })
    }

    fn addresses(&self) -> impl Iterator<Item = *mut Fiber> + use<> {
        let mut next = self.0.first;
        // SAFETY: the invariant. A link is read before its fiber is handed out.
        let resting = (0..self.0.resting).map(move |_| {
            let fiber = next;
            next = unsafe { (*fiber).next };
            fiber
        });
        [self.0.current].into_iter().chain(resting).map(|fiber| fiber.cast())
    }

    pub fn push(&mut self, fiber: Box<Fiber>) {
        let fiber = Box::into_raw(fiber).cast::<RawFiber>();
        match self.0.resting {
            0 => self.0.first = fiber,
            // SAFETY: the invariant.
            _ => unsafe { (*self.0.last).next = fiber },
        }
        (self.0.last, self.0.resting) = (fiber, self.0.resting + 1);
    }

    /// The running fiber, and then the others.
    #[allow(clippy::vec_box)]
    pub fn into_fibers(self) -> Vec<Box<Fiber>> {
        // SAFETY: the invariant; the queue is not dropped afterwards.
        std::mem::ManuallyDrop::new(self).addresses().map(|fiber| unsafe { Box::from_raw(fiber) }).collect()
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        drop(Self(self.0).into_fibers());
    }
}

impl Vm {
    /// Gives the next fiber its turn, if there is one. The running one goes last, unless it has ended.
    pub(super) fn rotate(&mut self) {
        self.raw.ticks = self.raw.turn;
        if self.fibers.queue.resting_count() > 0 {
            let (queue, ended) =
                (self.fibers.queue.raw(), self.raw.ip.is_null().then_some(self.fibers.queue.0.current));
            // SAFETY: a fiber is resting. One that has ended is left out of the queue, so it is ours to free.
            unsafe {
                dino_rotate(self, queue);
                drop(ended.map(|fiber| Box::from_raw(fiber.cast::<Fiber>())));
            }
        }
    }
}
