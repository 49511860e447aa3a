//! What the wrappers ask of the runtime: `dino_support` of `typed.h`.
//!
//! Invariant of each function: its pointers are those that the generated C passes, and `what` is a literal that names
//! a place, such as "argument 1 of `f`".

#![allow(unsafe_code)]

use std::borrow::Cow;
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::Write;
use std::mem::offset_of;
use std::ptr::null_mut;

use smallvec::SmallVec;

use super::wrapper::NO_SCALAR;
use crate::ffi::api::Entry;
use crate::ffi::plain::{converted, string_of_utf8};
use crate::ffi::pointer::{self, Free, Pointer};
use crate::ffi::views::{self, Packing};
use crate::prelude::Class;
use crate::runtime::foreign::DirectExtern;
use crate::runtime::foreign::Vm;
use crate::runtime::layout::*;
use crate::runtime::unbranded::{Elements, Value};
use crate::runtime::{Kept, Result, Thrown};

/// The pointer that `typed.h` defines in each unit, and that the loader aims at [`TABLE`].
pub const POINTER_NAME: &str = "dino_support";
/// How many different functions C can keep from one parameter.
pub(super) const KEPT_CALLBACKS: usize = 32;

/// Stands where a kind of elements does, for a string as UTF-8.
const OF_TEXT: i64 = 0xff;

// What a wrapper wants of a view.
const WRITTEN: i64 = 1;
const COPIED: i64 = 2;
/// A zero must follow the bytes.
const TERMINATED: i64 = 4;
/// Nil will not do.
const REQUIRED: i64 = 8;

// The steps of a call that frees a pointer: before it, once it is sure to be made, and after it.
const MAY_BE_FREED: i64 = 1;
const DISOWN: i64 = 2;
const FORGET: i64 = 3;

/// Goes before the wrappers.
pub(super) fn prologue() -> String {
    let constants = [
        ("AT_FLAGS", offset_of!(RawVector, header.flags)),
        ("AT_KIND", offset_of!(RawVector, header.low)),
        ("AT_LENGTH", offset_of!(RawVector, length)),
        ("AT_CAPACITY", offset_of!(RawVector, capacity)),
        ("AT_DATA", offset_of!(RawVector, data)),
        ("VECTOR_SIZE", size_of::<RawVector>()),
        ("VALUES_HEADER", usize::from(KIND_VECTOR) | usize::from(ELEMENT_VALUE) << 16),
        ("INSTANCE_HEADER", KIND_INSTANCE.into()),
        ("AT_CONTEXT", offset_of!(RawInstance, context)),
        ("AT_SLOTS", size_of::<RawInstance>()),
        ("AT_NURSERY_TOP", offset_of!(RawVm, nursery_top)),
        ("AT_NURSERY_END", offset_of!(RawVm, nursery_end)),
        ("AT_GLOBALS", offset_of!(RawVm, globals)),
        ("AT_RUNNING", crate::runtime::foreign::RUNNING_OFFSET),
        ("NOT_WRITABLE", (FLAG_FROZEN | FLAG_SHARED).into()),
        ("LITERAL", FLAG_PERMANENT.into()),
        ("THROW", TAG_THROW as usize),
        ("OF_BYTES", ELEMENT_BYTE.into()),
        ("OF_INTS", ELEMENT_INT.into()),
        ("OF_FLOATS", ELEMENT_FLOAT.into()),
        ("OF_TEXT", OF_TEXT as usize),
        ("WRITTEN", WRITTEN as usize),
        ("COPIED", COPIED as usize),
        ("TERMINATED", TERMINATED as usize),
        ("REQUIRED", REQUIRED as usize),
        ("MAY_BE_FREED", MAY_BE_FREED as usize),
        ("DISOWN", DISOWN as usize),
        ("FORGET", FORGET as usize),
    ];
    let constants = constants.map(|(name, value)| format!("DINO_{name} = {value}")).join(", ");
    format!("#line 1 \"typed.h\"\nenum {{ {constants} }};\n{}", include_str!("typed.h"))
}

