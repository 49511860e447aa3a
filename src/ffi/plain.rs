//! The `dino_` functions of `d_api.h`.
//!
//! Invariant of each: its pointers are null or as the header describes them.

#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int, c_uint};

use super::call::{Call, attempt, checked, enter};
use crate::bytecode::{FunctionKind, TOP_LEVEL};
use crate::prelude::{CLASSES, Class};
use crate::runtime::foreign::Vm;
use crate::runtime::layout::*;
use crate::runtime::operators::containers;
use crate::runtime::unbranded::{Text, Value};
use crate::runtime::{Kept, Result, Thrown, View};

const NIL: Value = Value::NIL;

unsafe fn text<'a>(utf8: *const c_char) -> Cow<'a, str> {
    if utf8.is_null() { "".into() } else { unsafe { CStr::from_ptr(utf8) }.to_string_lossy() }
}

unsafe fn values<'a>(call: &mut Call, vm: &mut Vm, first: *const Value, count: usize) -> Result<&'a [Value]> {
    let values = if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count) } };
    values.iter().try_for_each(|&value| take(call, vm, value).map(drop))?;
    Ok(values)
}

/// A value from C code, with what that code has written to it in the old way.
pub fn take(call: &mut Call, vm: &mut Vm, value: Value) -> Result<Value> {
    let value = checked(vm, value)?;
    if let Some(loans) = &mut call.loans {
        loans.settle(vm, value);
    }
    Ok(value)
}

pub fn refuse(vm: &mut Vm, wanted: &str, found: Value) -> Thrown {
    vm.refuse(Class::Partype, &format!("the C code needs {wanted}, not"), found)
}

/// `value` as the type with `tag`, where C code may have that without asking. Otherwise, what was wanted.
pub fn converted(value: Value, tag: u64) -> std::result::Result<Value, &'static str> {
    match (tag, value.view()) {
        _ if value.plain().kind() == tag => Ok(value.plain()),
        (TAG_INT, View::Char(code)) => Ok(Value::int(code.into())),
        (TAG_INT, View::Long(long)) => long.get().to_i64().map(Value::int).ok_or("a number that fits in an int"),
        (TAG_FLOAT, View::Int(int)) => Ok(Value::float(int as f64)),
        (TAG_FLOAT, View::Long(long)) => Ok(Value::float(long.to_f64())),
        (TAG_HIDE, View::Nil) => Ok(Value::hide(std::ptr::null_mut())),
        (TAG_INT, _) => Err("an int"),
        (TAG_FLOAT, _) => Err("a number"),
        (TAG_CHAR, _) => Err("a char"),
        (TAG_HIDE, _) => Err("a hide value or nil"),
        (TAG_LONG, _) => Err("a long"),
        (TAG_HIDEBLOCK, _) => Err("a hideblock"),
        _ => Err("another type"),
    }
}

/// Appends a string in UTF-8 and a NUL, and tells whether `value` is one.
pub fn append_c_string(vm: &mut Vm, value: Value, out: &mut Vec<u8>) -> bool {
    let Some(text) = value.as_vector().and_then(|vector| vector.as_text(vm)) else { return false };
    out.extend_from_slice(text.utf8().as_bytes());
    out.push(0);
    true
}

/// Throws `invencoding`, with `advice` for data that is no text.
pub fn string_of_utf8(vm: &mut Vm, bytes: &[u8], advice: &str) -> Result<Text> {
    let error = match str::from_utf8(bytes) {
        Ok(text) => return vm.new_string(text),
        Err(error) => error,
    };
    let (offset, byte) = (error.valid_up_to(), bytes[error.valid_up_to()]);
    let message = format!(
        "C gave a string that is not UTF-8: it has the byte {byte:#04x} at offset {offset}; for binary data, {advice}"
    );
    Err(vm.raise(Class::Invencoding, message))
}

