//! Fibers take turns in a fixed order, so a program's interleaving depends on neither time nor the JIT.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::stack::{Point, Stack};
use crate::bytecode::FunctionId;
use crate::prelude::Class;
use crate::runtime::heap::Tracer;
use crate::runtime::image::Image;
use crate::runtime::layout::*;
use crate::runtime::{Closure, MAX_CALL_DEPTH, Result, Vm};

/// How many `tick` instructions a turn lasts.
pub(super) const TURN: i64 = 2000;
/// The longest sleep between two looks for a signal.
const NAP: Duration = Duration::from_millis(20);

pub(super) struct Fiber {
    pub stack: Stack,
    /// Its thread value, once it has one.
    thread: Value,
    /// The main fiber's is 0.
    number: u64,
    /// Where it stands while it rests.
    point: Point,
    depth_left: i64,
    /// Whether it rests at a `wait`, so that its next turn starts with only a test.
    is_blocked: bool,
    wake_at: Option<Instant>,
    /// The marking that last saw its stack; `None` if it has run since the last collection.
    scanned_in: Option<u64>,
}

impl Fiber {
    fn new(number: u64, thread: Value) -> Box<Self> {
        let point = Point { frame: 0, ip: std::ptr::null_mut() };
        let (stack, depth_left) = (Stack::default(), MAX_CALL_DEPTH);
        Box::new(Self { stack, thread, number, point, depth_left, is_blocked: false, wake_at: None, scanned_in: None })
    }

    fn visit_roots(&mut self, image: &Image, tracer: &mut Tracer) {
        let epoch = tracer.marking_epoch();
        if self.scanned_in.is_some_and(|seen| epoch.is_none_or(|epoch| epoch == seen)) {
            return;
        }
        self.scanned_in = Some(epoch.unwrap_or_default());
        tracer.visit_root(&mut self.thread);
        let has_frames = !self.point.ip.is_null();
        self.stack.paused.extend(has_frames.then_some(self.point));
        self.stack.visit_roots(image, tracer);
        if has_frames {
            self.stack.paused.pop();
        }
    }
}

pub(in crate::runtime) struct Fibers {
    pub(super) current: Box<Fiber>,
    /// In the order of their turns. Boxes make a switch move only pointers.
    #[allow(clippy::vec_box)]
    resting: VecDeque<Box<Fiber>>,
    main_thread: Value,
    started: u64,
}

impl Default for Fibers {
    fn default() -> Self {
        Self { current: Fiber::new(0, Value::NIL), resting: VecDeque::new(), main_thread: Value::NIL, started: 0 }
    }
}

impl Fibers {
    pub fn visit_roots(&mut self, image: &Image, tracer: &mut Tracer) {
        tracer.visit_root(&mut self.main_thread);
        self.current.scanned_in = None;
        self.current.visit_roots(image, tracer);
        self.current.scanned_in = None;
        self.resting.iter_mut().for_each(|fiber| fiber.visit_roots(image, tracer));
    }

    pub(super) fn is_alone(&self) -> bool {
        self.resting.is_empty()
    }

    pub(super) fn is_main_running(&self) -> bool {
        self.current.number == 0
    }

    pub(super) fn is_main_finished(&self) -> bool {
        !self.is_main_running() && self.resting.iter().all(|fiber| fiber.number != 0)
    }

    /// Makes a new main fiber the running one. An earlier one is dropped, and the others stay if `keep_others`.
    pub(super) fn start_main(&mut self, keep_others: bool) {
        let earlier = std::mem::replace(&mut self.current, Fiber::new(0, Value::NIL));
        self.resting.push_front(earlier);
        self.resting.retain(|fiber| keep_others && fiber.number != 0 && !fiber.point.ip.is_null());
    }
}

impl Vm {
    pub fn main_thread(&mut self) -> Value {
        if self.fibers.main_thread.is_nil() {
            self.fibers.main_thread = self.new_thread(0, Value::NIL).into();
        }
        self.fibers.main_thread
    }

    pub fn current_thread(&mut self) -> Value {
        if self.fibers.is_main_running() { self.main_thread() } else { self.fibers.current.thread }
    }

    /// Puts the running fiber to sleep at the next safepoint, while the others run.
    pub fn request_sleep(&mut self, duration: Duration) {
        let now = Instant::now();
        self.fibers.current.wake_at = Some(now.checked_add(duration).unwrap_or(now + Duration::from_secs(1 << 32)));
        self.request_safepoint();
    }