macro_rules! table {
    ($($name:ident)*) => {
        pub const TABLE: &[Entry] = &[$(Entry($name as *const ()),)*];

        #[test]
        fn the_table_has_the_order_of_the_header() {
            let fields = include_str!("typed.h").split("const struct {").nth(1).unwrap().split('}').next().unwrap();
            let names: Vec<_> = fields.split("(*dino_").skip(1).map(|field| field.split(')').next().unwrap()).collect();
            assert_eq!(names, [$(stringify!($name),)*]);
        }
    };
}

table! {
    scalars scalar refuse view temporary put_back fits unchanged text character packed values instance memory set_slot
    own address enter_callback call_back fail_callback keep_callback kept_callback save_errno saved_errno
}

/// `dino_view_t`
#[repr(C)]
struct View(*mut c_void, i64);

const NO_VIEW: View = View(null_mut(), -1);

unsafe fn words<'a>(text: *const c_char) -> Cow<'a, str> {
    unsafe { CStr::from_ptr(text) }.to_string_lossy()
}

unsafe fn slice<'a, T>(first: *const T, count: i64) -> &'a [T] {
    if count <= 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

fn or_thrown(result: Result<impl Into<Value>>) -> Value {
    result.map_or(Value::THROW, Into::into)
}

#[cold]
unsafe fn wrong_type(vm: &mut Vm, what: *const c_char, wanted: &str, found: Value) -> Thrown {
    vm.refuse(Class::Partype, &format!("{} must be {wanted}, not", unsafe { words(what) }), found)
}

/// As [`converted`], and any type of pointer will do for `hide`.
fn as_scalar(vm: &Vm, value: Value, tag: u64) -> std::result::Result<Value, &'static str> {
    match pointer::inside(vm, value).filter(|_| tag == TAG_HIDE) {
        Some(pointer) => pointer.address().map(Value::hide).ok_or("a pointer that has not been freed"),
        None => converted(value, tag),
    }
}

/// Fills `out`, which may be `arguments`, with a value of each of `tags`.
unsafe extern "C" fn scalars(
    vm: &mut Vm,
    name: *const c_char,
    tags: *const c_char,
    arguments: *const Value,
    count: i64,
    out: *mut Value,
) -> c_int {
    let tags = unsafe { CStr::from_ptr(tags) }.to_bytes();
    if count as usize != tags.len() {
        vm.bad_argument_count(&unsafe { words(name) }, tags.len(), tags.len(), count as usize);
        return 0;
    }
    for (place, &tag) in tags.iter().enumerate() {
        let given = unsafe { *arguments.add(place) };
        match if u64::from(tag) == NO_SCALAR { Ok(given) } else { as_scalar(vm, given, tag.into()) } {
            Ok(value) => unsafe { out.add(place).write(value) },
            Err(wanted) => {
                vm.bad_argument(&unsafe { words(name) }, place + 1, wanted, given);
                return 0;
            }
        }
    }
    1
}

unsafe extern "C" fn scalar(vm: &mut Vm, what: *const c_char, value: Value, tag: i64) -> Value {
    or_thrown(as_scalar(vm, value, tag as u64).map_err(|wanted| unsafe { wrong_type(vm, what, wanted, value) }))
}

unsafe extern "C" fn refuse(vm: &mut Vm, what: *const c_char, wanted: *const c_char, value: Value) -> Value {
    unsafe { wrong_type(vm, what, &words(wanted), value) };
    Value::THROW
}

/// `size` zeroed bytes and one more, which the wrapper frees at its end.
unsafe extern "C" fn temporary(vm: &mut Vm, list: *mut *mut c_void, size: usize) -> *mut c_void {
    const LINK: usize = 16;
    let block = if vm.can_afford(size) { unsafe { libc::calloc(1, LINK + size + 1) } } else { null_mut() };
    if block.is_null() {
        vm.no_memory(format_args!("a copy of {size} bytes for C"));
        return block;
    }
    unsafe {
        block.cast::<*mut c_void>().write(list.replace(block));
        block.byte_add(LINK)
    }
}

