//! Builtins that wait.
//!
//! A builtin that cannot go on gives the error that [`Mutator::wait`] returns. Its fiber then leaves the ring, and when the
//! wait is over, or for any other reason, the builtin is called again from its start. Where the fiber cannot be left
//! (in the statement of a `wait`, under a call from C), or there is no other, the whole thread sleeps instead.

use std::any::Any;
use std::os::fd::{AsFd, AsRawFd};
use std::time::{Duration, Instant};

use smallvec::SmallVec;

use super::driver::{Base, Flow, Step, Stop};
use super::events::Wait;
use super::ring::Fiber;
use super::unwind::Resume;
use crate::bytecode::Opcode;
use crate::prelude::Class;
use crate::runtime::unbranded::Driver;
use crate::runtime::{Mutator, Result, Thrown, Value, Wakeup, signals};

/// How often fibers that have work look for those whose waits are over.
const LOOK_INTERVAL: Duration = Duration::from_micros(200);
pub(super) const DEADLOCK: &str = "no fiber is left that could end this wait";

/// A call that is to be made again.
pub(in crate::runtime) struct WaitingCall {
    pub(super) wait: Wait,
    progress: Option<Box<dyn Any>>,
    builtin: u32,
    pub(super) arguments: SmallVec<[Value<'static>; 4]>,
}

/// What the builtin that is running has from its last attempt.
#[derive(Default)]
pub(in crate::runtime) struct Attempt {
    is_repeated: bool,
    deadline: Option<Instant>,
    progress: Option<Box<dyn Any>>,
}

impl Mutator<'_> {
    /// Has the builtin that is running called again once `wait` is over. It gives this error at once.
    #[cold]
    pub fn wait(&mut self, wait: Wait) -> Thrown {
        self.control.waiting = Some(WaitingCall { wait, progress: None, builtin: 0, arguments: SmallVec::new() });
        Thrown
    }

    /// The same, keeping `progress` for [`Self::take_progress`].
    pub fn wait_with(&mut self, wait: Wait, progress: impl Any) -> Thrown {
        self.wait(wait);
        self.control.waiting.iter_mut().zip([progress]).for_each(|(call, it)| call.progress = Some(Box::new(it)));
        Thrown
    }

    pub fn take_progress<T: Any>(&mut self) -> Option<T> {
        self.control.attempt.progress.take()?.downcast().ok().map(|progress| *progress)
    }

    /// Whether the builtin that is running has waited already.
    pub fn has_waited(&self) -> bool {
        self.control.attempt.is_repeated
    }

    /// Whether the error that is on its way is that of [`Self::wait`].
    pub fn is_about_to_wait(&self) -> bool {
        self.control.waiting.is_some()
    }

    /// The end of a `timeout` that started with the builtin's first attempt, if its waits have had that deadline.
    pub fn deadline(&self, timeout: Option<Duration>) -> Option<Instant> {
        self.control.attempt.deadline.or_else(|| Instant::now().checked_add(timeout?))
    }

    /// For another thread to end the running fiber's wait with.
    pub fn wakeup(&self) -> Wakeup {
        Wakeup { alarm: self.alarm.clone(), fiber: self.raw.running().number }
    }

    /// Like [`Wakeup::wake`], but a fiber of this `Vm` is back in the ring at once.
    pub fn wake_up(&mut self, sleeper: &Wakeup) {
        if std::sync::Arc::ptr_eq(&sleeper.alarm, &self.alarm) { self.wake(sleeper.fiber) } else { sleeper.wake() }
    }

    /// Wakes the fibers that wait for a descriptor that is about to be closed.
    pub fn forget_descriptor(&mut self, descriptor: impl AsFd) {
        self.fibers.events.take_waiters(descriptor.as_fd().as_raw_fd()).for_each(|fiber| self.wake(fiber));
    }

    /// Sleeps, with no other fiber running, until `wait` may be over.
    pub fn wait_here(&mut self, wait: &Wait) -> Result<()> {
        if !wait.ends_by_itself() && wait.thread.is_none() {
            return Err(self.raise(Class::Deadlock, DEADLOCK));
        }
        self.sleep(wait, !wait.ends_by_itself())?;
        self.alarm.take_woken().into_iter().for_each(|fiber| self.wake(fiber));
        Ok(())
    }

    /// Throws for a signal, and for a deadlock among the workers, of which a stalled thread is part.
    fn sleep(&mut self, wait: &Wait, is_stalled: bool) -> Result<()> {
        let alarm = self.alarm.clone();
        let bell = alarm.bell().map_err(|error| self.raise(Class::Emfile, format_args!("cannot wait: {error}")))?;
        signals::ring_on_signal(self, bell);
        let check_signal = |vm: &mut Self| {
            if wait.ignores_interrupts {
                vm.ignore_interrupt();
            }
            vm.check_signal()
        };
        check_signal(self)?;
        if alarm.before_sleep(is_stalled) {
            self.on_sleep.iter().for_each(|hook| hook(true));
            wait.sleep(bell);
            self.on_sleep.iter().for_each(|hook| hook(false));
            alarm.silence();
            if alarm.after_sleep() {
                return Err(self.raise(Class::Deadlock, "no fiber or worker is left that could end this wait"));
            }
        }
        check_signal(self)
    }

