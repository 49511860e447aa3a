//! What the probes of `--debug` call.

use crate::runtime::{Mutator, Result, Value};

/// From this depth on, a program under the debugger makes its tail calls.
const DEEP: usize = 10_000;

pub trait Observer {
    /// The program is at a probe, inside the instance `scope`. After a call, `result` is what that gave, if anything.
    fn notice<'gc>(
        &self,
        vm: &mut Mutator<'gc>,
        probe: usize,
        scope: Value<'gc>,
        result: Option<Value<'gc>>,
    ) -> Result<()>;
}

#[derive(Default)]
pub struct Attached(pub Option<std::rc::Rc<dyn Observer>>);

crate::builtins! { Hidden;
    /// Tells the debugger where the program is.
    #[keeps, suspends]
    fn note_place(vm, probe: i64, scope: Value, result: Option<Value>) -> () {
        let observer = vm.state::<Attached>().0.clone();
        observer.map_or(Ok(()), |it| it.notice(vm, probe as usize, scope, result.filter(|it| !it.is_unassigned())))
    }

    /// Whether a tail call must replace its frame.
    fn is_stack_deep(vm) -> i64 {
        Ok(i64::from(vm.call_depth() >= DEEP))
    }
}