    pub(super) fn wants_to_sleep(&self) -> bool {
        self.fibers.current.wake_at.is_some()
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
        if !self.can_afford(self.fibers.resting.len() * bytes * 4) || !fiber.stack.reserve(registers) {
            return Err(self.raise(Class::Enomem, "no memory for another fiber"));
        }
        fiber.stack.fill_frame(&self.image, 0, std::ptr::null_mut(), closure, arguments);
        fiber.point.ip = self.image.callable(id).code;
        self.fibers.resting.push_back(fiber);
        Ok(thread.into())
    }

    /// Notes where the running fiber stands.
    #[inline]
    pub(in crate::runtime) fn save_fiber(&mut self) {
        (self.fibers.current.point, self.fibers.current.depth_left) = (self.point(), self.raw.depth_left);
    }

    /// Marks the running fiber as having no frames left.
    pub(super) fn end_fiber(&mut self) {
        self.raw.ip = std::ptr::null_mut();
        self.save_fiber();
    }

    /// Gives the next fiber its turn, if there is one. The running one goes last, unless it has ended.
    #[inline]
    fn rotate(&mut self) {
        self.raw.ticks = TURN;
        let Some(next) = self.fibers.resting.pop_front() else { return };
        self.save_fiber();
        let last = std::mem::replace(&mut self.fibers.current, next);
        if !last.point.ip.is_null() {
            self.fibers.resting.push_back(last);
        }
        self.fibers.current.scanned_in = None;
        self.raw.depth_left = self.fibers.current.depth_left;
        self.go_to(self.fibers.current.point);
    }

    /// Goes on to the next fiber that is not asleep. `progressed` tells that the running one may have changed
    /// something that another waits for.
    #[inline]
    pub(super) fn switch(&mut self, progressed: bool) -> Result<()> {
        if progressed {
            self.raw.idle_fibers = 0;
        }
        self.rotate();
        while let Some(wake_at) = self.fibers.current.wake_at {
            if Instant::now() >= wake_at {
                self.fibers.current.wake_at = None;
            } else {
                self.raw.idle_fibers += 1;
                if self.is_everyone_idle() {
                    self.nap()?;
                }
                self.rotate();
            }
        }
        if !std::mem::take(&mut self.fibers.current.is_blocked) {
            self.raw.idle_fibers = 0;
        }
        Ok(())
    }

    #[inline]
    fn is_everyone_idle(&self) -> bool {
        self.raw.idle_fibers as usize > self.fibers.resting.len()
    }

    fn next_waking(&self) -> Option<Instant> {
        self.fibers.resting.iter().chain([&self.fibers.current]).filter_map(|fiber| fiber.wake_at).min()
    }

    /// Sleeps a little, at most until a fiber is due.
    fn nap(&mut self) -> Result<()> {
        let due = self.next_waking().map(|due| due.saturating_duration_since(Instant::now()));
        std::thread::sleep(due.unwrap_or_default().min(NAP));
        self.raw.idle_fibers = 0;
        self.check_signal().inspect_err(|_| self.fibers.current.wake_at = None)
    }

    /// Sleeps where no other fiber may run.
    pub(super) fn sleep_in_place(&mut self) -> Result<()> {
        while let Some(left) = self.fibers.current.wake_at.and_then(|due| due.checked_duration_since(Instant::now())) {
            std::thread::sleep(left.min(NAP));
            self.check_signal().inspect_err(|_| self.fibers.current.wake_at = None)?;
        }
        self.fibers.current.wake_at = None;
        Ok(())
    }

    /// The `wait` that the interpreter is at has found its test false. Tells whether any fiber can still go on; if
    /// none can, the oldest is made the running one.
    #[inline]
    pub(super) fn block(&mut self) -> Result<bool> {
        // SAFETY: the interpreter is at a `wait`, whose operand is the offset of its target.
        self.raw.ip = unsafe { self.raw.ip.byte_offset((*self.raw.ip).operands[0] as isize) };
        self.fibers.current.is_blocked = true;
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
        let oldest = self.fibers.resting.iter().map(|fiber| fiber.number).min().unwrap_or(u64::MAX);
        while self.fibers.current.number > oldest {
            self.rotate();
        }
        self.fibers.current.is_blocked = false;
        self.raw.idle_fibers = 0;
        Ok(false)
    }
}
