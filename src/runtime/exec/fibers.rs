//! Fibers take turns in a fixed order, so a program's interleaving depends on neither time nor the JIT.

use std::time::{Duration, Instant};

use super::ring::Fiber;
use super::stack::Point;
use crate::bytecode::FunctionId;
use crate::prelude::Class;
use crate::runtime::heap::Tracer;
use crate::runtime::image::Image;
use crate::runtime::layout::*;
use crate::runtime::{Closure, Result, Vm};

/// The longest sleep between two looks for a signal.
const NAP: Duration = Duration::from_millis(20);

impl Fiber {
    fn shrink_stack(&mut self, image: &Image) {
        if self.stack.is_large() && !self.raw.ip.is_null() {
            let top = self.stack.index_of(self.raw.frame);
            self.stack.shrink(image, top);
            (self.raw.frame, self.raw.stack_end) = (self.stack.at(top), self.stack.end());
        }
    }

    /// A stack that has not changed needs one visit in each marking.
    fn visit_roots(&mut self, image: &Image, tracer: &mut Tracer) {
        let epoch = tracer.marking_epoch();
        tracer.visit_root(&mut self.thread);
        self.raw.parked_at = NOT_PARKED;
        if std::mem::take(&mut self.raw.has_run) == 0 && epoch.is_none_or(|epoch| epoch == self.scanned_in) {
            return;
        }
        self.scanned_in = epoch.unwrap_or_default();
        let ip = self.raw.ip;
        let point = (!ip.is_null()).then(|| Point { frame: self.stack.index_of(self.raw.frame), ip });
        self.stack.paused.extend(point);
        self.stack.visit_roots(image, tracer);
        if point.is_some() {
            self.stack.paused.pop();
        }
    }
}

pub(in crate::runtime) struct Fibers {
    /// How many there are besides the running one.
    resting: usize,
    sleepers: usize,
    /// Whether nothing lies below the interpreter's run that would have to be unwound first.
    may_switch: bool,
    main_thread: Value,
    started: u64,
}

impl Default for Fibers {
    fn default() -> Self {
        Self { resting: 0, sleepers: 0, may_switch: false, main_thread: Value::NIL, started: 0 }
    }
}

impl Fibers {
    pub fn visit_roots(&mut self, vm: &mut RawVm, image: &Image, tracer: &mut Tracer) {
        tracer.visit_root(&mut self.main_thread);
        vm.fibers_mut().for_each(|fiber| fiber.visit_roots(image, tracer));
        vm.running_mut().raw.has_run = 1;
    }

    pub(super) fn is_alone(&self) -> bool {
        self.resting == 0
    }
}

impl Vm {
    pub(super) fn is_main_running(&self) -> bool {
        self.raw.running().number == 0
    }

    pub(super) fn is_main_finished(&self) -> bool {
        self.raw.fibers().all(|fiber| fiber.number != 0)
    }

    /// Makes a new main fiber the running one. An earlier one is dropped, and the others stay if `keep_others`.
    pub(super) fn replace_main_fiber(&mut self, keep_others: bool) {
        (self.fibers.resting, self.fibers.sleepers) = (0, 0);
        for fiber in self.raw.take_fibers(Fiber::new_ring()) {
            if keep_others && fiber.number != 0 && !fiber.raw.ip.is_null() {
                self.add_fiber(fiber);
            }
        }
    }

    fn add_fiber(&mut self, fiber: Box<Fiber>) {
        self.fibers.resting += 1;
        self.fibers.sleepers += usize::from(fiber.wake_at.is_some());
        self.raw.add_fiber(fiber);
        self.set_idle_limit();
    }

    /// Gives what was allowed before.
    #[inline]
    pub(super) fn allow_switches(&mut self, is_allowed: bool) -> bool {
        let before = std::mem::replace(&mut self.fibers.may_switch, is_allowed);
        self.set_idle_limit();
        before
    }

