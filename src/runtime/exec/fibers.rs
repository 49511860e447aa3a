//! Fibers take turns in a fixed order, so a program's interleaving depends on neither time nor the JIT, as long as it
//! waits for nothing outside it.

use std::ops::ControlFlow::{Break, Continue};

use foldhash::{HashMap, HashSet};

use super::bundles::{Bundle, LEAST_IDLE_RUN};
use super::driver::{Flow, Step, Stop};
use super::events::{Events, Wait};
use super::ring::Fiber;
use super::stack::Point;
use crate::bytecode::FunctionId;
use crate::prelude::Class;
use crate::runtime::heap::Tracer;
use crate::runtime::image::Image;
use crate::runtime::layout::*;
use crate::runtime::unbranded::Driver;
use crate::runtime::{Closure, Mutator, Result, Thread, Thrown, Value};

impl Fiber {
    /// A stack that has not changed needs one visit in each marking.
    fn visit_roots(&mut self, image: &Image, tracer: &mut Tracer) {
        let epoch = tracer.marking_epoch();
        tracer.visit_root(&mut self.thread);
        self.raw.parked_at = NOT_PARKED;
        let (mut ip, mut is_calling) = (self.raw.ip, false);
        if let Some(pause) = &mut self.pause {
            (ip, is_calling) = (pause.ip, pause.call.is_some());
            tracer.visit_root(&mut pause.exception);
            pause.call.iter_mut().flat_map(|call| &mut call.arguments).for_each(|value| tracer.visit_root(value));
        }
        if std::mem::take(&mut self.raw.has_run) == 0 && epoch.is_none_or(|epoch| epoch == self.scanned_in) {
            return;
        }
        self.scanned_in = epoch.unwrap_or_default();
        if !ip.is_null() {
            self.stack.visit_run(image, tracer, Point { frame: self.stack.index_of(self.raw.frame), ip }, is_calling);
        }
        self.stack.visit_paused_runs(image, tracer);
    }

    fn shrink_stack(&mut self, image: &Image) {
        if self.stack.is_large() && !self.raw.ip.is_null() {
            let top = self.stack.index_of(self.raw.frame);
            self.stack.shrink(image, top);
            (self.raw.frame, self.raw.stack_end) = (self.stack.at(top), self.stack.end());
        }
    }

    /// Tells its thread that it has ended.
    fn retire(&self) {
        self.thread.as_thread().inspect(|thread| thread.set_state(std::ptr::null_mut()));
    }
}

pub(in crate::runtime) struct Fibers {
    /// How many places the ring has besides the running fiber's.
    pub(super) resting: usize,
    /// How many fibers of the program are in the ring, or in its bundles.
    awake: usize,
    /// By number: those that wait outside the ring.
    pub(super) away: HashMap<u64, Box<Fiber>>,
    /// Those that have gone away since the last collection, and the marking that last saw the others.
    unscanned: HashSet<u64>,
    scanned_in: u64,
    pub(super) events: Events,
    /// By number: who waits for a fiber to end.
    joiners: HashMap<u64, Vec<u64>>,
    /// How many idle fibers in a row the interpreter passes by itself.
    pub(super) idle_run: i64,
    /// The globals that change too often for their waiters to be bundled.
    pub(super) restless: HashSet<u32>,
    /// How often a fiber has been given an exception to throw.
    pub(super) interruptions: u64,
    /// Whether nothing lies below the interpreter's run that would have to be unwound first.
    may_switch: bool,
    main_thread: Value<'static>,
    has_main: bool,
    started: u64,
    /// That count as it was when a turn last ran out.
    started_before_turn: u64,
}

impl Default for Fibers {
    fn default() -> Self {
        Self {
            resting: 0,
            awake: 1,
            away: HashMap::default(),
            unscanned: HashSet::default(),
            scanned_in: 0,
            events: Events::default(),
            joiners: HashMap::default(),
            idle_run: LEAST_IDLE_RUN,
            restless: HashSet::default(),
            interruptions: 0,
            may_switch: false,
            main_thread: Value::NIL,
            has_main: true,
            started: 0,
            started_before_turn: 0,
        }
    }
}

