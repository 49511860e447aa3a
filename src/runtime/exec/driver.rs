//! Runs the interpreter, and does for it what is rare or needs the whole `Vm`.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::atomic::Ordering::Relaxed;

use super::ring::Fiber;
use super::stack::Point;
use super::unwind::Spill;
use super::waiting::{Attempt, DEADLOCK, WaitingCall};
use crate::bytecode::FunctionId;
use crate::prelude::Class;
use crate::runtime::layout::*;
use crate::runtime::tier::SAMPLE_PERIOD;
use crate::runtime::unbranded::{Closure, Driver, Instance, Value};
use crate::runtime::vm::Access;
use crate::runtime::{Failure, MAX_CALL_DEPTH, Mutator, Place, Result, Thrown, slow};

/// How a run ended.
#[derive(Clone)]
pub enum Finish {
    /// [`Vm::with_result`](crate::runtime::Vm::with_result) has what it gave.
    Returned,
    /// The program called `exit`, from these frames.
    Exited(i32, Vec<Place>),
    Failed(Failure),
}

/// What the interpreter does next with the `Vm`'s frame.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Run,
    /// Start it, natively if it has native code.
    Enter,
    /// Return the `Vm`'s result from it.
    Return,
}

/// What lies below a run of the interpreter on the C stack.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Base {
    /// Nothing. Only this run switches fibers.
    Top,
    /// Native frames. For a collection or a switch, this run unwinds with them into the one below.
    Native,
    /// C or Rust code, which cannot be unwound.
    Host,
}

pub(super) enum Stop {
    /// See [`Driver::take_result`]. A [`Flow`] with no value in it fits in registers.
    Returned,
    Threw,
    Unwinding,
    Exited,
}

#[derive(Default)]
pub(in crate::runtime) struct Control {
    /// The frames that the latest exception has passed, innermost first.
    pub(super) trace: Vec<Place>,
    pub(super) spill: Spill,
    /// Scratch space for a call.
    pub(super) arguments: Vec<Value>,
    pub(super) exit_status: Option<i32>,
    /// How many runs with native frames below are in progress.
    pub(super) native_runs: u32,
    /// How many calls from C are in progress that have native frames below; no collection can be made until they end.
    pub(super) pinned: u32,
    /// Whether the C code that is running was called by the interpreter, not by native code.
    pub(super) interpreter_called_c: bool,
    pub(super) is_failing: bool,
    /// The call that has just asked to wait.
    pub(super) waiting: Option<WaitingCall>,
    pub(super) attempt: Attempt,
    /// Whether a run is in progress that has no C or Rust code above it.
    pub(super) may_leave_fiber: bool,
    destroying: bool,
    has_returned: bool,
    turns_over: i64,
    main_result: Option<crate::runtime::Kept>,
}

pub(super) type Flow = Result<ControlFlow<Stop, Step>>;

impl Driver {
    pub(in crate::runtime) fn run(&mut self) -> Finish {
        let main = self.image.program.main;
        // A program can read it, and starting up may have left it set.
        crate::system::c_library::clear_errno();
        self.raw.countdown.store(SAMPLE_PERIOD, Relaxed);
        let stop = self.start_main(main).map_or(Stop::Threw, |()| self.drive(Step::Enter, Base::Top));
        self.finish_of(stop)
    }

    /// Like [`Self::run`], for a call of `callee` in the place of `main`.
    #[inline]
    pub(in crate::runtime) fn run_call(&mut self, callee: Value, arguments: &[Value]) -> Finish {
        let stop = match self.start_call(callee, arguments) {
            Ok(Continue(step)) => self.drive(step, Base::Top),
            Ok(Break(stop)) => stop,
            Err(Thrown) if self.control.exit_status.is_some() => Stop::Exited,
            Err(Thrown) => Stop::Threw,
        };
        self.finish_of(stop)
    }

    #[inline]
    fn start_call(&mut self, callee: Value, arguments: &[Value]) -> Flow {
        self.reset_main_fiber(self.settings.interactive, arguments.len())?;
        let step = self.begin_first_call(callee, arguments)?;
        // Calls that are short have no safepoint of their own.
        let left = self.raw.countdown.load(Relaxed) - 1;
        self.raw.countdown.store(left, Relaxed);
        if (left < 0 || self.raw.poll.load(Relaxed) != 0)
            && let Break(stop) = self.on_poll(Base::Top, true)?
        {
            return Ok(Break(stop));
        }
        Ok(Continue(step))
    }