    #[inline]
    fn set_idle_limit(&mut self) {
        let Fibers { resting, sleepers, may_switch, .. } = self.fibers;
        self.raw.idle_limit = if may_switch && sleepers == 0 { resting as i64 } else { 0 };
    }

    fn set_wake_at(&mut self, time: Option<Instant>) {
        let before = std::mem::replace(&mut self.raw.running_mut().wake_at, time);
        self.fibers.sleepers = self.fibers.sleepers + usize::from(time.is_some()) - usize::from(before.is_some());
        self.set_idle_limit();
    }

    /// Gives the next fiber its turn, if there is one. The running one leaves the ring if it has ended.
    fn rotate(&mut self) {
        self.raw.ticks = self.raw.turn;
        if self.fibers.is_alone() {
            return;
        }
        let is_over = self.raw.ip.is_null();
        if is_over {
            self.fibers.resting -= 1;
            self.set_wake_at(None);
        }
        self.save_fiber();
        self.raw.advance(is_over);
        let next = &mut self.raw.running_mut().raw;
        (next.has_run, next.watched, next.parked_at) = (1, std::ptr::null_mut(), NOT_PARKED);
        let RawFiber { ip, frame, stack_end, depth_left, .. } = *next;
        (self.raw.ip, self.raw.frame, self.raw.stack_end, self.raw.depth_left) = (ip, frame, stack_end, depth_left);
    }

    pub fn main_thread(&mut self) -> Value {
        if self.fibers.main_thread.is_nil() {
            self.fibers.main_thread = self.new_thread(0, Value::NIL).into();
        }
        self.fibers.main_thread
    }

    pub fn current_thread(&mut self) -> Value {
        if self.is_main_running() { self.main_thread() } else { self.raw.running().thread }
    }

    /// Puts the running fiber to sleep at the next safepoint, while the others run.
    pub fn request_sleep(&mut self, duration: Duration) {
        let now = Instant::now();
        self.set_wake_at(Some(now.checked_add(duration).unwrap_or(now + Duration::from_secs(1 << 32))));
        self.request_safepoint();
    }

    pub(super) fn wants_to_sleep(&self) -> bool {
        self.raw.running().wake_at.is_some()
    }

    pub(super) fn spawn(&mut self, closure: Closure, id: FunctionId, arguments: &[Value]) -> Result<Value> {
        if self.raw.in_sync != 0 {
            return Err(self.raise(Class::Syncthreadcall, "a fiber cannot be started in the statement of a `wait`"));
        }
        self.fibers.started += 1;
        let thread = self.new_thread(self.fibers.started, closure.into());
        let mut fiber = Fiber::new(thread.number(), thread.into());
        let registers = self.image.program.functions[id as usize].registers as usize;
        let bytes = size_of::<Fiber>() + registers * size_of::<Value>();
        if !self.can_afford(self.fibers.resting * bytes * 4) || !fiber.stack.reserve(registers) {
            return Err(self.no_memory("another fiber"));
        }
        fiber.stack.fill_frame(&self.image, 0, std::ptr::null_mut(), closure, arguments);
        (fiber.raw.frame, fiber.raw.stack_end) = (fiber.stack.at(0), fiber.stack.end());
        fiber.raw.ip = self.image.callable(id).code;
        self.add_fiber(fiber);
        Ok(thread.into())
    }

    /// After a collection: takes from each fiber the stack that it once needed and now does not.
    pub(in crate::runtime) fn shrink_stacks(&mut self) {
        self.raw.fibers_mut().for_each(|fiber| fiber.shrink_stack(&self.image));
        let RawFiber { frame, stack_end, .. } = self.raw.running().raw;
        (self.raw.frame, self.raw.stack_end) = (frame, stack_end);
    }

    pub(super) fn shrink_resting_stacks(&mut self) {
        self.raw.fibers_mut().skip(1).for_each(|fiber| fiber.shrink_stack(&self.image));
    }