unsafe extern "C" fn view(
    vm: &mut Vm,
    what: *const c_char,
    value: Value,
    kind: i64,
    flags: i64,
    list: *mut *mut c_void,
) -> View {
    if value.is_nil() && flags & REQUIRED == 0 {
        return View(null_mut(), 0);
    }
    let copy = |vm: &mut Vm, bytes: &[u8], length: usize| unsafe {
        let Some(copy) = std::ptr::NonNull::new(temporary(vm, list, bytes.len())) else { return NO_VIEW };
        copy.cast::<u8>().as_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        View(copy.as_ptr(), length as i64)
    };
    let Some(packing) = Packing::of(kind) else {
        let Some(string) = value.as_vector().and_then(|vector| vector.as_text(vm)) else {
            unsafe { wrong_type(vm, what, "a string", value) };
            return NO_VIEW;
        };
        let utf8 = string.utf8();
        return copy(vm, utf8.as_bytes(), utf8.len());
    };
    let Some(vector) = value.as_vector().filter(|&vector| packing.accepts(vector)) else {
        unsafe { wrong_type(vm, what, packing.wanted(), value) };
        return NO_VIEW;
    };
    if flags & WRITTEN != 0 {
        let Ok(data) = views::writable(vm, vector, packing, flags & TERMINATED != 0) else { return NO_VIEW };
        if flags & COPIED == 0 {
            return View(data, vector.len() as i64);
        }
    }
    match packing.repacked(vm, vector) {
        Ok(packed) => copy(vm, views::bytes_of(&packed), vector.len()),
        Err(Thrown) => NO_VIEW,
    }
}

/// Stores what C has written to a copy of a vector's elements. A callback may have changed the vector meanwhile.
unsafe extern "C" fn put_back(vm: &mut Vm, value: Value, kind: i64, data: *const c_void, length: i64) -> c_int {
    let Some((vector, packing)) = value.as_vector().zip(Packing::of(kind)) else { return 1 };
    vm.overwrite(vector, unsafe { packing.elements(data, vector.len().min(length as usize)) }).is_ok().into()
}

unsafe extern "C" fn fits(vm: &mut Vm, what: *const c_char, length: i64, room: i64) -> c_int {
    if length > room {
        vm.raise(
            Class::Parvalue,
            format_args!("{} has room for {room} elements, not for {length}", unsafe { words(what) }),
        );
    }
    (length <= room).into()
}

/// Raises `complaint` if C has written to its copy of a string.
unsafe extern "C" fn unchanged(vm: &mut Vm, complaint: *const c_char, value: Value, copy: *const u8) -> c_int {
    let Some(string) = value.as_vector().and_then(|vector| vector.as_text(vm)) else { return 1 };
    let utf8 = string.utf8();
    // A callback may have lengthened the string, so the comparison stops at the copy's first zero.
    let expected = utf8.bytes().take_while(|&byte| byte != 0).chain([0]);
    let is_same = expected.enumerate().all(|(index, byte)| unsafe { *copy.add(index) } == byte);
    if !is_same {
        vm.raise(Class::Compile, format_args!("C has written to a copy of a string: {}", unsafe { words(complaint) }));
    }
    is_same.into()
}

unsafe extern "C" fn text(vm: &mut Vm, utf8: *const c_char, most: usize) -> Value {
    if utf8.is_null() {
        return Value::NIL;
    }
    let length = unsafe { if most == usize::MAX { libc::strlen(utf8) } else { libc::strnlen(utf8, most) } };
    or_thrown(string_of_utf8(vm, unsafe { slice(utf8.cast(), length as i64) }, "declare it `bytes`"))
}

extern "C" fn character(vm: &mut Vm, code: i64) -> Value {
    if (0..=char::MAX as i64).contains(&code) {
        return Value::char(code as u32);
    }
    vm.raise(Class::Invresult, format_args!("the C function gave {code}, which is not a character"));
    Value::THROW
}

unsafe extern "C" fn packed(vm: &mut Vm, kind: i64, data: *const c_void, length: i64) -> Value {
    match (Packing::of(kind).filter(|_| !data.is_null()), usize::try_from(length)) {
        (Some(packing), Ok(length)) => or_thrown(vm.new_vector(unsafe { packing.elements(data, length) })),
        (Some(_), Err(_)) => {
            or_thrown(Err::<Value, _>(vm.raise(Class::Invresult, format_args!("C gave {length} as a number of bytes"))))
        }
        (None, _) => Value::NIL,
    }
}

