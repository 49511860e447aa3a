//! What a worker's thread does.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::job::{Fault, Job};
use super::pool::{Pool, Task};
use super::{CROSSING, Workers};
use crate::bytecode::Program;
use crate::runtime::alarm::{Order, locked};
use crate::runtime::transfer::{Packing, Parcel, Unpacker};
use crate::runtime::{CallArguments, Elements, Finish, Mutator, Result, Value, Vector, Vm};
use crate::stdlib;

/// A worker takes more elements at a time until they last this long.
const BATCH_TIME: Duration = Duration::from_micros(250);
/// A heap that has grown past this is not kept for the next job.
const MOST_KEPT_BYTES: usize = 64 << 20;

/// The job that a worker's `Vm` is at.
struct Current {
    job: Arc<Job>,
    unpacker: Unpacker,
    /// The first of the parts that it has taken, and when.
    running: Option<(usize, Instant)>,
    batch: usize,
}

pub fn serve(pool: &Arc<Pool>) {
    let mut kept: Option<(Vm, Arc<Program>)> = None;
    let retire = |(mut vm, _): (Vm, _)| pool.factory.finish(&mut vm);
    while let Some(task) = pool.next_task() {
        if !locked(&task.job.progress).left.is_empty() {
            kept.take_if(|kept| !Arc::ptr_eq(&kept.1, &task.program)).map(retire);
            let (vm, _) = kept.get_or_insert_with(|| (start(pool, &task.program), task.program.clone()));
            work(vm, &task);
            kept.take_if(|kept| kept.0.heap_statistics().peak_bytes > MOST_KEPT_BYTES).map(retire);
        }
        pool.end_task(task);
    }
    kept.map(retire);
}

fn start(pool: &Arc<Pool>, program: &Arc<Program>) -> Vm {
    let mut vm = pool.factory.start(pool.settings.clone());
    *vm.program_mut() = Program::clone(program);
    vm.load().expect("the program has been loaded before");
    *vm.state() = Workers { factory: None, pool: Some(pool.clone()), program: Some(program.clone()), owns_pool: false };
    let pool = pool.clone();
    vm.on_sleep(move |is_asleep| pool.note_sleep(is_asleep));
    vm.enter(stdlib::share_standard_streams);
    vm
}

fn work(vm: &mut Vm, Task { job, .. }: &Task) {
    // An order that came too late for the last job is not meant for this one.
    vm.alarm().take_order();
    let part = {
        let mut progress = locked(&job.progress);
        let part = if job.is_map { None } else { progress.begin(1) };
        if part.is_none() && progress.left.is_empty() {
            return;
        }
        progress.workers.push(vm.alarm().clone());
        part.map(|part| part.start)
    };
    let finish = vm.run_call(|vm, arguments| prepare_call(vm, job, arguments));
    let current = vm.state::<Option<Current>>().take();
    let part = part.or(current.as_ref().and_then(|current| Some(current.running?.0)));
    let mut status = None;
    let mut outcome = match finish {
        Ok(Finish::Returned) => vm.with_result(|vm, result| {
            let result = if result.is_unassigned() { Value::NIL } else { result };
            vm.pack(&[result], Packing::Answer, CROSSING).map_err(|_| thrown(vm))
        }),
        Ok(Finish::Failed(_)) | Err(_) => Err(vm.enter(thrown)),
        Ok(Finish::Exited(exit, _)) => {
            status = Some(exit);
            Err(Fault::Cancelled)
        }
    };
    current.into_iter().for_each(|current| vm.enter(|vm| current.unpacker.end(vm)));
    let is_destroyed = vm.destroy_all().is_none();
    if (!is_destroyed || vm.enter(stdlib::finish).is_err()) && outcome.is_ok() {
        outcome = Err(vm.enter(thrown));
    }
    vm.forget_variables();

    let mut progress = locked(&job.progress);
    progress.workers.retain(|worker| !Arc::ptr_eq(worker, vm.alarm()));
    if let Some(status) = status.filter(|_| !(progress.is_claimed && progress.fault.is_some())) {
        progress.is_claimed = true;
        vm.alarm().root().order(Order::Exit(status));
        // The job stays unfinished, so that nothing can catch its end.
        return;
    }
    match (part, outcome) {
        (Some(part), outcome) => progress.end(part, outcome),
        (None, Err(fault)) if !progress.is_done() => {
            let part = progress.left.start;
            progress.end(part, Err(fault));
        }
        (None, _) => {}
    }
}

fn prepare_call<'gc>(vm: &mut Mutator<'gc>, job: &Arc<Job>, arguments: &mut CallArguments<'gc>) -> Result<Value<'gc>> {
    let unpacker = Unpacker::new(vm, &job.parcel)?;
    let call = unpacker.take(vm, &job.parcel, 0..job.call_length);
    if job.is_map {
        *vm.state() = Some(Current { job: job.clone(), unpacker, running: None, batch: 1 });
    } else {
        unpacker.end(vm);
    }
    let call = call?;
    arguments.extend_from_slice(&call[1..]);
    Ok(call[0])
}

/// The exception that was thrown last.
fn thrown<'gc>(vm: &mut Mutator<'gc>) -> Fault {
    let pack = |vm: &mut Mutator<'gc>| -> Result<Parcel> {
        let exception = vm.exception();
        vm.note_origin(exception);
        vm.pack(&[exception], Packing::Exception, CROSSING)
    };
    vm.alarm.take_order();
    // The second is the exception that tells why the first cannot cross.
    pack(vm).or_else(|_| pack(vm)).map_or(Fault::NoMemory, Fault::Exception)
}

/// Hands in the `results` of the last elements of a `map`, and gives the next.
pub fn exchange<'gc>(vm: &mut Mutator<'gc>, results: Option<Vector<'gc>>) -> Result<Option<Vector<'gc>>> {
    let Some(mut current) = vm.state::<Option<Current>>().take() else { return Ok(None) };
    let next = current.exchange(vm, results);
    *vm.state() = Some(current);
    next
}

impl Current {
    fn exchange<'gc>(&mut self, vm: &mut Mutator<'gc>, results: Option<Vector<'gc>>) -> Result<Option<Vector<'gc>>> {
        let results = results.map(|results| vm.pack(&[results.into()], Packing::Answer, CROSSING)).transpose()?;
        // What has been printed is out before the caller goes on.
        stdlib::pass_on_output(vm);
        let mut progress = locked(&self.job.progress);
        if let Some(((part, began), results)) = self.running.take().zip(results) {
            progress.end(part, Ok(results));
            self.batch =
                if began.elapsed() < BATCH_TIME { (2 * self.batch).min(1 << 16) } else { self.batch.div_ceil(2) };
        }
        let Some(parts) = progress.begin(self.batch) else { return Ok(None) };
        drop(progress);
        self.running = Some((parts.start, Instant::now()));
        let first = self.job.call_length;
        let items = self.unpacker.take(vm, &self.job.parcel, first + parts.start..first + parts.end)?;
        vm.new_vector(Elements::Values(&items)).map(Some)
    }
}