    pub(in crate::runtime) fn end_other_fibers(&mut self) {
        self.replace_main_fiber(false);
        self.end_fiber();
    }

    pub(in crate::runtime) fn has_returned(&self) -> bool {
        self.control.has_returned
    }

    pub(in crate::runtime) fn finish_of_error(&mut self) -> Finish {
        self.control
            .exit_status
            .take()
            .map_or_else(|| Finish::Failed(self.failure()), |it| Finish::Exited(it, Vec::new()))
    }

    #[inline]
    fn finish_of(&mut self, stop: Stop) -> Finish {
        self.control.has_returned = matches!(stop, Stop::Returned | Stop::Unwinding);
        let finish = match stop {
            Stop::Returned if self.control.main_result.is_none() && self.is_main_running() => {
                self.save_fiber();
                return Finish::Returned;
            }
            Stop::Returned | Stop::Unwinding => {
                let kept = self.control.main_result.take();
                let result = kept.map_or(Value::UNASSIGNED, |kept| self.kept(kept));
                kept.inspect(|&kept| self.release(kept));
                self.save_fiber();
                self.raw.result = result;
                return Finish::Returned;
            }
            Stop::Exited => {
                Finish::Exited(self.control.exit_status.take().unwrap_or_default(), self.control.trace.clone())
            }
            Stop::Threw => Finish::Failed(self.failure()),
        };
        self.control.main_result.take().inspect(|&kept| self.release(kept));
        self.end_fiber();
        finish
    }

    fn start_main(&mut self, main: FunctionId) -> Result<()> {
        self.start_fiber(main, self.image.globals, self.settings.interactive)
    }

    pub(in crate::runtime) fn reopen(&mut self) -> Result<()> {
        self.start_fiber(self.image.program.main, self.image.globals, true)
    }

    /// Makes a call of `function`, which takes no argument, the main fiber.
    fn start_fiber(&mut self, function: FunctionId, context: Instance, keep_others: bool) -> Result<()> {
        self.reset_main_fiber(keep_others, self.image.program.functions[function as usize].registers as usize)?;
        let ip = self.image.callable(function).code;
        self.go_to(Point { frame: 0, ip });
        let closure = Closure { function: self.image.function_id(function), context };
        self.raw.running_mut().stack.fill_frame(&self.image, 0, std::ptr::null_mut(), closure, &[]);
        self.prepare_to_run(function)
    }

    /// Makes a main fiber with no frame, and room for so many `values`, the running one.
    #[inline]
    fn reset_main_fiber(&mut self, keep_others: bool, values: usize) -> Result<()> {
        self.replace_main_fiber(keep_others);
        self.stack().paused.clear();
        (self.raw.depth_left, self.raw.ticks, self.raw.in_sync, self.raw.idle_fibers) =
            (MAX_CALL_DEPTH, self.raw.turn, 0, 0);
        self.go_to(Point { frame: 0, ip: std::ptr::null_mut() });
        self.reserve_stack(values + 256)
    }

    pub(in crate::runtime) fn destroy_all(&mut self) -> Option<Finish> {
        let top_level = self.image.globals;
        if !self.alarm.is_worker() && self.image.block(top_level.block()).is_some_and(|block| block.destroy.is_some()) {
            self.heap.mortal.push(top_level);
        }
        if self.heap.mortal.is_empty() && self.heap.dying.is_empty() {
            return None;
        }
        // The calls need a frame below them; this one never runs, and has nothing live.
        let started = self.start_fiber(self.image.program.main, self.image.globals, false);
        // Young instances are safe there too: the collector updates them.
        let all = std::mem::take(&mut self.heap.mortal);
        self.heap.dying.extend(all);
        let result = started.and_then(|()| self.run_destroys());
        self.end_fiber();
        (result.is_err() || self.control.exit_status.is_some()).then(|| self.finish_of_error())
    }

    pub(in crate::runtime) fn is_destroying(&self) -> bool {
        self.control.destroying || !self.heap.dying.is_empty()
    }

