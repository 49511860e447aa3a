//! Typed externs: a generated C wrapper calls an ordinary C function, so that its prototype does the conversions.
//!
//! A wrapper is a [`DirectExtern`](crate::runtime::foreign::DirectExtern). It handles scalars and short ASCII strings
//! by itself, and asks the functions here for the rest.

use std::ffi::{CStr, c_char, c_int, c_long};
use std::mem::offset_of;

use super::plain::{append_c_string, converted};
use crate::bytecode::TypeName;
use crate::prelude::Class;
use crate::runtime::layout::*;
use crate::runtime::{Result, Vm};

const THROWN: Value = Value { tag: TAG_THROW, bits: 0 };

/// Goes before the wrappers.
pub fn prologue() -> String {
    let (element, length, data) =
        (offset_of!(RawVector, header.low), offset_of!(RawVector, length), offset_of!(RawVector, data));
    let layout = format!("DINO_AT_KIND = {element}, DINO_AT_LENGTH = {length}, DINO_AT_DATA = {data}");
    format!("#line 1 \"typed.h\"\nenum {{ {layout}, DINO_BYTES = {ELEMENT_BYTE} }};\n{}", include_str!("typed.h"))
}

pub fn wrapper_name(index: u32) -> String {
    format!("dino_typed_{index}")
}

pub fn pointer_name(index: u32) -> String {
    format!("dino_typed_{index}_target")
}

/// One line of C, so that every error in it points at the declaration. `name` is an identifier. An `indirect` wrapper
/// calls through a pointer that the loader sets.
pub fn wrapper(index: u32, name: &str, parameters: &[TypeName], result: TypeName, indirect: bool) -> String {
    let wrapper = wrapper_name(index);
    let mut is_ready = format!("dino_count == {}", parameters.len());
    let (mut arguments, mut buffers, mut ready) = (Vec::new(), String::new(), String::new());
    for (place, &parameter) in parameters.iter().enumerate() {
        let (mode, payload) = (format!("dino_args[{place}].dino_mode"), format!("dino_args[{place}].dino_as"));
        let (test, argument) = match parameter {
            TypeName::Float => (
                format!("({mode} == DINO_FLOAT || {mode} == DINO_INT)"),
                format!("({mode} == DINO_FLOAT ? {payload}.f : (double){payload}.i)"),
            ),
            TypeName::Char => (format!("{mode} == DINO_CHAR"), format!("(int){payload}.i")),
            TypeName::Hide => (
                format!("({mode} == DINO_HIDE || {mode} == DINO_NIL)"),
                format!("({mode} == DINO_HIDE ? {payload}.p : (void *)0)"),
            ),
            TypeName::Vector => {
                (format!("dino_copy_ascii(dino_text{place}, dino_args + {place})"), format!("{payload}.p"))
            }
            _ => (format!("({mode} == DINO_INT || {mode} == DINO_CHAR)"), format!("{payload}.i")),
        };
        if parameter == TypeName::Vector {
            buffers += &format!("char dino_text{place}[DINO_TEXT_ROOM]; ");
            ready += &format!("dino_hide(dino_text{place}), ");
        } else {
            ready += &format!("dino_args[{place}], ");
        }
        is_ready += &format!(" && {test}");
        arguments.push(argument);
    }
    let callee = if indirect { pointer_name(index) } else { name.to_owned() };
    let pointer = if indirect { format!("__typeof__({name}) *{callee}; ") } else { String::new() };
    let call = format!("{callee}({})", arguments.join(", "));
    let body = match result {
        TypeName::Nil => format!("{call}; return dino_nil();"),
        TypeName::Float => format!("return dino_float({call});"),
        TypeName::Char => format!(
            "long dino_code = {call}; \
             return dino_api_1->typed_char(dino_vm, sizeof({call}) == 1 ? dino_code & 0xff : dino_code);"
        ),
        TypeName::Hide => format!("const void *dino_p = {call}; return dino_p ? dino_hide(dino_p) : dino_nil();"),
        TypeName::Vector => format!("return dino_api_1->typed_string(dino_vm, {call});"),
        _ => format!("return dino_int({call});"),
    };
    let types: String = parameters.iter().map(|&parameter| format!("\\{:o}", parameter as u8)).collect();
    let signature = "(void *dino_vm, const val_t *dino_args, long dino_count)";
    format!(
        "{pointer}__attribute__((always_inline)) static inline val_t {wrapper}_call(void *dino_vm, const val_t *dino_args) \
         {{ (void)dino_vm; (void)dino_args; {body} }} \
         __attribute__((noinline)) static val_t {wrapper}_convert{signature} {{ val_t dino_out[{room}]; \
         return dino_api_1->typed_arguments(dino_vm, \"{name}\", \"{types}\", dino_args, dino_count, dino_out) \
         ? {wrapper}_call(dino_vm, dino_out) : dino_scalar((dino_type_t){TAG_THROW}, 0); }} \
         __attribute__((visibility(\"default\"))) val_t {wrapper}{signature} {{ {buffers}\
         return __builtin_expect({is_ready}, 1) ? {wrapper}_call(dino_vm, (const val_t[]){{{ready}dino_nil()}}) \
         : {wrapper}_convert(dino_vm, dino_args, dino_count); }}\n",
        room = parameters.len() + 1,
    )
}