    /// Notes where the running fiber stands.
    #[inline]
    pub(in crate::runtime) fn save_fiber(&mut self) {
        let RawVm { ip, frame, depth_left, .. } = self.raw;
        let fiber = &mut self.raw.running_mut().raw;
        (fiber.ip, fiber.frame, fiber.depth_left) = (ip, frame, depth_left);
    }

    /// Marks the running fiber as having no frames left.
    pub(super) fn end_fiber(&mut self) {
        self.raw.ip = std::ptr::null_mut();
        self.save_fiber();
    }

    /// Each round visits every fiber, so beside very many that wait, the few that work take longer turns.
    pub(super) fn lengthen_turns(&mut self, turns_over: i64) {
        let working = turns_over - std::mem::replace(&mut self.raw.running_mut().turns_over, turns_over);
        self.raw.turn = LONG_TURN.max(self.fibers.resting as i64 * 4 / working.max(1));
    }

    /// Goes on to the next fiber that is not asleep. `progressed` tells that the running one may have changed
    /// something that another waits for.
    #[inline]
    pub(super) fn switch(&mut self, progressed: bool) -> Result<()> {
        if progressed {
            (self.raw.idle_fibers, self.raw.running_mut().raw.is_blocked) = (0, 0);
        }
        self.rotate();
        while let Some(wake_at) = self.raw.running().wake_at {
            if Instant::now() >= wake_at {
                self.set_wake_at(None);
            } else {
                self.raw.idle_fibers += 1;
                if self.is_everyone_idle() {
                    self.nap()?;
                }
                self.rotate();
            }
        }
        if self.raw.running().raw.is_blocked == 0 {
            self.raw.idle_fibers = 0;
        }
        Ok(())
    }

    #[inline]
    fn is_everyone_idle(&self) -> bool {
        self.raw.idle_fibers as usize > self.fibers.resting
    }

    fn next_waking(&self) -> Option<Instant> {
        self.raw.fibers().filter_map(|fiber| fiber.wake_at).min()
    }

    /// Sleeps a little, at most until a fiber is due.
    fn nap(&mut self) -> Result<()> {
        let due = self.next_waking().map(|due| due.saturating_duration_since(Instant::now()));
        std::thread::sleep(due.unwrap_or_default().min(NAP));
        self.raw.idle_fibers = 0;
        self.check_signal().inspect_err(|_| self.set_wake_at(None))
    }

    /// Sleeps where no other fiber may run.
    pub(super) fn sleep_in_place(&mut self) -> Result<()> {
        while let Some(left) = self.raw.running().wake_at.and_then(|due| due.checked_duration_since(Instant::now())) {
            std::thread::sleep(left.min(NAP));
            self.check_signal().inspect_err(|_| self.set_wake_at(None))?;
        }
        self.set_wake_at(None);
        Ok(())
    }

    /// The `wait` that the interpreter is at has found its test false. Tells whether any fiber can still go on; if
    /// none can, the oldest is made the running one.
    #[inline]
    pub(super) fn block(&mut self) -> Result<bool> {
        // SAFETY: the interpreter is at a `wait`, whose operand is the offset of its target.
        self.raw.ip = unsafe { self.raw.ip.byte_offset((*self.raw.ip).operands[0] as isize) };
        self.raw.running_mut().raw.is_blocked = -1;
        self.raw.idle_fibers += 1;
        if self.is_everyone_idle() {
            return self.look_for_deadlock();
        }
        self.switch(false).map(|()| true)
    }

    #[cold]
    fn look_for_deadlock(&mut self) -> Result<bool> {
        if self.next_waking().is_some() {
            self.nap()?;
            return self.switch(false).map(|()| true);
        }
        let oldest = self.raw.fibers().map(|fiber| fiber.number).min().unwrap_or(u64::MAX);
        while self.raw.running().number > oldest {
            self.rotate();
        }
        self.raw.idle_fibers = 0;
        Ok(false)
    }
}