impl Fibers {
    /// Also takes from each fiber the stack that it once needed and now does not. The running one has been saved.
    pub fn visit_roots(&mut self, vm: &mut RawVm, image: &Image, tracer: &mut Tracer) {
        tracer.visit_root(&mut self.main_thread);
        let epoch = tracer.marking_epoch().filter(|&epoch| epoch != self.scanned_in);
        let mut visit = |fiber: &mut Fiber| {
            fiber.shrink_stack(image);
            fiber.visit_roots(image, tracer);
        };
        vm.fibers_mut().for_each(|fiber| fiber.for_each_real(&mut visit));
        for number in self.unscanned.drain() {
            self.away.get_mut(&number).into_iter().for_each(|fiber| visit(fiber));
        }
        if let Some(epoch) = epoch {
            self.scanned_in = epoch;
            self.away.values_mut().for_each(|fiber| visit(fiber));
        }
        let running = &mut vm.running_mut().raw;
        running.has_run = 1;
        (vm.frame, vm.stack_end) = (running.frame, running.stack_end);
    }

    /// Whether the ring has only the running fiber.
    pub(super) fn is_alone(&self) -> bool {
        self.resting == 0
    }

    /// Whether no other fiber is left at all.
    #[inline]
    pub(super) fn is_only(&self) -> bool {
        self.resting == 0 && self.away.is_empty()
    }
}

/// What builtins can do to fibers.
impl<'gc> Mutator<'gc> {
    #[inline]
    pub(super) fn is_main_running(&self) -> bool {
        self.raw.running().number == 0
    }

    pub(super) fn for_each_fiber(&mut self, mut visit: impl FnMut(&mut Fiber, &Image)) {
        self.raw.fibers_mut().for_each(|fiber| fiber.for_each_real(&mut |fiber| visit(fiber, &self.image)));
        self.fibers.away.values_mut().for_each(|fiber| visit(fiber, &self.image));
    }

    pub(super) fn add_fiber(&mut self, fiber: Box<Fiber>) {
        self.fibers.awake += 1;
        self.add_to_ring(fiber);
    }

    pub(super) fn add_to_ring(&mut self, fiber: Box<Fiber>) {
        self.fibers.resting += 1;
        self.raw.add_fiber(fiber);
        self.set_idle_limit();
    }

    #[inline]
    pub(super) fn set_idle_limit(&mut self) {
        let Fibers { resting, idle_run, may_switch, .. } = self.fibers;
        self.raw.idle_limit = if may_switch { idle_run.min(resting as i64) } else { 0 };
    }

    pub fn main_thread(&mut self) -> Value<'gc> {
        if self.fibers.main_thread.is_nil() {
            self.fibers.main_thread = Value::from(self.new_thread(0, Value::NIL)).rebranded();
        }
        self.fibers.main_thread.rebranded()
    }

    pub fn current_thread(&mut self) -> Value<'gc> {
        if self.is_main_running() { self.main_thread() } else { self.raw.running().thread.rebranded() }
    }

    pub fn has_ended(&self, thread: Thread<'gc>) -> bool {
        if thread.number() == 0 { !self.fibers.has_main } else { thread.state().is_null() }
    }

    /// Like [`Self::wait`], for the end of `thread`.
    pub fn wait_for_end(&mut self, thread: Thread<'gc>, wait: Wait) -> Thrown {
        let (joiners, number) = (self.fibers.joiners.entry(thread.number()).or_default(), self.raw.running().number);
        if joiners.last() != Some(&number) {
            joiners.push(number);
        }
        self.wait(wait)
    }

    /// Has `thread` throw `exception` where it stands, at the start of its next turn.
    pub fn interrupt(&mut self, thread: Thread<'gc>, exception: Value<'gc>) -> Result<()> {
        if thread.number() == self.raw.running().number {
            return Err(self.throw(exception));
        }
        self.fibers.interruptions += 1;
        self.wake(thread.number());
        self.raw.idle_fibers = 0;
        match self.raw.fiber_of(thread) {
            Some(fiber) => fiber.pause(None).exception = exception.rebranded(),
            None if thread.number() == 0 => self.for_each_fiber(|fiber, _| {
                if fiber.number == 0 {
                    fiber.pause(None).exception = exception.rebranded();
                }
            }),
            None => {}
        }
        Ok(())
    }
}

impl Driver {
    /// How many values all the stacks hold, once the resting ones have given up what they do not need.
    pub(super) fn total_stack_size(&mut self) -> usize {
        let (running, mut total) = (self.raw.running().number, 0);
        self.for_each_fiber(|fiber, image| {
            if fiber.number != running {
                fiber.shrink_stack(image);
            }
            total += fiber.stack.len();
        });
        total
    }

