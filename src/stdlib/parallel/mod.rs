//! The builtins behind `src/prelude/parallel.d`.

mod job;
mod pool;
mod worker;

use std::sync::Arc;

use job::{Fault, Job};
pub use pool::Factory;
use pool::Pool;

use super::sync::channel;
use crate::bytecode::Program;
use crate::prelude::Class;
use crate::runtime::alarm::locked;
use crate::runtime::image::Callee;
use crate::runtime::transfer::{Crossing, Packing, outer_assignment};
use crate::runtime::{Closure, Mutator, Opaque, Result, Thrown, Value, Vector, Wait};

pub(super) const CROSSING: Crossing = Crossing {
    instance: channel::share,
    hideblock: |_, opaque| channel::portable(opaque).or_else(|| super::io::portable(opaque)),
};

#[derive(Default)]
struct Workers {
    factory: Option<Arc<dyn Factory>>,
    pool: Option<Arc<Pool>>,
    /// As it was when the last job started.
    program: Option<Arc<Program>>,
    owns_pool: bool,
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.pool.iter().filter(|_| self.owns_pool).for_each(|pool| pool.close());
    }
}

pub fn allow_workers(vm: &mut Mutator, factory: Arc<dyn Factory>) {
    vm.state::<Workers>().factory = Some(factory);
}

pub fn cancel_workers(vm: &mut Mutator) {
    vm.state::<Workers>().pool.iter().for_each(|pool| pool.cancel_all());
}

/// Ends the workers. If `waits`, they finish their jobs first, and an exception that nobody has asked for is thrown.
pub fn end_workers(vm: &mut Mutator, waits: bool) -> Result<()> {
    let Some(pool) = vm.state::<Workers>().pool.take() else { return Ok(()) };
    let mut result = Ok(());
    while waits && result.is_ok() && pool.is_busy(vm.wakeup()) {
        result = vm.wait_here(&Wait::default().on_worker());
    }
    // Those that wait for what can no longer come are just stopped.
    if result.is_err() && vm.image.is_instance(vm.exception(), Class::Deadlock as u32) {
        result = Ok(());
    }
    let failed = pool.unclaimed_failure().filter(|_| waits);
    pool.close();
    result.and_then(|()| if waits { vm.check_signal() } else { Ok(()) })?;
    failed.map_or(Ok(()), |job| outcome(vm, &job).map(drop))
}

fn check_function<'gc>(vm: &mut Mutator<'gc>, name: &str, function: Value<'gc>) -> Result<()> {
    let Closure { function, .. } = vm.argument(name, 1, function)?;
    let Callee::Program(id) = vm.image.callee(function) else { return Ok(()) };
    let Some((variable, line)) = outer_assignment(&vm.image.program, id) else { return Ok(()) };
    let message = format!(
        "the function of `{name}` assigns `{variable}` on line {line}, but a worker has only a copy of that \
         variable: return the value, or send it through a channel"
    );
    Err(vm.raise(Class::Immutable, message))
}

fn start<'gc>(
    vm: &mut Mutator<'gc>,
    roots: &[Value<'gc>],
    call_length: usize,
    workers: Option<usize>,
) -> Result<Opaque<'gc>> {
    let job = Job::new(vm.pack(roots, Packing::Job, CROSSING)?, call_length, workers.is_some());
    let mut state = std::mem::take(vm.state::<Workers>());
    if let (None, Some(factory)) = (&state.pool, &state.factory) {
        super::share_standard_streams(vm);
        (state.pool, state.owns_pool) = (Some(Pool::new(vm, factory.clone())), true);
    }
    state.program.take_if(|program| program.functions.len() != vm.image.program.functions.len());
    let program = state.program.get_or_insert_with(|| vm.image.program.clone().into());
    match &state.pool {
        Some(pool) => pool.submit(&job, program, workers.map_or(1, |workers| workers.min(roots.len() - call_length))),
        None => job.cancel(),
    }
    *vm.state() = state;
    let bytes = job.parcel.bytes();
    Ok(vm.new_opaque(job, bytes))
}

fn job_of<'gc>(vm: &mut Mutator<'gc>, state: Opaque<'gc>) -> Result<Arc<Job>> {
    state.get().cloned().ok_or_else(|| vm.raise(Class::Partype, "a job is made by `parallel.spawn`"))
}

fn throw(vm: &mut Mutator, fault: &Fault) -> Thrown {
    let exception = match fault {
        Fault::Exception(parcel) => vm.unpack(parcel),
        Fault::NoMemory => Err(vm.no_memory("a worker")),
        Fault::Cancelled => Ok(vm.new_standard_instance(Class::Cancelled, Value::NIL).into()),
    };
    exception.map_or(Thrown, |exception| vm.throw(exception))
}

fn outcome<'gc>(vm: &mut Mutator<'gc>, job: &Job) -> Result<Value<'gc>> {
    let mut progress = locked(&job.progress);
    progress.is_claimed = true;
    let (fault, mut results) = (progress.fault.clone(), progress.results.clone());
    drop(progress);
    if let Some((_, fault)) = fault {
        return Err(throw(vm, &fault));
    }
    if !job.is_map {
        return vm.unpack(&results[0].1);
    }
    results.sort_by_key(|batch| batch.0);
    let mut all = Vec::new();
    for (_, batch) in results {
        vm.unpack(&batch)?.as_vector().inspect(|batch| all.extend(batch.iter()));
    }
    Ok(vm.vector_of(&all)?.into())
}

crate::builtins! { Hidden;
    /// Starts a call in a worker.
    #[mutates, keeps, frugal]
    fn job_spawn(vm, function: Value, arguments: Vector) -> Opaque {
        check_function(vm, "spawn", function)?;
        let roots: Vec<_> = [function].into_iter().chain(arguments.iter()).collect();
        start(vm, &roots, roots.len(), None)
    }

    /// Starts `serve (function)` in so many workers, which share out the `elements`.
    #[mutates, keeps]
    fn job_map(vm, serve: Closure, function: Value, elements: Value, workers: Value) -> Opaque {
        check_function(vm, "map", function)?;
        let elements: Vector = vm.argument("map", 2, elements)?;
        let count = if workers.is_nil() { pool::cores() as i64 } else { vm.argument("map", 3, workers)? };
        if count < 1 {
            return Err(vm.refuse(Class::Parvalue, "`map` needs at least one worker, not", workers));
        }
        let roots: Vec<_> = [serve.into(), function].into_iter().chain(elements.iter()).collect();
        start(vm, &roots, 2, Some(count.min(1024) as usize))
    }

    /// In a worker: hands in the results for some elements, and gives the next, or nil.
    #[mutates, keeps]
    fn job_exchange(vm, results: Value) -> Option<Vector> { worker::exchange(vm, results.as_vector()) }

    /// Waits for a job to end.
    #[mutates]
    fn job_result(vm, state: Opaque) -> Value {
        let job = job_of(vm, state)?;
        let mut progress = locked(&job.progress);
        if !progress.is_done() {
            progress.waiters.push(vm.wakeup());
            return Err(vm.wait(Wait::default().on_worker()));
        }
        drop(progress);
        outcome(vm, &job)
    }

    /// Whether `job_result` would not wait.
    fn job_is_done(vm, state: Opaque) -> Value { Ok(Value::bool(locked(&job_of(vm, state)?.progress).is_done())) }

    /// Stops a job, unless it has ended.
    fn job_cancel(vm, state: Opaque) -> () { job_of(vm, state).map(|job| job.cancel()) }
}
