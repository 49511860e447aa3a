//! What a program can learn about its functions, classes and objects.

use crate::prelude::Class;
use crate::runtime::image::Home;
use crate::runtime::{Closure, Instance, Mutator, Result, Value, View};

/// A piece of program text, by run-time id.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Code {
    Function(u32),
    /// A block that is no function's body.
    Block(u32),
}

/// Code, and the instance that it is bound to.
type Bound<'gc> = (Code, Option<Instance<'gc>>);

fn bound_of_instance<'gc>(vm: &Mutator<'gc>, instance: Instance<'gc>) -> Bound<'gc> {
    let function = vm.image.function_of_block(instance.block());
    (function.map_or(Code::Block(instance.block()), Code::Function), context_of(vm, instance))
}

fn context_of<'gc>(vm: &Mutator<'gc>, instance: Instance<'gc>) -> Option<Instance<'gc>> {
    if let Home::Space(_) = vm.image.home(instance.block()) { Some(vm.globals()) } else { instance.context() }
}

fn bound<'gc>(vm: &mut Mutator<'gc>, function: &str, place: usize, value: Value<'gc>) -> Result<Bound<'gc>> {
    match value.view() {
        View::Closure(closure) => Ok((Code::Function(closure.function), Some(closure.context))),
        View::Instance(instance) => Ok(bound_of_instance(vm, instance)),
        _ => Err(vm.bad_argument(function, place, "a function, a class or an object", value)),
    }
}

crate::builtins! { Lang;
    /// The class or function that `value` is an instance of, or nil.
    fn closure(vm, value: Value) -> Option<Closure> {
        Ok(value.as_instance().and_then(|instance| {
            Some(Closure { function: vm.image.function_of_block(instance.block())?, context: instance.context()? })
        }))
    }

    /// The instance that a function, class, object or thread is bound to, or nil.
    fn context(vm, value: Value) -> Option<Instance> {
        match value.as_thread() {
            Some(thread) => Ok(thread.fiber().map(|fiber| fiber.context)),
            None => Ok(bound(vm, "context", 1, value)?.1),
        }
    }

    /// Whether `inner` is `outer` or is declared in it; with `same_context`, in that very one.
    fn inside(vm, inner: Value, outer: Value, same_context: bool = false) -> bool {
        let (inner_instance, outer_instance) = (inner.as_instance(), outer.as_instance());
        let (inner, outer) = (bound(vm, "inside", 1, inner)?, bound(vm, "inside", 2, outer)?);
        if same_context && let Some(outer) = outer_instance {
            let mut around = std::iter::successors(inner_instance.or(inner.1), |&instance| context_of(vm, instance));
            return Ok(around.any(|instance| instance == outer));
        }
        let mut around = std::iter::successors(Some(inner), |bound| Some(bound_of_instance(vm, bound.1?)));
        Ok(around.any(|bound| bound.0 == outer.0 && (!same_context || bound.1 == outer.1)))
    }

    /// Whether `value`, or the class that it is an instance of, is `base` or uses it.
    fn isa(vm, value: Value, base: Closure) -> bool {
        if vm.image.is_instance(value, base.function) {
            return Ok(true);
        } else if value.is_nil() {
            return Err(vm.raise(Class::Partype, "argument 1 of `isa` is nil; write `x != nil && isa (x, c)`"));
        }
        Ok(matches!(bound(vm, "isa", 1, value)?.0, Code::Function(derived) if vm.image.is_subtype(derived, base.function)))
    }
}
