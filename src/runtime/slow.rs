//! The instructions' slow paths, named by `SLOW` in the templates.

use super::layout::*;
use super::operators::arithmetic::{self, Arithmetic, Bitwise};
use super::operators::packed::Kernel;
use super::operators::slices::{self, Operator, binary, unary};
use super::operators::{containers, convert, equality};
use super::unbranded::Driver;
use super::{Mutator, Result, Table, Value, Vector};
use crate::prelude::{CLASSES, Class};

pub use super::operators::annotations::*;
pub(super) use super::operators::containers::{index, set_index};
pub use super::operators::interpolation::join_text;
pub use super::operators::iteration::{element, element_key, has_element, has_type};
pub(super) use super::operators::slices::{set_slice, slice};

/// Operators that apply to each element of a slice.
macro_rules! elementwise {
    ($($name:ident($vm:pat_param, $src:ident) => $unary:expr;)*) => {$(
        pub fn $name<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>) -> Result<Value<'gc>> {
            unary(vm, src, |$vm, $src| $unary.map(Value::from))
        }
    )*};
    ($($name:ident($vm:pat_param, $lhs:ident, $rhs:ident) $(in $kernel:ident)? => $binary:expr;)*) => {$(
        pub fn $name<'gc>(vm: &mut Mutator<'gc>, lhs: Value<'gc>, rhs: Value<'gc>) -> Result<Value<'gc>> {
            binary(vm, lhs, rhs, [$(Kernel::$kernel,)? Kernel::None][0], |$vm, $lhs, $rhs| $binary.map(Value::from))
        }
    )*};
}

elementwise! {
    negate(vm, src) => arithmetic::negate(vm, src);
    complement(vm, src) => arithmetic::complement(vm, src);
    not(vm, src) => vm.number_operand(src, "`!`").map(|number| number.is_zero());
    to_number(vm, src) => vm.number_operand(src, "`+`");
    type_of(vm, src) => Ok(vm.type_of(src));
    to_char(vm, src) => convert::to_char(vm, src);
    to_int(vm, src) => vm.int_operand(src, "`int`");
    to_float(vm, src) => vm.number_operand(src, "`float`").map(|number| number.to_f64());
    to_long(vm, src) => convert::to_long(vm, src);
    to_vector(vm, src) => convert::to_vector(vm, src);
    to_table(vm, src) => convert::to_table(vm, src);
    copy(vm, src) => convert::copy(vm, src);
    length(vm, src) => containers::length(vm, src);
    freeze(_, src) => Ok(src).inspect(|src| src.freeze());
}

/// Those of them that are defined by a value with an `apply` method, which is also their kernel.
macro_rules! numeric {
    ($($name:ident: $kind:ident::$operator:ident;)*) => {$(
        pub fn $name<'gc>(vm: &mut Mutator<'gc>, lhs: Value<'gc>, rhs: Value<'gc>) -> Result<Value<'gc>> {
            binary(vm, lhs, rhs, Kernel::$kind($kind::$operator), |vm, lhs, rhs| $kind::$operator.apply(vm, lhs, rhs))
        }
    )*};
}

numeric! {
    add: Arithmetic::Add;
    sub: Arithmetic::Sub;
    mul: Arithmetic::Mul;
    div: Arithmetic::Div;
    rem: Arithmetic::Rem;
    and: Bitwise::And;
    or: Bitwise::Or;
    xor: Bitwise::Xor;
    shift_left: Bitwise::ShiftLeft;
    shift_right: Bitwise::ShiftRight;
    shift_right_unsigned: Bitwise::ShiftRightUnsigned;
}

elementwise! {
    less(vm, lhs, rhs) in Less => arithmetic::less(vm, lhs, rhs, false);
    less_equal(vm, lhs, rhs) in LessEqual => arithmetic::less(vm, lhs, rhs, true);
    not_less(vm, lhs, rhs) => arithmetic::less(vm, lhs, rhs, false).map(|truth| !truth);
    not_less_equal(vm, lhs, rhs) => arithmetic::less(vm, lhs, rhs, true).map(|truth| !truth);
    equal(vm, lhs, rhs) in Equal => equality::equal(vm, lhs, rhs);
    not_equal(vm, lhs, rhs) in NotEqual => equality::equal(vm, lhs, rhs).map(|truth| !truth);
    same(_, lhs, rhs) => Ok(equality::identical(lhs, rhs));
    not_same(_, lhs, rhs) => Ok(!equality::identical(lhs, rhs));
    concat(vm, lhs, rhs) => containers::concat(vm, lhs, rhs);
    contains(vm, key, table) => containers::table_operand(vm, table).map(|table| table.get(vm, key).is_some());
    format(vm, src, format) => super::format::format_value(vm, src, format);
}