/// A class that the program declares at the top level of a file. `name` may start with that file's stem and a dot;
/// otherwise the file that declares the running extern comes first.
fn own_class(vm: &Vm, name: &str) -> Option<u32> {
    let (program, (module, name)) =
        (&vm.image.program, name.rsplit_once('.').map_or((None, name), |(module, name)| (Some(module), name)));
    let near = vm
        .running_extern()
        .and_then(|index| program.externs.get(index as usize))
        .map(|external| external.position.file);
    let stem = |file: u16| std::path::Path::new(&program.files[usize::from(file)].name).file_stem();
    let bodies = program.blocks.iter().filter(|block| block.parent == Some(TOP_LEVEL) && !block.is_singleton);
    let classes = bodies.filter_map(|block| block.function).map(|id| (id, &program.functions[id as usize])).filter(
        |(_, class)| {
            class.kind == FunctionKind::Class
                && class.name == name
                && module.is_none_or(|module| stem(class.position.file).is_some_and(|stem| stem == module))
        },
    );
    classes.max_by_key(|(_, class)| Some(class.position.file) == near).map(|(id, _)| vm.image.function_id(id))
}

pub extern "C" fn failed() -> c_int {
    enter(1, |call, _| Ok(call.failed.into()))
}

pub unsafe extern "C" fn raise(name: *const c_char, message: *const c_char) -> Value {
    let (name, message) = unsafe { (text(name), text(message)) };
    attempt(NIL, |call, vm| {
        let (space, bare) = name.split_once('.').map_or((None, &*name), |(space, bare)| (Some(space), bare));
        let found = CLASSES.iter().find(|info| info.name == bare && space.is_none_or(|s| s == info.space.name()));
        if let Some(info) = found.filter(|info| info.class != Class::File) {
            return Err(vm.raise(info.class, message));
        }
        let absent = format_args!("{message} (there is no exception class `{name}`)");
        call.unmade =
            Some((own_class(vm, &name).ok_or_else(|| vm.raise(Class::Invextern, absent))?, message.to_string()));
        Err(Thrown)
    })
}

pub extern "C" fn throw_value(exception: Value) -> Value {
    attempt(NIL, |call, vm| take(call, vm, exception).and_then(|exception| Err(vm.throw(exception))))
}

pub extern "C" fn catch_value() -> Value {
    enter(NIL, |call, vm| {
        call.make_exception(vm);
        Ok(if std::mem::take(&mut call.failed) { vm.exception() } else { NIL })
    })
}

pub extern "C" fn convert(value: Value, tag: c_uint) -> Value {
    attempt(NIL, |_, vm| converted(checked(vm, value)?, tag.into()).map_err(|wanted| refuse(vm, wanted, value)))
}

pub unsafe extern "C" fn new_string(utf8: *const u8, size: usize) -> Value {
    if utf8.is_null() {
        return NIL;
    }
    let bytes = unsafe { std::slice::from_raw_parts(utf8, size) };
    attempt(NIL, |_, vm| string_of_utf8(vm, bytes, "use `dino_bytes`").map(Value::from))
}

pub unsafe extern "C" fn to_string(value: Value, size: *mut usize) -> *const c_char {
    let (start, length) = attempt((c"".as_ptr(), 0), |call, vm| {
        let mut bytes = Vec::new();
        let text = match take(call, vm, value)?.view() {
            View::Long(_) => vm.to_vector(value)?.into(),
            _ => value,
        };
        if !append_c_string(vm, text, &mut bytes) {
            return Err(refuse(vm, "a string", value));
        }
        let lent = (bytes.as_ptr().cast(), bytes.len() - 1);
        call.strings.push(bytes);
        Ok(lent)
    });
    if let Some(size) = unsafe { size.as_mut() } {
        *size = length;
    }
    start
}

pub unsafe extern "C" fn new_long(digits: *const c_char) -> Value {
    let digits = unsafe { text(digits) };
    attempt(NIL, |_, vm| match digits.parse() {
        Ok(long) => Ok(vm.new_long(&long).into()),
        Err(_) => Err(vm.raise(Class::Parvalue, format_args!("{digits:?} is not a long"))),
    })
}

