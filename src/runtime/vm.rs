//! What a host sees of a program: it loads and runs code, and has values only within a closure or as [`Kept`] ones.
//!
//! [`Kept`]: super::Kept

use std::any::Any;
use std::ops::DerefMut;
use std::sync::Arc;

use smallvec::SmallVec;

use super::alarm::Alarm;
use super::builtin::Builtin;
use super::heap::HeapStatistics;
use super::image::Image;
use super::unbranded::Driver;
use super::{Failure, Finish, Mutator, Place, Result, Settings, Value, Waker};
use crate::bytecode::Program;
use crate::prelude::Class;

/// Where a host puts the arguments of a call.
pub type CallArguments<'gc> = SmallVec<[Value<'gc>; 8]>;
pub type SafepointHook = Box<dyn FnMut(&mut Safepoint)>;

/// What a host can do both between runs and at a safepoint.
pub struct Access<D>(pub(super) D);

/// A program between runs.
pub type Vm = Access<Box<Driver>>;

impl<D: DerefMut<Target = Driver>> Access<D> {
    /// Lets `work` use the heap. Nothing is collected meanwhile, and no handle gets out.
    #[inline]
    pub fn enter<R>(&mut self, work: impl for<'gc> FnOnce(&mut Mutator<'gc>) -> R) -> R {
        work(&mut self.0)
    }

    /// The same, for work that only reads.
    pub fn inspect<R>(&self, work: impl for<'gc> FnOnce(&Mutator<'gc>) -> R) -> R {
        work(&self.0)
    }

    pub fn image(&self) -> &Image {
        &self.0.image
    }

    /// What has been loaded must stay as it is. What is added needs another [`Self::load`].
    pub fn program_mut(&mut self) -> &mut Program {
        self.0.image.program.get_mut()
    }

    /// Makes what was added to the program ready to run. After an error this `Vm` must not run.
    pub fn load(&mut self) -> std::result::Result<(), String> {
        self.0.load()
    }

    pub fn settings_mut(&mut self) -> &mut Settings {
        &mut self.0.settings
    }
}

impl Vm {
    /// Fill [`Self::program_mut`], then call [`Self::load`] and [`Self::run`].
    pub fn new(builtins: Vec<&'static Builtin>, settings: Settings) -> Self {
        Self(Driver::new(builtins, settings))
    }

    #[inline]
    pub fn alarm(&self) -> &Arc<Alarm> {
        &self.0.alarm
    }

    pub fn waker(&self) -> Waker {
        self.0.waker()
    }

    /// See [`Mutator::state`].
    pub fn state<T: Any + Default>(&mut self) -> &mut T {
        self.0.state()
    }

    pub fn heap_statistics(&self) -> HeapStatistics {
        self.0.heap_statistics()
    }

    /// What is called at each safepoint that was asked for.
    pub fn on_safepoint(&mut self) -> &mut Option<SafepointHook> {
        &mut self.0.on_safepoint
    }

    /// `hook` is told when the thread goes to sleep, and when it wakes.
    pub fn on_sleep(&mut self, hook: impl Fn(bool) + 'static) {
        self.0.on_sleep = Some(Box::new(hook));
    }

    /// The lowest address of the C stack, if that is one which `stacker` does not know.
    pub fn set_stack_floor(&mut self, floor: Option<usize>) {
        self.0.stack_floor = floor;
    }

    /// Has builtins count their calls and mark themselves as running.
    pub fn profile_builtins(&mut self) {
        self.0.is_profiled = true;
    }

    /// Runs the program's `main`, and then its fibers to their end. In an interactive session, the fibers that are
    /// blocked by then stay for the next run.
    pub fn run(&mut self) -> Finish {
        self.0.run()
    }

    /// Like [`Self::run`], for a call in the place of `main`. `prepare` adds the arguments and gives the callee.
    #[inline]
    pub fn run_call<E>(
        &mut self,
        prepare: impl for<'gc> FnOnce(&mut Mutator<'gc>, &mut CallArguments<'gc>) -> std::result::Result<Value<'gc>, E>,
    ) -> std::result::Result<Finish, E> {
        let mut arguments = CallArguments::new();
        let callee = prepare(&mut self.0, &mut arguments)?;
        Ok(self.0.run_call(callee, &arguments))
    }

    /// An empty run, in which garbage can be collected.
    pub fn pass_safepoint(&mut self) {
        let nothing = self.0.image.class_value(Class::Except);
        self.0.run_call(nothing, &[]);
    }

    /// Takes the result of the run that has just returned. It may be unassigned.
    #[inline]
    pub fn with_result<R>(&mut self, read: impl for<'gc> FnOnce(&mut Mutator<'gc>, Value<'gc>) -> R) -> R {
        let result = self.0.take_result();
        read(&mut self.0, result)
    }

    /// Takes that result, unless it is unassigned, through each of the `builtins` in turn.
    pub fn pipe_result(&mut self, builtins: &[&str]) -> Result<()> {
        let mut value = self.0.take_result();
        for name in builtins {
            let Some(builtin) = self.0.image.find_builtin(name).filter(|_| !value.is_unassigned()) else { break };
            value = self.0.call_builtin(builtin, &[value])?;
        }
        Ok(())
    }

    /// Whether the last run came to its end, with no exception and no `exit`.
    pub fn has_returned(&self) -> bool {
        self.0.has_returned()
    }

    /// The report for the exception that was thrown last.
    pub fn failure(&mut self) -> Failure {
        self.0.failure()
    }

    /// How the work ended that has just thrown, outside any run.
    pub fn finish_of_error(&mut self) -> Finish {
        self.0.finish_of_error()
    }

    /// Drops the fibers that an earlier run has left.
    pub fn end_other_fibers(&mut self) {
        self.0.end_other_fibers();
    }

    /// Takes away what a worker's last job has left in the program's variables.
    pub fn forget_variables(&mut self) {
        self.0.forget_variables();
    }

    /// Calls `destroy` for every instance that has not had it, as the end of a program does. Gives how the first
    /// of them that threw or exited ended.
    pub fn destroy_all(&mut self) -> Option<Finish> {
        self.0.destroy_all()
    }

    /// Lets a debugger make calls after a run has failed: they get a frame below them, which never runs.
    pub fn reopen(&mut self) -> Result<Safepoint<'_>> {
        self.0.reopen().map(|()| Access(&mut *self.0))
    }
}

/// A program that has stopped in the middle of a run, for a profiler or a debugger.
pub type Safepoint<'a> = Access<&'a mut Driver>;

impl Safepoint<'_> {
    /// The instruction that the interpreter is at.
    pub fn place(&self) -> Place {
        self.0.place()
    }

    /// The frames of the running fiber, innermost first.
    pub fn call_stack(&self) -> impl Iterator<Item = Place> {
        self.0.call_stack()
    }

    /// Makes the call that `prepare` describes, as for [`Vm::run_call`], and gives `read` its outcome.
    pub fn call<R, E>(
        &mut self,
        prepare: impl for<'gc> FnOnce(&mut Mutator<'gc>, &mut CallArguments<'gc>) -> std::result::Result<Value<'gc>, E>,
        read: impl for<'gc> FnOnce(&mut Mutator<'gc>, Result<Value<'gc>>) -> std::result::Result<R, E>,
    ) -> std::result::Result<R, E> {
        let mut arguments = CallArguments::new();
        let callee = prepare(self.0, &mut arguments)?;
        let outcome = self.0.call(callee, &arguments);
        read(self.0, outcome)
    }
}