/// The string arguments of the latest typed call, end to end.
#[derive(Default)]
struct Strings(Vec<u8>);

/// Fills `out` with a value of each of `types`, which are tags. A string becomes a pointer. Gives 0 after a raise.
pub unsafe extern "C" fn typed_arguments(
    vm: &mut Vm,
    name: *const c_char,
    types: *const c_char,
    arguments: *const Value,
    count: c_long,
    out: *mut Value,
) -> c_int {
    // SAFETY: the wrapper passes its own literals, its arguments, and room for a value of each type.
    let (name, types) = unsafe { (CStr::from_ptr(name), CStr::from_ptr(types).to_bytes()) };
    if count as usize != types.len() {
        vm.bad_argument_count(&name.to_string_lossy(), types.len(), types.len(), count as usize);
        return 0;
    }
    let mut strings = std::mem::take(&mut vm.state::<Strings>().0);
    strings.clear();
    let filled = types.iter().enumerate().try_for_each(|(place, &tag)| -> Result<()> {
        // SAFETY: as above.
        let given = unsafe { *arguments.add(place) };
        let offset = Value::from(strings.len());
        let value = match u64::from(tag) {
            TAG_VEC => append_c_string(vm, given, &mut strings).then_some(offset).ok_or("a string"),
            tag => converted(given, tag),
        };
        let value = value.map_err(|wanted| vm.bad_argument(&name.to_string_lossy(), place + 1, wanted, given))?;
        // SAFETY: as above.
        unsafe { out.add(place).write(value) };
        Ok(())
    });
    for place in (0..types.len()).filter(|&place| filled.is_ok() && u64::from(types[place]) == TAG_VEC) {
        // SAFETY: it was written above. The buffer has stopped growing, so offsets can become addresses.
        unsafe { (*out.add(place)).bits += strings.as_mut_ptr() as i64 };
    }
    vm.state::<Strings>().0 = strings;
    filled.is_ok().into()
}

pub unsafe extern "C" fn typed_string(vm: &mut Vm, utf8: *const c_char) -> Value {
    if utf8.is_null() {
        return Value::NIL;
    }
    // SAFETY: the extern's declaration says that the function gives a C string.
    vm.new_string(&unsafe { CStr::from_ptr(utf8) }.to_string_lossy()).map_or(THROWN, Value::from)
}

pub extern "C" fn typed_char(vm: &mut Vm, code: c_long) -> Value {
    if (0..=char::MAX as c_long).contains(&code) {
        return Value::char(code as u32);
    }
    vm.raise(Class::Invresult, format_args!("the C function gave {code}, which is not a character"));
    THROWN
}