    /// Runs `attempt` until it no longer asks to wait, for a caller that is no builtin.
    pub fn without_fibers<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        loop {
            let result = attempt(self);
            let Some(call) = self.control.waiting.take() else { return result };
            self.wait_here(&call.wait)?;
        }
    }

    /// Puts a fiber that waits back in the ring.
    pub(super) fn wake(&mut self, number: u64) {
        let Some(fiber) = self.fibers.away.remove(&number) else { return };
        if let Some(call) = fiber.pause.as_ref().and_then(|pause| pause.call.as_ref()) {
            self.fibers.events.remove(number, &call.wait);
        }
        self.add_fiber(fiber);
    }
}

impl Driver {
    /// The call of a builtin has ended with the error of [`Self::wait`]. Gives that again if its fiber is to be left.
    #[cold]
    pub(in crate::runtime) fn wait_and_repeat(
        &mut self,
        builtin: u32,
        arguments: &[Value<'static>],
    ) -> Result<Value<'static>> {
        while let Some(mut call) = self.control.waiting.take() {
            if self.control.may_leave_fiber && self.raw.in_sync == 0 && !self.fibers.is_only() {
                (call.builtin, call.arguments) = (builtin, arguments.into());
                self.control.waiting = Some(call);
                break;
            }
            self.wait_here(&call.wait)?;
            if let Ok(result) = self.repeat(builtin, arguments, call.wait.deadline, call.progress) {
                return Ok(result);
            }
        }
        Err(Thrown)
    }

    fn repeat(
        &mut self,
        builtin: u32,
        arguments: &[Value<'static>],
        deadline: Option<Instant>,
        progress: Option<Box<dyn Any>>,
    ) -> Result<Value<'static>> {
        self.control.attempt = Attempt { is_repeated: true, deadline, progress };
        let result = self.run_builtin(builtin, arguments);
        self.control.attempt = Attempt::default();
        result
    }

    /// The status for native code whose call of a builtin has given an error.
    #[cold]
    pub(in crate::runtime) fn status_of_error(&mut self) -> Value<'static> {
        if self.is_about_to_wait() { self.unwind_with(Resume::Throw) } else { Value::THROW }
    }

    /// The instruction that the interpreter is at has called a builtin that waits.
    pub(super) fn leave_fiber(&mut self, base: Base) -> Flow {
        // After a call in tail position, the frame is done with.
        if self.raw.ip.is_null() || self.opcode() == Opcode::TailCall {
            let frame = self.point().frame;
            self.raw.ip = std::ptr::null_mut();
            if let Some(caller) = self.stack().caller(frame) {
                self.raw.depth_left += 1;
                self.go_to(caller);
            }
        }
        if base == Base::Native {
            if !self.raw.ip.is_null() {
                self.spill_run();
            }
            self.unwind_with(Resume::Throw);
            return Ok(std::ops::ControlFlow::Break(Stop::Unwinding));
        }
        let (call, number) = (self.control.waiting.take(), self.raw.running().number);
        let wait = call.as_ref().map(|call| call.wait.clone()).unwrap_or_default();
        self.save_fiber();
        self.raw.running_mut().pause(call);
        self.raw.ip = Fiber::paused_ip();
        let is_over = wait.deadline.is_some_and(|deadline| deadline <= Instant::now());
        // A descriptor that cannot be watched is tried again in the fiber's next turn.
        if self.fibers.events.add(number, &wait).is_err() || is_over {
            self.fibers.events.remove(number, &wait);
            return self.switch(true);
        }
        self.put_running_fiber_away();
        self.look_for_events();
        self.start_turn()
    }

    /// Goes on with the running fiber, which was paused.
    pub(super) fn resume_fiber(&mut self) -> Result<Step> {
        let pause = self.raw.running_mut().pause.take().expect("a fiber at the stub is paused");
        self.raw.ip = pause.ip;
        if !pause.exception.is_nil() {
            return Err(self.throw(pause.exception));
        }
        let Some(WaitingCall { wait, progress, builtin, arguments }) = pause.call else { return Ok(Step::Run) };
        let result = self.repeat(builtin, &arguments, wait.deadline, progress);
        let result = result.or_else(|Thrown| self.wait_and_repeat(builtin, &arguments))?;
        if pause.ip.is_null() { Ok(self.return_step(result)) } else { self.deliver(result) }
    }

    /// Tells whether there were any.
    fn wake_ready_fibers(&mut self) -> bool {
        let (mut ready, before) = (self.alarm.take_woken(), self.fibers.away.len());
        self.fibers.events.ready(&mut ready);
        ready.into_iter().for_each(|fiber| self.wake(fiber));
        self.fibers.away.len() < before
    }

    #[inline]
    pub(super) fn look_for_events(&mut self) {
        if !self.fibers.events.is_empty() && self.fibers.events.is_time_to_look(LOOK_INTERVAL) {
            self.wake_ready_fibers();
        }
    }

    /// No fiber of the ring can go on. Sleeps until another joins it; throws for a signal or a deadlock.
    #[cold]
    pub(super) fn wait_for_any_fiber(&mut self) -> Result<()> {
        self.raw.idle_fibers = 0;
        if self.fibers.events.is_empty() {
            return Err(self.raise(Class::Deadlock, DEADLOCK));
        }
        while !self.wake_ready_fibers() {
            self.sleep(&self.fibers.events.any(), !self.fibers.events.may_come_by_themselves())?;
        }
        Ok(())
    }
}
