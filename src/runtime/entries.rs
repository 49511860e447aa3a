//! The functions of `c_templates/runtime.h`, and the table through which C calls them.
//!
//! Invariant: the templates pass each one pointers to live objects of the kinds that its prototype names.

#![allow(unsafe_code)]

use std::ffi::c_void;

use super::builtin::Defined;
use super::layout::*;
use super::operators::arithmetic;
use super::site::Sites;
use super::unbranded::{Driver, Instance, Table, Value, Vector};
use super::{Padded, Result};
use crate::bytecode::Opcode;

/// A result as C sees it: a value, or the status for a throw.
pub trait IntoStatus {
    fn into_status(self) -> Value;
}

impl<T: Into<Value>> IntoStatus for Result<T> {
    #[inline]
    fn into_status(self) -> Value {
        self.map_or(Value::THROW, Into::into)
    }
}

#[inline]
pub unsafe fn values<'a>(first: *const Value, count: i64) -> &'a [Value] {
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

pub extern "C" fn allocate(vm: &mut Driver, bytes: i64) -> *mut c_void {
    vm.allocate_past_the_end(bytes as usize).cast()
}

pub unsafe extern "C" fn remember(vm: &mut Driver, instance: *mut RawInstance) {
    unsafe { Instance::from_raw(instance) }.touch(vm);
}

pub unsafe extern "C" fn remember_element(vm: &mut Driver, vector: *mut RawVector, index: i64) {
    let (vector, stored) = unsafe { (Vector::from_raw(vector), *(*vector).data.cast::<Value>().add(index as usize)) };
    vector.barrier(vm, index as usize, stored);
}

/// A vector of ints or floats that the caller fills at once; null if there is no memory.
pub extern "C" fn new_numbers(vm: &mut Driver, element: i64, length: i64) -> *mut RawVector {
    let made = match element as u16 {
        ELEMENT_INT => vm.filled_vector::<i64>(length as usize, |_| {}),
        _ => vm.filled_vector::<f64>(length as usize, |_| {}),
    };
    made.map_or(std::ptr::null_mut(), Vector::raw)
}

/// `string` is packed as bytes.
#[inline]
unsafe fn bytes_of(string: *mut RawVector) -> Padded {
    unsafe { Vector::from_raw(string).bytes().unwrap_unchecked() }
}

fn or_null(string: Option<Vector>) -> *mut RawVector {
    string.map_or(std::ptr::null_mut(), Vector::raw)
}

/// These three make only short strings. Each join gives null for what it leaves to the slow path.
pub extern "C" fn join_strings(vm: &mut Driver, left: *mut RawVector, right: *mut RawVector) -> *mut RawVector {
    or_null(vm.join_all(&[Value::from_words(TAG_VEC, left as i64), Value::from_words(TAG_VEC, right as i64)], true))
}

pub extern "C" fn join_char(vm: &mut Driver, left: *mut RawVector, code: i64) -> *mut RawVector {
    or_null(vm.join_all(&[Value::from_words(TAG_VEC, left as i64), Value::from_words(TAG_CHAR, code)], true))
}

pub extern "C" fn join_values(vm: &mut Driver, left: Value, right: Value) -> *mut RawVector {
    or_null(vm.join_all(&[left, right], true))
}

pub extern "C" fn join_long(vm: &mut Driver, left: Value, right: Value) -> *mut RawVector {
    or_null(vm.join_all(&[left, right], false))
}

pub unsafe extern "C" fn join_all(
    vm: &mut Driver,
    pieces: *const Value,
    count: i64,
    must_be_short: i64,
) -> *mut RawVector {
    or_null(vm.join_all(unsafe { values(pieces, count) }, must_be_short != 0))
}

pub unsafe extern "C" fn short_part(vm: &mut Driver, string: *mut RawVector, start: i64, count: i64) -> *mut RawVector {
    let (bytes, flags) = unsafe { (bytes_of(string), (*string).header.flags) };
    vm.short_copy(bytes.part(start as usize, count as usize), flags & FLAG_FROZEN).raw()
}

/// Null if there is no memory.
pub unsafe extern "C" fn slice_bytes(
    vm: &mut Driver,
    string: *mut RawVector,
    start: i64,
    step: i64,
    count: i64,
) -> *mut RawVector {
    let bytes = unsafe { bytes_of(string) }.part(start as usize, usize::MAX);
    if step == 1 && count < SHORT_STRING {
        return vm.short_copy(bytes.part(0, count as usize), 0).raw();
    }
    let chosen = bytes.as_slice().iter().step_by(step as usize);
    let made =
        vm.filled_vector::<u8>(count as usize, |items| items.iter_mut().zip(chosen).for_each(|(to, from)| *to = *from));
    made.map_or(std::ptr::null_mut(), Vector::raw)
}

pub unsafe extern "C" fn short_vector(vm: &mut Driver, items: *const Value, count: i64) -> *mut RawVector {
    vm.short_vector(unsafe { values(items, count) }).raw()
}

pub unsafe extern "C" fn copy_bytes(to: *mut u8, from: *const u8, count: i64) {
    unsafe { to.copy_from(from, count as usize) }
}

pub unsafe extern "C" fn compare_bytes(left: *mut RawVector, right: *mut RawVector) -> i64 {
    unsafe { bytes_of(left).compare(bytes_of(right)) as i64 }
}

pub unsafe extern "C" fn find_byte(string: *mut RawVector, code: i64) -> i64 {
    let found = u8::try_from(code).ok().and_then(|byte| unsafe { bytes_of(string) }.find(byte));
    found.map_or(-1, |index| index as i64)
}

pub unsafe extern "C" fn bytes_equal(left: *const c_void, right: *const c_void, length: i64) -> i64 {
    (unsafe { libc::memcmp(left, right, length as usize) } == 0).into()
}

#[inline(never)]
pub unsafe extern "C" fn find_int(vm: &mut Driver, table: *mut c_void, key: i64) -> *mut Value {
    unsafe { Table::from_raw(table) }.locate(vm, key.into())
}

#[inline(never)]
pub unsafe extern "C" fn find_char(vm: &mut Driver, table: *mut c_void, key: i64) -> *mut Value {
    unsafe { Table::from_raw(table) }.locate(vm, Value::from_words(TAG_CHAR, key))
}

#[inline(never)]
pub unsafe extern "C" fn find_string(vm: &mut Driver, table: *mut c_void, key: *mut RawVector) -> *mut Value {
    unsafe { Table::from_raw(table) }.locate(vm, Value::from_words(TAG_VEC, key as i64))
}

/// Kept apart, each of the three has few registers to save.
pub unsafe extern "C" fn find(vm: &mut Driver, table: *mut c_void, key: Value) -> *mut Value {
    unsafe {
        match key.tag {
            TAG_VEC => find_string(vm, table, key.bits as *mut RawVector),
            TAG_CHAR => find_char(vm, table, key.bits),
            TAG_INT => find_int(vm, table, key.bits),
            _ => Table::from_raw(table).locate_by_search(vm, key),
        }
    }
}

/// Gives zero, with nothing changed, where the slow path has something to throw.
pub unsafe extern "C" fn store_int(vm: &mut Driver, table: *mut c_void, key: i64, value: Value) -> i64 {
    unsafe { Table::from_raw(table) }.insert(vm, key.into(), value).is_ok().into()
}

pub unsafe extern "C" fn store(vm: &mut Driver, table: *mut c_void, key: Value, value: Value) -> i64 {
    #[inline(never)]
    unsafe extern "C" fn in_general(vm: &mut Driver, table: *mut c_void, key: Value, value: Value) -> i64 {
        unsafe { Table::from_raw(table) }.insert(vm, key, value).is_ok().into()
    }
    match unsafe { Table::from_raw(table) }.insert_field(vm, key, value) {
        Some(_) => 1,
        None => unsafe { in_general(vm, table, key, value) },
    }
}

pub unsafe extern "C" fn remove(vm: &mut Driver, table: *mut c_void, key: Value) -> i64 {
    unsafe { Table::from_raw(table) }.remove(vm, key).is_ok().into()
}

pub unsafe extern "C" fn find_and_hint(
    vm: &mut Driver,
    table: *mut c_void,
    key: *mut RawVector,
    hint: *mut i32,
) -> *mut Value {
    let found = unsafe { Table::from_raw(table).locate_entry(vm, Vector::from_raw(key).into()) };
    found.inspect(|found| unsafe { *hint = found.0 as i32 }).map_or(std::ptr::null_mut(), |found| found.1)
}

pub unsafe extern "C" fn visit_key(table: *mut c_void, position: i64) -> Value {
    unsafe { Table::from_raw(table) }.visit_key(position as usize)
}

pub unsafe extern "C" fn value_at(table: *mut c_void, position: i64) -> Value {
    unsafe { Table::from_raw(table) }.entry_at(position as usize).map_or(Value::UNASSIGNED, |entry| entry.1)
}

pub unsafe extern "C" fn next_position(table: *mut c_void, from: i64) -> i64 {
    unsafe { Table::from_raw(table) }.next_position(from as usize).map_or(-1, |position| position as i64)
}

pub extern "C" fn less(vm: &mut Driver, left: Value, right: Value, or_equal: i64) -> Value {
    arithmetic::less(vm, left, right, or_equal != 0).into_status()
}

pub type BuiltinEntry = unsafe extern "C" fn(&mut Driver, i64, *const Value, i64) -> Value;

/// Not in the table: each builtin has its own.
pub unsafe extern "C" fn builtin<B: Defined>(
    vm: &mut Driver,
    index: i64,
    arguments: *const Value,
    count: i64,
) -> Value {
    vm.call_builtin_for_status::<B>(index as u32, unsafe { values(arguments, count) })
}

pub unsafe extern "C" fn call_extern(vm: &mut Driver, index: i64, arguments: *const Value, count: i64) -> Value {
    vm.call_extern_from_interpreter(index as u32, unsafe { values(arguments, count) }).into_status()
}

pub unsafe extern "C" fn call_extern_pinned(vm: &mut Driver, index: i64, arguments: *const Value, count: i64) -> Value {
    (vm.foreign.hooks.call)(vm, index as u32, unsafe { values(arguments, count) }).into_status()
}

/// With the count -1, `tag` is a function's run-time id, and there is a value for each of its parameters.
pub unsafe extern "C" fn call(
    vm: &mut Driver,
    budget: i64,
    context: *mut RawInstance,
    arguments: *const Value,
    tag: u64,
    count: i64,
) -> Value {
    let Some(function) = vm.image.function(tag as u32).filter(|_| count < 0) else {
        return vm
            .call_from_native(budget, Value::from_words(tag, context as i64), unsafe { values(arguments, count) });
    };
    let callee = Value::from_words(TAG_FUN | tag << 32, context as i64);
    let parameters = unsafe { values(arguments, function.parameters.into()) };
    match parameters
        .split_last()
        .filter(|_| function.variadic)
        .and_then(|(rest, named)| Some((named, rest.as_vector()?)))
    {
        Some((named, rest)) => {
            vm.call_from_native(budget, callee, &named.iter().copied().chain(rest.iter()).collect::<Vec<_>>())
        }
        None => vm.call_from_native(budget, callee, parameters),
    }
}

pub extern "C" fn get_member(vm: &mut Driver, id: i64, pc: i64, object: Value) -> Value {
    set_member(vm, id, pc, object, Value::NIL)
}

pub extern "C" fn set_member(vm: &mut Driver, id: i64, pc: i64, object: Value, value: Value) -> Value {
    vm.access(id as u32 - vm.image.function_id(0), pc as u32, object, value).into_status()
}

pub unsafe extern "C" fn unassigned(vm: &mut Driver, instance: *mut RawInstance, slot: i64) -> Value {
    vm.unassigned_slot(unsafe { Instance::from_raw(instance) }, slot as usize);
    Value::THROW
}

pub unsafe extern "C" fn store_slot(vm: &mut Driver, instance: *mut RawInstance, slot: i64, value: Value) -> Value {
    unsafe { Instance::from_raw(instance) }.set_slot(vm, slot as usize, value).into_status()
}

pub unsafe extern "C" fn new_instance(
    vm: &mut Driver,
    block: i64,
    context: *mut RawInstance,
    given: *const Value,
    count: i64,
) -> Value {
    unsafe { vm.new_instance(block as u32, Instance::from_raw(context), values(given, count)) }.into()
}

pub unsafe extern "C" fn observe_member(vm: &mut Driver, ip: *mut Code, frame: *mut Value) -> Value {
    // SAFETY: `ip` is a member access of the function that `frame` runs.
    let ((function, pc), object, stored) = unsafe {
        let operand = |place: usize| vm.operand(frame, (*ip).operands[place]);
        let is_store = (*ip).opcode == Opcode::SetMember as u8;
        (vm.locate(frame, ip), operand(usize::from(!is_store)), operand(1))
    };
    vm.access(function, pc, object, stored).into_status()
}

pub unsafe extern "C" fn caught(vm: &mut Driver, sites: *const c_void, site: i64) {
    vm.trace_site(unsafe { &*sites.cast::<Sites>() }.get(site as usize, vm.image.function_id(0)));
}

/// The Rust half of `leave`.
pub unsafe extern "C" fn leave_with(
    vm: &mut Driver,
    sites: &Sites,
    number: i64,
    words: *const i64,
    count: i64,
) -> Value {
    super::exec::leave(vm, sites, number, unsafe { std::slice::from_raw_parts(words, count as usize) })
}

/// The table, and an entry for each slow path.
pub mod table {
    use super::IntoStatus;
    use crate::bytecode::Opcode;
    use crate::runtime::layout::*;
    use crate::runtime::unbranded::{Driver as Vm, Value};
    use crate::runtime::{entries, slow};

    include!(concat!(env!("OUT_DIR"), "/runtime_table.rs"));
}