pub unsafe extern "C" fn new_vector(items: *const Value, count: usize) -> Value {
    attempt(NIL, |call, vm| {
        if items.is_null() {
            return vm.repeated_vector(count, NIL).map(Value::from);
        }
        let items = unsafe { values(call, vm, items, count) }?;
        vm.vector_of(items).map(Value::from)
    })
}

pub extern "C" fn length(container: Value) -> usize {
    attempt(0, |call, vm| {
        super::legacy::size(take(call, vm, container)?)
            .ok_or_else(|| refuse(vm, "a vector, a table or a hideblock", container))
    })
}

pub extern "C" fn get(container: Value, key: Value) -> Value {
    attempt(NIL, |call, vm| {
        let (container, key) = (take(call, vm, container)?, take(call, vm, key)?);
        containers::index(vm, container, key).map(Value::plain)
    })
}

pub extern "C" fn set(container: Value, key: Value, item: Value) {
    attempt((), |call, vm| {
        let (container, key, item) = (take(call, vm, container)?, take(call, vm, key)?, checked(vm, item)?);
        vm.set_index(container, key, item)
    })
}

pub extern "C" fn push(vector: Value, item: Value) {
    attempt((), |call, vm| {
        let (found, item) = (take(call, vm, vector)?.as_vector(), checked(vm, item)?);
        let found = found.ok_or_else(|| refuse(vm, "a vector", vector))?;
        vm.push(found, item)
    })
}

fn table(call: &mut Call, vm: &mut Vm, value: Value) -> Result<crate::runtime::unbranded::Table> {
    take(call, vm, value)?.as_table().ok_or_else(|| refuse(vm, "a table", value))
}

pub extern "C" fn has(container: Value, key: Value) -> c_int {
    attempt(0, |call, vm| {
        let (table, key) = (table(call, vm, container)?, take(call, vm, key)?);
        Ok(table.get(vm, key).is_some().into())
    })
}

pub extern "C" fn remove(container: Value, key: Value) -> c_int {
    attempt(0, |call, vm| {
        let (table, key) = (table(call, vm, container)?, take(call, vm, key)?);
        Ok(table.remove(vm, key)?.is_some().into())
    })
}

pub extern "C" fn keys(container: Value) -> Value {
    attempt(NIL, |call, vm| {
        let keys: Vec<_> = table(call, vm, container)?.iter().map(|(key, _)| key).collect();
        vm.vector_of(&keys).map(Value::from)
    })
}

pub unsafe extern "C" fn field(object: Value, name: *const c_char) -> Value {
    let name = unsafe { text(name) };
    attempt(NIL, |_, vm| checked(vm, object).and_then(|object| vm.member(object, &name)).map(Value::plain))
}

pub unsafe extern "C" fn set_field(object: Value, name: *const c_char, item: Value) {
    let name = unsafe { text(name) };
    attempt((), |_, vm| {
        let (object, item) = (checked(vm, object)?, checked(vm, item)?);
        vm.set_member(object, &name, item)
    })
}

fn or_nil(value: Value) -> Value {
    if value.is_unassigned() { NIL } else { value.plain() }
}

pub extern "C" fn keep(value: Value) -> usize {
    enter(0, |_, vm| checked(vm, value).map(|value| vm.keep(or_nil(value)).0 + 1))
}

pub extern "C" fn kept(reference: usize) -> Value {
    enter(NIL, |_, vm| Ok(or_nil(vm.kept(Kept(reference.wrapping_sub(1))))))
}

pub extern "C" fn release(reference: usize) {
    enter((), |_, vm| {
        vm.release(Kept(reference.wrapping_sub(1)));
        Ok(())
    })
}

pub unsafe extern "C" fn call(function: Value, count: c_int, arguments: *const Value) -> Value {
    attempt(NIL, |call, vm| {
        let function = checked(vm, function)?;
        let arguments = unsafe { values(call, vm, arguments, count.max(0) as usize) }?;
        call.call_back(vm, function, arguments).map(or_nil)
    })
}