unsafe extern "C" fn values(vm: &mut Vm, items: *const Value, count: i64) -> Value {
    or_thrown(vm.new_vector(Elements::Values(unsafe { slice(items, count) })))
}

unsafe extern "C" fn instance(vm: &mut Vm, block: i64, slots: *const Value, count: i64) -> Value {
    vm.new_instance(block as u32, vm.globals(), unsafe { slice(slots, count) }).into()
}

/// Where C finds a struct that is passed as `var`. Libraries such as zlib remember that address between calls.
struct Memory {
    /// The number of the object. A copy of it, made by `new`, needs memory of its own.
    owner: u32,
    words: Box<[Cell<u128>]>,
}

/// `hidden` is the first of the object's hidden slots.
extern "C" fn memory(vm: &mut Vm, value: Value, hidden: i64, size: usize) -> *mut c_void {
    let Some(object) = value.as_instance() else { return null_mut() };
    let (owner, saved, kept) =
        (object.number(vm), object.slots(vm)[hidden as usize], object.slots(vm)[hidden as usize + 1]);
    let address = |memory: &Memory| memory.words.as_ptr().cast_mut().cast();
    let known = kept.as_hideblock().filter(|kept| kept.get::<Memory>().is_some_and(|memory| memory.owner == owner));
    let block = known.unwrap_or_else(|| {
        let mut words = vec![0u128; size.div_ceil(16).max(1)];
        if let Some(Elements::Bytes(saved)) = saved.as_vector().as_ref().map(|saved| saved.elements())
            && saved.len() == size
        {
            bytemuck::cast_slice_mut(&mut words)[..size].copy_from_slice(saved);
        }
        vm.new_opaque(Memory { owner, words: words.into_iter().map(Cell::new).collect() }, size)
    });
    // This also refuses a frozen object.
    object.set_slot(vm, hidden as usize + 1, block.into()).ok().and(block.get().map(address)).unwrap_or(null_mut())
}

extern "C" fn set_slot(vm: &mut Vm, object: Value, slot: i64, value: Value) -> c_int {
    object.as_instance().is_none_or(|object| object.set_slot(vm, slot as usize, value).is_ok()).into()
}

unsafe extern "C" fn own(
    vm: &mut Vm,
    address: *mut c_void,
    name: *const c_char,
    free: Option<Free>,
    owners: *const Value,
    count: i64,
) -> Value {
    unsafe { Pointer::adopt(vm, address, &words(name), free, slice(owners, count)) }.into()
}

/// Its length is 0 if it has been freed, where `step` allows that.
unsafe extern "C" fn address(vm: &mut Vm, what: *const c_char, value: Value, step: i64) -> View {
    let pointer = pointer::inside(vm, value);
    match (pointer.as_ref().and_then(|pointer| pointer.address()), pointer, step) {
        (address, Some(pointer), DISOWN | FORGET) => {
            if step == DISOWN {
                pointer.disown()
            } else {
                pointer.forget_owners()
            }
            View(address.unwrap_or(null_mut()), 1)
        }
        (Some(address), ..) => View(address, 1),
        (None, _, MAY_BE_FREED) => View(null_mut(), 0),
        (None, ..) => {
            vm.raise(Class::Parvalue, format_args!("{} is a pointer that has been freed", unsafe { words(what) }));
            NO_VIEW
        }
    }
}

/// A call during which C may call Dino back.
struct Frame {
    vm: *mut Vm,
    /// Whether the `Vm` holds an exception that is to be thrown when the C function returns.
    has_failed: bool,
}

thread_local! {
    /// Null unless C code is running directly under [`call_with_callbacks`].
    static FRAME: Cell<*mut Frame> = const { Cell::new(null_mut()) };
}

/// Runs `work`, during which no callback reaches Dino.
pub fn without_callbacks<T>(work: impl FnOnce() -> T) -> T {
    let outer = FRAME.replace(null_mut());
    let result = work();
    FRAME.set(outer);
    result
}