    /// Makes a new main fiber the running one. An earlier one is dropped, and the others stay if `keep_others`.
    #[inline]
    pub(super) fn replace_main_fiber(&mut self, keep_others: bool) {
        self.fibers.has_main = true;
        if self.fibers.is_only() && self.is_main_running() {
            self.fibers.awake = 1;
            return;
        }
        let dropped: Vec<u64> =
            self.fibers.away.keys().copied().filter(|&number| number == 0 || !keep_others).collect();
        dropped.into_iter().for_each(|number| self.wake(number));
        (self.fibers.resting, self.fibers.awake) = (0, 1);
        for mut holder in self.raw.take_fibers(Fiber::new_ring()) {
            for fiber in holder.bundle.take().map_or_else(|| vec![holder], |bundle| bundle.fibers) {
                match keep_others && fiber.number != 0 && !fiber.raw.ip.is_null() {
                    true => self.add_fiber(fiber),
                    false => self.retire(&fiber),
                }
            }
        }
        self.set_idle_limit();
    }

    fn retire(&mut self, fiber: &Fiber) {
        fiber.retire();
        if !self.fibers.joiners.is_empty() {
            self.fibers.joiners.remove(&fiber.number).into_iter().flatten().for_each(|joiner| self.wake(joiner));
        }
    }

    /// Gives what was allowed before.
    #[inline]
    pub(super) fn allow_switches(&mut self, is_allowed: bool) -> bool {
        let before = std::mem::replace(&mut self.fibers.may_switch, is_allowed);
        self.set_idle_limit();
        before
    }

    /// Makes the next fiber the running one.
    fn rotate(&mut self) {
        self.save_fiber();
        self.raw.advance();
        let next = &mut self.raw.running_mut().raw;
        (next.has_run, next.watched, next.parked_at) = (1, std::ptr::null_mut(), NOT_PARKED);
        let RawFiber { ip, frame, stack_end, depth_left, .. } = *next;
        (self.raw.ip, self.raw.frame, self.raw.stack_end, self.raw.depth_left) = (ip, frame, stack_end, depth_left);
    }

    /// The next fiber becomes the running one. If there is none, an empty bundle does.
    pub(super) fn take_running_fiber(&mut self) -> Box<Fiber> {
        if self.fibers.is_alone() {
            self.add_to_ring(Fiber::holding(Bundle::default()));
        }
        self.raw.running_mut().raw.parked_at = NOT_PARKED;
        self.rotate();
        self.fibers.resting -= 1;
        self.set_idle_limit();
        self.raw.take_previous()
    }

    pub(super) fn put_running_fiber_away(&mut self) {
        let fiber = self.take_running_fiber();
        (self.fibers.awake, self.raw.idle_fibers) = (self.fibers.awake - 1, 0);
        self.fibers.unscanned.insert(fiber.number);
        self.fibers.away.insert(fiber.number, fiber);
    }

    /// The running fiber has no frames left, and there are others.
    pub(super) fn drop_running_fiber(&mut self) -> Flow {
        let fiber = self.take_running_fiber();
        (self.fibers.awake, self.raw.idle_fibers) = (self.fibers.awake - 1, 0);
        self.fibers.has_main &= fiber.number != 0;
        self.fibers.unscanned.remove(&fiber.number);
        self.retire(&fiber);
        self.start_turn()
    }