    fn run_destroys(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.control.destroying, true) {
            return Ok(());
        }
        let mut result = Ok(());
        while result.is_ok()
            && let Some(&context) = self.heap.dying.front()
        {
            if let Some(destroy) = self.image.block(context.block()).and_then(|block| block.destroy) {
                let destroy = Closure { function: self.image.function_id(destroy), context };
                // A handler may be about to take an exception, which `destroy` must not replace.
                let waiting = self.keep(self.raw.exception);
                result = self.call_for_host(destroy.into(), &[]).map(|_| self.raw.exception = self.kept(waiting));
                self.release(waiting);
            }
            let done = self.heap.dying.pop_front().filter(|instance| instance.0.has(FLAG_OLD));
            self.heap.destroyed.extend(done);
        }
        self.control.destroying = false;
        result
    }

    #[inline(always)]
    pub(super) fn drive(&mut self, step: Step, base: Base) -> Stop {
        let outer = self.allow_switches(base == Base::Top);
        let could_leave = self.control.may_leave_fiber;
        self.control.may_leave_fiber = base == Base::Top || base == Base::Native && could_leave;
        let stop = match self.interpret(step) {
            // Most calls from native code end so, and need none of the rest.
            EVENT_FINISH if base != Base::Top => Stop::Returned,
            event => self.run_until_stop(event, base),
        };
        self.control.may_leave_fiber = could_leave;
        self.allow_switches(outer);
        stop
    }

    #[inline(never)]
    fn run_until_stop(&mut self, mut event: i64, base: Base) -> Stop {
        loop {
            let mut flow = self.handle(event, base);
            let step = loop {
                flow = match flow {
                    Ok(Continue(step)) => break step,
                    Ok(Break(stop)) => return stop,
                    Err(Thrown) if self.is_about_to_wait() => {
                        self.leave_fiber(base).and_then(|it| self.poll_if_due(it, base))
                    }
                    Err(Thrown) if self.control.exit_status.is_some() && base != Base::Native => return Stop::Exited,
                    Err(Thrown) if self.find_handler() => break Step::Run,
                    Err(Thrown) if base == Base::Top && self.is_cancelled() => self.on_finish(base),
                    Err(Thrown) => return Stop::Threw,
                };
            };
            event = self.interpret(step);
        }
    }

    /// Whether the exception that nothing has caught ends only its fiber.
    fn is_cancelled(&mut self) -> bool {
        !self.is_main_running() && self.image.is_instance(self.raw.exception, Class::Cancelled as u32)
    }

    #[inline(always)]
    fn handle(&mut self, event: i64, base: Base) -> Flow {
        let flow = match event {
            EVENT_BLOCKED => self.on_blocked(base)?,
            EVENT_FINISH => self.on_finish(base)?,
            EVENT_POLL if self.raw.ip == Fiber::paused_ip() => self.start_turn()?,
            EVENT_POLL => {
                let function = self.place().function;
                self.image.fuse_if_hot(function);
                return self.on_poll(base, true);
            }
            EVENT_SWITCH => self.on_turn_over(base)?,
            EVENT_CALL if base == Base::Native && self.raw.depth_left <= 0 => Break(self.spill_run()),
            EVENT_CALL => Continue(self.make_call()?),
            EVENT_UNWIND => Continue(self.rebuild_frames()?),
            EVENT_UNDEFINED => return Err(self.no_result()),
            _ => return Err(Thrown),
        };
        self.poll_if_due(flow, base)
    }

    #[inline(always)]
    fn poll_if_due(&mut self, flow: ControlFlow<Stop, Step>, base: Base) -> Flow {
        match flow {
            _ if self.raw.poll.load(Relaxed) == 0 => Ok(flow),
            Continue(Step::Run) => self.on_poll(base, false),
            Continue(Step::Return) => self.return_then_poll(base),
            _ => Ok(flow),
        }
    }

    /// A builtin in tail position has asked for a safepoint, which must come before the caller goes on.
    fn return_then_poll(&mut self, base: Base) -> Flow {
        let frame = self.point().frame;
        match self.stack().caller(frame) {
            Some(caller) => {
                self.raw.depth_left += 1;
                self.go_to(caller);
                self.deliver(self.raw.result)?;
                self.on_poll(base, false)
            }
            None if base == Base::Native => {
                self.unwind_with(super::unwind::Resume::Deliver(self.raw.result));
                Ok(Break(Stop::Unwinding))
            }
            None if self.control.exit_status.is_some() => Ok(Break(Stop::Exited)),
            None => Ok(Continue(Step::Return)),
        }
    }

    /// The safepoint. It is a sample if the interpreter, and not native code, has done the work since the last.
    #[inline(never)]
    fn on_poll(&mut self, base: Base, is_sample: bool) -> Flow {
        let is_requested = self.raw.poll.load(Relaxed) != 0;
        if is_requested && base == Base::Native {
            return Ok(Break(self.spill_run()));
        }
        if is_requested {
            self.raw.poll.store(0, Relaxed);
        }
        self.raw.countdown.store(SAMPLE_PERIOD, Relaxed);
        if self.control.exit_status.is_some() {
            self.control.trace = self.call_stack().collect();
            return Ok(Break(Stop::Exited));
        }
        self.tell_tier(|tier, vm| tier.on_poll(vm, is_sample))?;
        if is_requested {
            self.serve_requests()?;
        }
        self.look_for_events();
        Ok(Continue(Step::Run))
    }

    fn serve_requests(&mut self) -> Result<()> {
        if let Some(mut hook) = self.on_safepoint.take() {
            hook(&mut Access(self));
            self.on_safepoint = Some(hook);
        }
        if self.heap.collection_wanted && self.control.pinned == 0 {
            self.charge(crate::runtime::profile::COLLECTOR, Self::collect)?;
            self.run_destroys()?;
        }
        self.check_signal()
    }

    fn on_turn_over(&mut self, base: Base) -> Flow {
        self.look_for_events();
        if self.raw.in_sync != 0 || base == Base::Host || self.fibers.is_alone() {
            self.raw.ticks = self.raw.turn;
            // The turn then ends at the first `tick` after the statement of the `wait`.
            self.raw.in_sync *= if self.raw.in_sync == 1 && !self.fibers.is_alone() { OVERDUE } else { 1 };
            return Ok(Continue(Step::Run));
        }
        if base == Base::Native {
            // The `tick` runs again, and finds the turn still over, when the frames are the outer run's.
            self.raw.ip = self.raw.ip.wrapping_sub(1);
            return Ok(Break(self.spill_run()));
        }
        self.control.turns_over += 1;
        if self.control.turns_over >= SHORT_TURNS {
            self.lengthen_turns(self.control.turns_over);
        }
        self.switch(true)
    }

    #[inline(always)]
    fn on_blocked(&mut self, base: Base) -> Flow {
        if self.raw.in_sync != 0 {
            slow::nested_wait(self)?;
        }
        match base {
            Base::Native => Ok(Break(self.spill_run())),
            Base::Top => self.block(),
            Base::Host => Err(self.raise(Class::Deadlock, DEADLOCK)),
        }
    }

    #[inline]
    pub(in crate::runtime) fn take_result(&mut self) -> Value {
        std::mem::replace(&mut self.raw.result, Value::NIL)
    }

    #[inline]
    fn on_finish(&mut self, base: Base) -> Flow {
        if base == Base::Top {
            self.end_fiber();
            self.raw.in_sync = 0;
            if !self.fibers.is_only() {
                return self.finish_among_others();
            }
        }
        Ok(Break(Stop::Returned))
    }

    fn finish_among_others(&mut self) -> Flow {
        let result = self.take_result();
        if self.is_main_running() && !result.is_unassigned() {
            self.control.main_result = Some(self.keep(result));
        }
        self.drop_running_fiber()
    }
}

impl Mutator<'_> {
    /// Ends the program at the next safepoint.
    pub fn request_exit(&mut self, status: i32) {
        self.control.exit_status = Some(status);
        self.request_safepoint();
    }

    /// Forgets a request to exit, for a program that has ended already.
    pub fn cancel_exit(&mut self) {
        self.control.exit_status = None;
    }

    /// Lets no handler take the exception that is thrown next.
    pub(in crate::runtime) fn request_failure(&mut self) {
        self.control.is_failing = true;
    }
}
