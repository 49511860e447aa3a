//! The space `sync`. `src/prelude/sync.d` has the rest.

pub mod channel;

use std::time::{Duration, Instant};

use crate::prelude::Class;
use crate::runtime::{Mutator, Result, Thread, Value, Wait};

/// When a wait of `timeout` seconds, or nil for no limit, ends.
pub(super) fn deadline<'gc>(vm: &mut Mutator<'gc>, timeout: Value<'gc>) -> Result<Option<Instant>> {
    if timeout.is_nil() {
        return Ok(None);
    }
    let Some(seconds) = vm.to_number(timeout)?.map(|number| number.to_f64()) else {
        return Err(vm.refuse(Class::Partype, "a timeout is a number of seconds or nil, not", timeout));
    };
    if seconds.is_nan() || seconds < 0.0 {
        return Err(vm.refuse(Class::Parvalue, "a timeout cannot be", timeout));
    }
    Ok(vm.deadline(Some(Duration::from_secs_f64(seconds.min(1e9)))))
}

pub(super) fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| deadline <= Instant::now())
}

fn thread_of<'gc>(vm: &mut Mutator<'gc>, function: &str, value: Value<'gc>) -> Result<Thread<'gc>> {
    value.as_thread().ok_or_else(|| vm.bad_argument(function, 1, "what the call of a fiber gives", value))
}

crate::builtins! { Sync;
    /// Waits for a fiber to end, for at most `timeout` seconds, and tells whether it has.
    #[addition, mutates]
    fn join(vm, thread: Value, timeout: Option<Value>) -> Value {
        let (thread, deadline) = (thread_of(vm, "join", thread)?, deadline(vm, timeout.into())?);
        if vm.has_ended(thread) || has_passed(deadline) {
            return Ok(Value::bool(vm.has_ended(thread)));
        }
        Err(vm.wait_for_end(thread, Wait::default().until(deadline)))
    }

    /// Has a fiber throw `cancelled` where it stands, which ends it quietly after its `finally` blocks.
    #[addition, suspends]
    fn cancel(vm, thread: Value) -> () {
        let thread = thread_of(vm, "cancel", thread)?;
        if vm.has_ended(thread) {
            return Ok(());
        }
        let exception = vm.new_standard_instance(Class::Cancelled, Value::NIL);
        vm.interrupt(thread, exception.into())
    }
}
