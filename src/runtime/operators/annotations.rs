//! The run-time checks of type annotations: see `c_templates/instructions/annotations.h`.

use super::{convert, slices};
use crate::bytecode::{CHECK_ALLOWS_NIL, CHECKS_ARGUMENT};
use crate::prelude::Class;
use crate::runtime::{Mutator, Result, Value, View};

/// Gives what `accept` makes of `src`, or of each of its elements if it is a slice.
#[inline]
fn check<'gc>(
    vm: &mut Mutator<'gc>,
    src: Value<'gc>,
    [demand, flags]: [u32; 2],
    accept: impl Fn(&mut Mutator<'gc>, Value<'gc>) -> Result<Option<Value<'gc>>>,
) -> Result<Value<'gc>> {
    slices::unary(vm, src, |vm, value| match accept(vm, value)? {
        Some(accepted) => Ok(accepted),
        None if value.is_nil() && flags & CHECK_ALLOWS_NIL != 0 => Ok(value),
        None => {
            let class = if flags & CHECKS_ARGUMENT != 0 { Class::Partype } else { Class::Optype };
            let demand = vm.image.program.names.get(demand as usize).map_or("", String::as_str);
            Err(vm.refuse(class, &format!("{demand}, not"), value))
        }
    })
}

macro_rules! checks {
    ($($name:ident($vm:pat_param, $value:ident) => $accepted:expr;)*) => {$(
        pub fn $name<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>, demand: u32, flags: u32) -> Result<Value<'gc>> {
            check(vm, src, [demand, flags], |$vm, $value| Ok($accepted))
        }
    )*};
}

checks! {
    check_int(_, value) => value.as_int().map(Value::int);
    check_float(_, value) => value.as_float().or(value.as_int().map(|int| int as f64)).map(Value::float);
    check_char(_, value) => matches!(value.view(), View::Char(_)).then_some(value);
    check_long(vm, value) => matches!(value.view(), View::Int(_) | View::Long(_)).then(|| convert::to_long(vm, value)).transpose()?;
    check_str(_, value) => value.as_vector().is_some_and(|vector| vector.is_string()).then_some(value);
    check_vec(_, value) => value.as_vector().map(|_| value);
    check_tab(_, value) => value.as_table().map(|_| value);
    check_fun(_, value) => value.as_closure().map(|_| value);
    check_hide(_, value) => matches!(value.view(), View::Hide(_)).then_some(value);
}

pub fn check_block<'gc>(
    vm: &mut Mutator<'gc>,
    src: Value<'gc>,
    block: u32,
    demand: u32,
    flags: u32,
) -> Result<Value<'gc>> {
    check(vm, src, [demand, flags], |_, value| Ok(value.as_instance().filter(|it| it.block() == block).map(|_| value)))
}

pub fn check_class<'gc>(
    vm: &mut Mutator<'gc>,
    src: Value<'gc>,
    class: u32,
    demand: u32,
    flags: u32,
) -> Result<Value<'gc>> {
    check(vm, src, [demand, flags], |vm, value| Ok(vm.image.is_instance(value, class).then_some(value)))
}

pub fn check_instance<'gc>(
    vm: &mut Mutator<'gc>,
    src: Value<'gc>,
    class: Value<'gc>,
    demand: u32,
    flags: u32,
) -> Result<Value<'gc>> {
    let class = class.as_closure().ok_or_else(|| vm.bad_operand("an annotation", "a class", class))?;
    check_class(vm, src, class.function, demand, flags)
}