macro_rules! folds {
    ($($name:ident: $kind:ident::$operator:ident, $start:expr;)*) => {$(
        pub fn $name<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>) -> Result<Value<'gc>> {
            let each = |vm: &mut Mutator<'gc>, total, item| $kind::$operator.apply(vm, total, item);
            slices::fold(vm, src, Value::int($start), Operator(Kernel::$kind($kind::$operator), &each))
        }
    )*};
}

folds! {
    fold_add: Arithmetic::Add, 0;
    fold_mul: Arithmetic::Mul, 1;
    fold_and: Bitwise::And, -1;
    fold_or: Bitwise::Or, 0;
    fold_xor: Bitwise::Xor, 0;
}

pub fn mul_add<'gc>(vm: &mut Mutator<'gc>, lhs: Value<'gc>, rhs: Value<'gc>, term: Value<'gc>) -> Result<Value<'gc>> {
    mul(vm, lhs, rhs).and_then(|product| add(vm, product, term))
}

pub fn fold_concat<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>) -> Result<Value<'gc>> {
    let empty = vm.vector_of(&[])?;
    slices::fold(vm, src, empty.into(), Operator(Kernel::None, &containers::concat))
}

pub fn is_true<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>) -> Result<bool> {
    vm.is_true(src)
}

pub fn is_false<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>) -> Result<bool> {
    vm.is_true(src).map(|truth| !truth)
}

pub fn bad_counter<'gc>(vm: &mut Mutator<'gc>, counter: Value<'gc>, _limit: Value<'gc>) -> Result<()> {
    Err(vm.bad_operand("a loop's counter", "an int", counter))
}

pub fn to_string<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>) -> Result<Value<'gc>> {
    Ok(vm.to_text(src)?.ok_or_else(|| vm.bad_operand("`rmatch`", "a string", src))?.into())
}

pub fn unassigned_variable<'gc>(vm: &mut Mutator<'gc>, _src: Value<'gc>, name: Value<'gc>) -> Result<()> {
    Err(match vm.to_text(name)?.filter(|name| !name.is_empty()) {
        Some(name) => vm.raise(Class::Accessop, format_args!("`{name}` has no value yet")),
        None => vm.no_result(),
    })
}

pub fn get_library<'gc>(vm: &mut Mutator<'gc>, variable: u32) -> Result<Value<'gc>> {
    vm.library_variable(variable)
}

pub fn set_library<'gc>(vm: &mut Mutator<'gc>, variable: u32, src: Value<'gc>) -> Result<()> {
    vm.set_library_variable(variable, src);
    Ok(())
}

#[inline]
pub fn new_vector<'gc>(vm: &mut Mutator<'gc>, items: &[Value<'gc>]) -> Result<Vector<'gc>> {
    if items.len() <= MOST_ITEMS as usize { Ok(vm.short_vector(items)) } else { vm.vector_of(items) }
}

#[inline]
fn repetitions<'gc>(vm: &mut Mutator<'gc>, count: Value<'gc>) -> Result<usize> {
    Ok(vm.int_operand(count, "a repetition")?.max(0) as usize)
}

#[inline]
pub fn repeat<'gc>(vm: &mut Mutator<'gc>, count: Value<'gc>, item: Value<'gc>) -> Result<Vector<'gc>> {
    let count = repetitions(vm, count)?;
    vm.repeated_vector(count, item)
}

pub fn append_repeated<'gc>(
    vm: &mut Mutator<'gc>,
    vector: Value<'gc>,
    count: Value<'gc>,
    item: Value<'gc>,
) -> Result<()> {
    let count = repetitions(vm, count)?;
    vm.vector_operand(vector, "a repetition")?.push_repeated(vm, count, item)
}

pub fn new_table<'gc>(vm: &mut Mutator<'gc>) -> Result<Table<'gc>> {
    Ok(vm.new_table())
}

pub fn add_entry<'gc>(vm: &mut Mutator<'gc>, table: Value<'gc>, key: Value<'gc>, item: Value<'gc>) -> Result<()> {
    let table = containers::table_operand(vm, table)?;
    let is_new = table.insert_field(vm, key, item).map_or_else(|| table.insert(vm, key, item), Ok)?;
    if is_new { Ok(()) } else { Err(vm.refuse(Class::Keyvalue, "the table already has the key", key)) }
}

pub fn next_entry<'gc>(vm: &mut Mutator<'gc>, table: Value<'gc>, cursor: Value<'gc>) -> Result<i64> {
    let from = cursor.as_int().unwrap_or(-1).saturating_add(1) as usize;
    Ok(containers::table_operand(vm, table)?.next_position(from).map_or(-1, |position| position as i64))
}