    pub(super) fn spawn(
        &mut self,
        closure: Closure<'static>,
        id: FunctionId,
        arguments: &[Value<'static>],
    ) -> Result<Value<'static>> {
        if self.raw.in_sync != 0 {
            return Err(self.raise(Class::Syncthreadcall, "a fiber cannot be started in the statement of a `wait`"));
        }
        self.fibers.started += 1;
        if self.fibers.started.is_multiple_of(1024) {
            self.fibers.idle_run = LEAST_IDLE_RUN;
        }
        let thread = self.new_thread(self.fibers.started, closure.into());
        let mut fiber = Fiber::new(thread.number(), thread.into());
        let registers = self.image.program.functions[id as usize].registers as usize;
        let bytes = size_of::<Fiber>() + registers * size_of::<Value>();
        if !self.can_afford((self.fibers.awake + self.fibers.away.len()) * bytes * 4) || !fiber.stack.reserve(registers)
        {
            return Err(self.no_memory("another fiber"));
        }
        fiber.stack.fill_frame(&self.image, 0, std::ptr::null_mut(), closure, arguments);
        (fiber.raw.frame, fiber.raw.stack_end) = (fiber.stack.at(0), fiber.stack.end());
        fiber.raw.ip = self.image.callable(id).code;
        self.add_fiber(fiber);
        thread.set_state(std::ptr::from_mut(self.raw.previous_mut()).cast());
        Ok(thread.into())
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

    /// Each round visits every fiber, so beside very many that wait, the few that work take longer turns. Those that
    /// have yet to start do not count, or a loop that starts them would never give way.
    pub(super) fn lengthen_turns(&mut self, turns_over: i64) {
        let working = turns_over - std::mem::replace(&mut self.raw.running_mut().turns_over, turns_over);
        let fresh = self.fibers.started - std::mem::replace(&mut self.fibers.started_before_turn, self.fibers.started);
        self.raw.turn = LONG_TURN.max((self.fibers.awake as i64 - 1 - fresh as i64) * 4 / working.max(1));
    }

    /// Gives the next fiber its turn. `progressed` tells that the running one may have changed something that another
    /// waits for.
    #[inline]
    pub(super) fn switch(&mut self, progressed: bool) -> Flow {
        if progressed {
            (self.raw.idle_fibers, self.raw.running_mut().raw.is_blocked) = (0, 0);
        }
        self.look_for_events();
        self.rotate();
        self.start_turn()
    }

    /// Goes on with the running fiber, or past it if it is a bundle.
    pub(super) fn start_turn(&mut self) -> Flow {
        while self.raw.running().bundle.is_some() {
            let is_blocked = self.is_bundle_blocked();
            if is_blocked {
                self.raw.idle_fibers += 1;
            } else {
                self.open_bundle();
            }
            let is_idle = if is_blocked { self.is_everyone_idle() } else { self.fibers.is_alone() };
            if is_idle && self.wait_for_any_fiber().is_err() {
                return self.interrupt_oldest_fiber();
            }
            if is_blocked {
                self.rotate();
            } else {
                self.take_running_fiber();
            }
        }
        self.raw.ticks = self.raw.turn;
        if self.raw.running().raw.is_blocked == 0 {
            self.raw.idle_fibers = 0;
        }
        if self.raw.ip == Fiber::paused_ip() { self.resume_fiber().map(Continue) } else { Ok(Continue(Step::Run)) }
    }

    #[inline]
    fn is_everyone_idle(&self) -> bool {
        self.raw.idle_fibers as usize > self.fibers.resting
    }

    /// The `wait` that the interpreter is at has found its test false.
    #[inline]
    pub(super) fn block(&mut self) -> Flow {
        // Its operands are the offset of its target and what it watches.
        let [target, watched, ..] = self.operands();
        self.raw.ip = self.raw.ip.wrapping_byte_offset(target as isize);
        self.raw.running_mut().raw.is_blocked = -1;
        self.raw.idle_fibers += 1;
        if self.is_everyone_idle() {
            if self.wait_for_any_fiber().is_err() {
                return self.interrupt_oldest_fiber();
            }
        } else if self.raw.idle_fibers > self.fibers.idle_run && self.send_to_sleep() {
            (self.raw.idle_fibers, self.raw.running_mut().raw.is_blocked) = (0, 0);
            return Ok(Continue(Step::Run));
        } else if self.raw.idle_fibers > self.fibers.idle_run
            && self.bundle_running_fiber((watched as u32).checked_sub(1))
        {
            return self.start_turn();
        }
        self.switch(false)
    }

    /// Tells whether the running fiber waits for a channel, and will now do so outside the ring: see `sync.d`.
    #[cold]
    fn send_to_sleep(&mut self) -> bool {
        let (place, program) = (self.place(), &self.image.program);
        let function = &program.functions[place.function as usize];
        if !function.in_library {
            return false;
        }
        let mut slots = program.blocks[function.context as usize].slots.iter();
        let slot = slots.position(|&name| program.names[name as usize] == "is_special");
        // Register 1 of a frame holds its context, which the test of this `wait` reads.
        let context = slot.and_then(|_| self.raw.running().stack.get(self.point().frame + 1).as_instance());
        context.zip(slot).is_some_and(|(channel, slot)| channel.set_slot(self, slot, Value::int(1)).is_ok())
    }

    /// No fiber was running when the latest exception was made, so the oldest gets it. A session whose main fiber has
    /// ended is not deadlocked, since more code may come.
    #[cold]
    fn interrupt_oldest_fiber(&mut self) -> Flow {
        let exception = self.raw.exception;
        if self.settings.interactive
            && !self.fibers.has_main
            && self.image.is_instance(exception, Class::Deadlock as u32)
        {
            self.raw.result = Value::UNASSIGNED;
            return Ok(Break(Stop::Returned));
        }
        let mut oldest = u64::MAX;
        self.for_each_fiber(|fiber, _| oldest = oldest.min(fiber.number));
        self.wake(oldest);
        while self.raw.running().number != oldest {
            self.open_bundle();
            self.rotate();
        }
        self.save_fiber();
        self.raw.running_mut().pause(None).exception = exception;
        self.raw.idle_fibers = 0;
        self.resume_fiber().map(Continue)
    }
}