/// # Safety
/// `wrapper` is a generated one.
pub unsafe fn call_with_callbacks(vm: &mut Vm, wrapper: DirectExtern, arguments: &[Value]) -> Value {
    let mut copies = SmallVec::<[Value; 8]>::from_slice(arguments);
    let (first, count, vm) = (copies.as_mut_ptr(), copies.len(), &raw mut *vm);
    let mut frame = Frame { vm, has_failed: false };
    let outer = FRAME.replace(&raw mut frame);
    // SAFETY: the copies outlive their time as roots, and the wrapper checks them.
    let result = unsafe {
        (*vm).foreign().arguments.push(std::ptr::slice_from_raw_parts_mut(first, count));
        let result = wrapper(vm, first, count as i64);
        (*vm).foreign().arguments.pop();
        result
    };
    FRAME.set(outer);
    result
}

/// The `Vm`, or null if Dino must not be called: after an exception, or where no call of C is waiting for it.
extern "C" fn enter_callback(function: *const Value) -> *mut Vm {
    // SAFETY: its call is below us on this thread's stack.
    match unsafe { FRAME.get().as_ref() }.filter(|_| !function.is_null()) {
        Some(frame) => {
            if frame.has_failed {
                null_mut()
            } else {
                frame.vm
            }
        }
        None => {
            static ONCE: std::sync::Once = std::sync::Once::new();
            let advice = "dino: a callback was not run: C may call it only on the program's thread, during the call that \
                          it was passed to, or as a `keep fun` during any typed extern";
            ONCE.call_once(|| drop(writeln!(std::io::stderr(), "{advice}")));
            null_mut()
        }
    }
}

unsafe extern "C" fn call_back(vm: &mut Vm, function: Value, arguments: *const Value, count: i64) -> Value {
    let running = vm.set_running_extern(None);
    // Dino code may change `errno` under the C function.
    let error = unsafe { *libc::__errno_location() };
    let result = without_callbacks(|| vm.call(function, unsafe { slice(arguments, count) }));
    unsafe { *libc::__errno_location() = error };
    vm.set_running_extern(running);
    or_thrown(result)
}

extern "C" fn fail_callback() {
    // SAFETY: as in `enter_callback`.
    if let Some(frame) = unsafe { FRAME.get().as_mut() } {
        frame.has_failed = true;
    }
}

/// The place of `function` in a table of kept ones, each stored as one more than its number; or -1.
unsafe extern "C" fn keep_callback(
    vm: &mut Vm,
    what: *const c_char,
    function: Value,
    table: *mut i64,
    count: i64,
) -> i64 {
    let table = unsafe { std::slice::from_raw_parts_mut(table, count as usize) };
    let is_same = |kept: Value| (kept.tag(), kept.bits()) == (function.tag(), function.bits());
    let Some(place) = table.iter().position(|&entry| entry == 0 || is_same(kept_callback(vm, entry))) else {
        vm.raise(
            Class::Parvalue,
            format_args!("C cannot keep more than {count} different functions as {}", unsafe { words(what) }),
        );
        return -1;
    };
    if table[place] == 0 {
        table[place] = vm.keep(function).0 as i64 + 1;
    }
    place as i64
}

extern "C" fn kept_callback(vm: &mut Vm, entry: i64) -> Value {
    vm.kept(Kept((entry as usize).wrapping_sub(1)))
}

/// By fiber: the `errno` that its last typed call left, unless that is 0.
#[derive(Default)]
struct Errors(foldhash::HashMap<u64, i64>);

fn fiber_number(vm: &mut Vm) -> u64 {
    vm.current_thread().as_thread().map_or(0, |thread| thread.number())
}

extern "C" fn save_errno(vm: &mut Vm, error: i64) {
    if error != 0 || !vm.state::<Errors>().0.is_empty() {
        let (fiber, errors) = (fiber_number(vm), &mut vm.state::<Errors>().0);
        if error == 0 {
            errors.remove(&fiber)
        } else {
            errors.insert(fiber, error)
        };
    }
}

extern "C" fn saved_errno(vm: &mut Vm) -> i64 {
    let fiber = fiber_number(vm);
    vm.state::<Errors>().0.get(&fiber).copied().unwrap_or(0)
}