pub fn entry_key<'gc>(vm: &mut Mutator<'gc>, table: Value<'gc>, cursor: Value<'gc>) -> Result<Value<'gc>> {
    let entry = containers::table_operand(vm, table)?.entry_at(cursor.bits as usize);
    entry.map(|entry| entry.0).ok_or_else(|| vm.raise(Class::Keyvalue, "the table has changed under the loop"))
}

pub fn not_a_scope<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>) -> Result<()> {
    Err(vm.refuse(Class::Accessop, "the declarations in use here do not belong to", src))
}

pub fn not_instance<'gc>(
    vm: &mut Mutator<'gc>,
    object: Value<'gc>,
    class: Value<'gc>,
    form: Value<'gc>,
) -> Result<bool> {
    let Some(class) = class.as_closure().map(|closure| closure.function) else { return Ok(true) };
    let (wanted, count) = (form.bits / 2, i64::from(vm.image.parameter_count(class)));
    let fits = if form.bits % 2 == 1 { count >= wanted } else { count == wanted };
    Ok(!(vm.image.is_instance(object, class) && fits))
}

pub fn not_caught<'gc>(vm: &mut Mutator<'gc>, exception: Value<'gc>, class: Value<'gc>) -> Result<bool> {
    match class.as_closure().map(|closure| closure.function) {
        Some(function) => Ok(!vm.image.is_instance(exception, function)),
        None => Err(vm.bad_operand("`catch`", "a class", class)),
    }
}

pub fn throw<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>) -> Result<()> {
    Err(vm.throw(src))
}

pub fn note_origin<'gc>(vm: &mut Mutator<'gc>, exception: Value<'gc>) -> Result<()> {
    vm.note_origin(exception);
    Ok(())
}

pub fn rethrow<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>) -> Result<()> {
    Err(vm.rethrow(src))
}

pub fn raise<'gc>(vm: &mut Mutator<'gc>, class: u32, message: Value<'gc>) -> Result<()> {
    let exception = vm.new_standard_instance(CLASSES[class as usize].class, message);
    Err(vm.throw(exception.into()))
}

pub fn nested_wait(vm: &mut Mutator) -> Result<()> {
    Err(vm.raise(Class::Syncwait, "`wait` cannot be used within the statement of another `wait`"))
}

pub fn apply_extern(vm: &mut Driver, function: Value<'static>, arguments: Value<'static>) -> Result<Value<'static>> {
    vm.need_buffers_for(&[arguments])?;
    let arguments: Vec<Value> = vm.vector_operand(arguments, "an extern function")?.iter().collect();
    vm.call_extern_from_interpreter(function.bits as u32, &arguments)
}

pub fn get_extern<'gc>(vm: &mut Mutator<'gc>, variable: u32) -> Result<Value<'gc>> {
    vm.get_extern(variable)
}

pub fn set_extern<'gc>(vm: &mut Mutator<'gc>, variable: u32, src: Value<'gc>) -> Result<()> {
    vm.set_extern(variable, src)
}

pub fn load_c(vm: &mut Driver, unit: u32) -> Result<()> {
    (vm.foreign.hooks.load)(vm, unit)
}

/// A `!pure` function's table, and the key of these arguments in it. Being in a vector, they are not frozen.
fn memory<'gc>(vm: &mut Mutator<'gc>, function: u32, arguments: &[Value<'gc>]) -> Result<(Table<'gc>, Value<'gc>)> {
    let index = (function - vm.image.function_id(0)) as usize;
    if vm.memories.len() <= index {
        vm.memories.resize(index + 1, Value::NIL);
    }
    let table = vm.memories[index].as_table().unwrap_or_else(|| vm.new_table());
    vm.memories[index] = table.into();
    match arguments {
        [int] if int.tag == TAG_INT => Ok((table, *int)),
        _ => Ok((table, vm.vector_of(arguments)?.into())),
    }
}

pub fn recall<'gc>(vm: &mut Mutator<'gc>, function: u32, arguments: &[Value<'gc>]) -> Result<Value<'gc>> {
    let found = memory(vm, function, arguments).ok().and_then(|(table, key)| table.get(vm, key));
    Ok(found.unwrap_or(Value::UNASSIGNED))
}

/// A result that there is no room for is not remembered.
pub fn memorize<'gc>(vm: &mut Mutator<'gc>, result: Value<'gc>, function: u32, arguments: &[Value<'gc>]) -> Result<()> {
    let _ = memory(vm, function, arguments).and_then(|(table, key)| table.insert(vm, key, result));
    Ok(())
}
