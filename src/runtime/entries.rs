//! The functions of `c_templates/runtime.h`.
//!
//! Invariant: the templates pass each one pointers to live objects of the kinds that its prototype names.

use std::ffi::c_void;

use super::layout::*;
use super::operators::arithmetic;
use super::{BLOCK, Instance, Padded, Result, Table, Vector, Vm};
use crate::bytecode::Opcode;

unsafe extern "C" {
    #[link_name = "dino_leave"]
    #[allow(improper_ctypes)] // C sees only the `RawVm` at the start.
    pub fn leave(vm: &mut Vm, site: *const i32, ...) -> Value;
}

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

pub extern "C" fn allocate(vm: &mut Vm, bytes: i64) -> *mut c_void {
    vm.allocate_past_the_end(bytes as usize).cast()
}

pub unsafe extern "C" fn remember(vm: &mut Vm, instance: *mut RawInstance) {
    unsafe { Instance::from_raw(instance) }.touch(vm);
}

pub unsafe extern "C" fn remember_element(vm: &mut Vm, vector: *mut RawVector, index: i64) {
    let vector = unsafe { Vector::from_raw(vector) };
    vector.barrier(vm, index as usize, vector.get(index as usize).into());
}

/// A vector of ints or floats that the caller fills at once; null if there is no memory.
pub extern "C" fn new_numbers(vm: &mut Vm, element: i64, length: i64) -> *mut RawVector {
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

/// Null if there is no memory.
#[inline]
unsafe fn join(vm: &mut Vm, left: *mut RawVector, right: Padded) -> *mut RawVector {
    let (string, bytes) = unsafe { (Vector::from_raw(left), bytes_of(left)) };
    if string.len() + right.as_slice().len() >= SHORT_STRING as usize {
        return string.joined_to_bytes(vm, right.as_slice()).map_or(std::ptr::null_mut(), Vector::raw);
    }
    vm.join_short(bytes, right, FLAG_JOINED).raw()
}

pub unsafe extern "C" fn join_bytes(vm: &mut Vm, left: *mut RawVector, right: *mut RawVector) -> *mut RawVector {
    unsafe { join(vm, left, bytes_of(right)) }
}

pub unsafe extern "C" fn join_char(vm: &mut Vm, left: *mut RawVector, code: i64) -> *mut RawVector {
    unsafe { join(vm, left, Padded::within(&[code as u8; 1 + BLOCK], 1)) }
}

pub unsafe extern "C" fn join_int(vm: &mut Vm, left: *mut RawVector, number: i64) -> *mut RawVector {
    let (mut formatter, mut buffer) = (itoa::Buffer::new(), [0; 20 + BLOCK]);
    let digits = formatter.format(number).as_bytes();
    buffer[..digits.len()].copy_from_slice(digits);
    unsafe { join(vm, left, Padded::within(&buffer, digits.len())) }
}

pub unsafe extern "C" fn short_part(vm: &mut Vm, string: *mut RawVector, start: i64, count: i64) -> *mut RawVector {
    let (bytes, flags) = unsafe { (bytes_of(string), (*string).header.flags) };
    vm.join_short(bytes.part(start as usize, count as usize), bytes.part(0, 0), flags & FLAG_FROZEN).raw()
}

pub unsafe extern "C" fn copy_bytes(to: *mut u8, from: *const u8, count: i64) {
    unsafe { to.copy_from(from, count as usize) }
}

pub unsafe extern "C" fn compare_bytes(left: *mut RawVector, right: *mut RawVector) -> i64 {
    unsafe { bytes_of(left).compare(bytes_of(right)) as i64 }
}

pub unsafe extern "C" fn bytes_equal(left: *const c_void, right: *const c_void, length: i64) -> i64 {
    (unsafe { libc::memcmp(left, right, length as usize) } == 0).into()
}

pub unsafe extern "C" fn find_int(vm: &mut Vm, table: *mut c_void, key: i64) -> *mut Value {
    unsafe { Table::from_raw(table) }.locate_int(vm, key).unwrap_or_default()
}

pub unsafe extern "C" fn find(vm: &mut Vm, table: *mut c_void, key: Value) -> *mut Value {
    unsafe { Table::from_raw(table) }.locate(vm, key).unwrap_or_default()
}

/// Gives zero, with nothing changed, where the slow path has something to throw.
pub unsafe extern "C" fn store_int(vm: &mut Vm, table: *mut c_void, key: i64, value: Value) -> i64 {
    unsafe { Table::from_raw(table) }.insert(vm, key.into(), value).is_ok().into()
}

pub unsafe extern "C" fn store(vm: &mut Vm, table: *mut c_void, key: Value, value: Value) -> i64 {
    unsafe { Table::from_raw(table) }.insert(vm, key, value).is_ok().into()
}

pub unsafe extern "C" fn remove(vm: &mut Vm, table: *mut c_void, key: Value) -> i64 {
    unsafe { Table::from_raw(table) }.remove(vm, key).is_ok().into()
}

pub unsafe extern "C" fn table_length(table: *mut c_void) -> i64 {
    unsafe { Table::from_raw(table) }.len() as i64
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

pub extern "C" fn less(vm: &mut Vm, left: Value, right: Value, or_equal: i64) -> Value {
    arithmetic::less(vm, left, right, or_equal != 0).into_status()
}

pub unsafe extern "C" fn call_builtin(vm: &mut Vm, builtin: i64, arguments: *const Value, count: i64) -> Value {
    vm.call_builtin(builtin as u32, unsafe { values(arguments, count) }).unwrap_or_else(|_| vm.status_of_error())
}

pub unsafe extern "C" fn call_extern(vm: &mut Vm, index: i64, arguments: *const Value, count: i64) -> Value {
    vm.call_extern_from_interpreter(index as u32, unsafe { values(arguments, count) }).into_status()
}

pub unsafe extern "C" fn call_extern_pinned(vm: &mut Vm, index: i64, arguments: *const Value, count: i64) -> Value {
    (vm.foreign.hooks.call)(vm, index as u32, unsafe { values(arguments, count) }).into_status()
}

pub unsafe extern "C" fn call(vm: &mut Vm, budget: i64, callee: Value, arguments: *const Value, count: i64) -> Value {
    vm.call_from_native(budget, callee, unsafe { values(arguments, count) })
}

pub extern "C" fn get_member(vm: &mut Vm, function: i64, pc: i64, object: Value) -> Value {
    vm.access(function as u32, pc as u32, object, Value::NIL).into_status()
}

pub extern "C" fn set_member(vm: &mut Vm, function: i64, pc: i64, object: Value, value: Value) -> Value {
    vm.access(function as u32, pc as u32, object, value).into_status()
}

pub unsafe extern "C" fn unassigned(vm: &mut Vm, instance: *mut RawInstance, slot: i64) -> Value {
    vm.unassigned_slot(unsafe { Instance::from_raw(instance) }, slot as usize);
    Value::THROW
}

pub unsafe extern "C" fn store_slot(vm: &mut Vm, instance: *mut RawInstance, slot: i64, value: Value) -> Value {
    unsafe { Instance::from_raw(instance) }.set_slot(vm, slot as usize, value).into_status()
}

pub unsafe extern "C" fn new_instance(
    vm: &mut Vm,
    block: i64,
    context: *mut RawInstance,
    given: *const Value,
    count: i64,
) -> Value {
    unsafe { vm.new_instance(block as u32, Instance::from_raw(context), values(given, count)) }.into()
}

pub unsafe extern "C" fn observe_member(vm: &mut Vm, ip: *mut Code, frame: *mut Value) -> Value {
    // SAFETY: `ip` is a member access of the function that `frame` runs.
    let ((function, pc), object, stored) = unsafe {
        let operand = |place: usize| vm.operand(frame, (*ip).operands[place]);
        let is_store = (*ip).opcode == Opcode::SetMember as u8;
        (vm.locate(frame, ip), operand(usize::from(!is_store)), operand(1))
    };
    vm.access(function, pc, object, stored).into_status()
}

pub unsafe extern "C" fn caught(vm: &mut Vm, site: *const i32) {
    unsafe { vm.trace_site(site) }
}
