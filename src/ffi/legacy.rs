//! The part of `d_api.h` that keeps the names of Dino 0.97, and hands out pointers into the heap.
//!
//! Invariants: a [`Node`] is null or names a live object, and whatever gives out a pointer to values runs the write
//! barrier, since C code will not.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use foldhash::HashMap;

use super::call::{Call, checked, enter};
use crate::prelude::Class;
use crate::runtime::foreign::Vm;
use crate::runtime::layout::*;
use crate::runtime::operators::convert;
use crate::runtime::unbranded::{Instance, Table, Value, Vector};
use crate::runtime::{Element, Result, View};

/// The values of `ER_node_mode_t` that are not tags.
const MODE_EMPTY_ENTRY: u64 = 7;
const MODE_BYTE: u64 = 64;
const MODE_PACKED: u64 = 65;
const MODE_UNPACKED: u64 = 66;
/// Added to a tag, gives the mode of its heap object.
const MODE_HEAP: u64 = 64;

/// An `ER_node_t` for a heap object: its address, with the low bit set.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Node(i64);

impl Node {
    const NULL: Self = Self(0);

    fn of(value: impl Into<Value>) -> Self {
        Self(value.into().bits() | 1)
    }

    /// Nil for what is not an object.
    fn value(self) -> Value {
        if self.0 & 1 == 0 || self.0 == 1 {
            return Value::NIL;
        }
        let bits = self.0 - 1;
        // SAFETY: the module's invariant.
        let tag = match unsafe { (*(bits as *const Header)).kind } {
            KIND_INSTANCE => return unsafe { Instance::from_raw(bits as *mut RawInstance) }.into(),
            KIND_VECTOR => TAG_VEC,
            KIND_TABLE => TAG_TAB,
            KIND_LONG => TAG_LONG,
            KIND_OPAQUE => TAG_HIDEBLOCK,
            KIND_THREAD => TAG_THREAD,
            _ => return Value::NIL,
        };
        // SAFETY: the tag is that of its kind.
        unsafe { Value::from_raw(tag, bits) }
    }

    fn has(self, flag: u8) -> bool {
        // SAFETY: what is not nil is an object.
        !self.value().is_nil() && unsafe { (*((self.0 - 1) as *const Header)).flags } & flag != 0
    }

    fn vector(self, vm: &mut Vm) -> Result<Vector> {
        let value = self.value();
        value.as_vector().ok_or_else(|| vm.refuse(Class::Partype, "the C code needs a vector, not", value))
    }

    fn table(self, vm: &mut Vm) -> Result<Table> {
        let value = self.value();
        value.as_table().ok_or_else(|| vm.refuse(Class::Partype, "the C code needs a table, not", value))
    }

    /// A vector whose storage may be changed. A constant of the program is copied.
    fn own_vector(self, vm: &mut Vm) -> Result<Vector> {
        let vector = self.vector(vm)?;
        if self.has(FLAG_PERMANENT) { Ok(vm.new_vector(vector.elements())?.frozen()) } else { Ok(vector) }
    }
}

/// Where C code of 0.97 expects a layout that we do not have, it is lent a stand-in until its call ends.
#[derive(Default)]
pub struct Loans {
    /// How each vector of values appears, by address.
    shapes: HashMap<i64, Shape>,
    /// The table entry that was last reserved, and its real key.
    reserved: Option<(*mut Value, Value)>,
}

enum Shape {
    Unpacked,
    /// 0.97 packs any elements of one type. `pointers` is that array, made when it is asked for.
    Packed {
        tag: u64,
        pointers: Option<Vec<i64>>,
    },
}

impl Shape {
    fn of(vector: Vector) -> Self {
        let tag = vector.get(0).map_or(TAG_NIL, Value::kind);
        let packs = matches!(tag, TAG_NIL | TAG_HIDE | TAG_LONG | TAG_VEC | TAG_TAB | TAG_OBJ | TAG_HIDEBLOCK);
        let is_uniform = packs && vector.iter().all(|item| item.kind() == tag);
        if is_uniform { Self::Packed { tag, pointers: None } } else { Self::Unpacked }
    }

    fn write_back(&self, vm: &mut Vm, vector: Vector) {
        let Self::Packed { tag, pointers: Some(pointers) } = self else { return };
        for (slot, &pointer) in values_for_c(vm, vector).iter_mut().zip(pointers) {
            *slot = if *tag == TAG_HIDE { Value::hide(pointer as *mut c_void) } else { Node(pointer).value() };
        }
    }
}

impl Loans {
    fn shape(&mut self, vector: Vector) -> &mut Shape {
        self.shapes.entry(Node::of(vector).0).or_insert_with(|| Shape::of(vector))
    }

    fn restore_reserved_key(&mut self) {
        if let Some((entry, key)) = self.reserved.take() {
            // SAFETY: this runs before anything changes a table.
            unsafe { entry.write(key) };
        }
    }

    /// Makes `value` fit to be read or changed by Rust.
    pub fn settle(&mut self, vm: &mut Vm, value: Value) {
        match value.view() {
            View::Vector(vector) => {
                if let Some(shape) = self.shapes.remove(&Node::of(vector).0) {
                    shape.write_back(vm, vector);
                }
            }
            View::Table(_) => self.restore_reserved_key(),
            _ => {}
        }
    }

    pub fn end(mut self, vm: &mut Vm) {
        self.restore_reserved_key();
        for (&node, shape) in &self.shapes {
            if let Some(vector) = Node(node).value().as_vector() {
                shape.write_back(vm, vector);
            }
        }
    }
}

fn loans(call: &mut Call) -> &mut Loans {
    call.loans.get_or_insert_default()
}

fn settled(call: &mut Call, vm: &mut Vm, value: Value) -> Value {
    if let Some(loans) = &mut call.loans {
        loans.settle(vm, value);
    }
    value
}

fn data(vector: Vector) -> *mut u8 {
    // SAFETY: the handle's invariant.
    unsafe { (*vector.raw()).data.cast() }
}

/// The elements of a vector of values, frozen or not, for writing.
fn values_for_c<'a>(vm: &mut Vm, vector: Vector) -> &'a mut [Value] {
    if vector.kind() != Element::Value || vector.is_empty() {
        return &mut [];
    }
    vector.touch(vm);
    // SAFETY: it has so many values.
    unsafe { std::slice::from_raw_parts_mut(data(vector).cast(), vector.len()) }
}

/// Gives `vector` storage of its own, of `kind`, with room for `spare` more elements.
fn make_room(vm: &mut Vm, vector: Vector, kind: Element, spare: usize) -> Result<()> {
    let is_ready = vector.kind() == kind && vector.capacity() - vector.len() >= spare;
    if is_ready && !Node::of(vector).has(FLAG_SHARED) { Ok(()) } else { vm.relocate(vector, kind, spare) }
}

/// C code that looks into a vector knows only plain ints, so its `true` and `false` become those.
fn make_bools_plain(call: &mut Call, vm: &mut Vm, vector: Vector) -> Result<()> {
    let is_new = vector.kind() == Element::Value && !loans(call).shapes.contains_key(&Node::of(vector).0);
    let has_bools = is_new && vector.iter().any(|item| item.as_bool().is_some());
    if has_bools {
        values_for_c(vm, vector).iter_mut().for_each(|item| *item = item.plain());
    }
    if vector.kind() == Element::Bool || has_bools && vector.elements().tightest_kind() == Element::Int {
        vm.relocate(vector, Element::Int, 0)?;
    }
    Ok(())
}

fn without_bools(node: Node) -> Value {
    if let Some(vector) = node.value().as_vector().filter(|it| matches!(it.kind(), Element::Value | Element::Bool)) {
        enter((), |call, vm| make_bools_plain(call, vm, vector));
    }
    node.value()
}

/// Zeroes `count` elements past the end, which are within its capacity. A zeroed value is unassigned.
fn clear_spare(vector: Vector, count: usize) {
    let size = vector.kind().size();
    // SAFETY: the caller made the room.
    unsafe { data(vector).add(vector.len() * size).write_bytes(0, count * size) }
}

/// The length of a vector, a table or C code's hideblock.
pub fn size(value: Value) -> Option<usize> {
    match value.view() {
        View::Vector(vector) => Some(vector.len()),
        View::Table(table) => Some(table.len()),
        View::Hideblock(block) => Some(block.get::<Vec<u8>>().map_or(0, Vec::len)),
        _ => None,
    }
}

pub extern "C" fn value_of(node: Node) -> Value {
    node.value()
}

pub extern "C" fn object_mode(node: Node) -> c_int {
    let mode = match without_bools(node).view() {
        View::Vector(vector) if vector.kind() == Element::Value => enter(MODE_UNPACKED, |call, _| {
            Ok(if let Shape::Unpacked = loans(call).shape(vector) { MODE_UNPACKED } else { MODE_PACKED })
        }),
        View::Vector(_) => MODE_PACKED,
        _ => MODE_HEAP + node.value().kind(),
    };
    mode as c_int
}

pub extern "C" fn element_mode(node: Node) -> c_int {
    let mode = without_bools(node).as_vector().map_or(TAG_UNDEF, |vector| match vector.kind() {
        Element::Byte => MODE_BYTE,
        Element::Char => TAG_CHAR,
        Element::Int | Element::Bool => TAG_INT,
        Element::Float => TAG_FLOAT,
        Element::Value => enter(TAG_UNDEF, |call, _| match loans(call).shape(vector) {
            Shape::Packed { tag, .. } => Ok(*tag),
            Shape::Unpacked => Ok(TAG_UNDEF),
        }),
    });
    mode as c_int
}

pub extern "C" fn count(node: Node) -> usize {
    size(node.value()).unwrap_or(0)
}

pub extern "C" fn set_count(node: Node, count: usize) {
    enter((), |_, vm| {
        let vector = node.own_vector(vm)?;
        make_room(vm, vector, vector.kind(), 0)?;
        if count > vector.capacity() {
            let room = vector.capacity();
            return Err(vm.raise(Class::Indexvalue, format_args!("C code set a length of {count} in room for {room}")));
        }
        vector.touch(vm);
        // SAFETY: there is room, and the C code has filled it.
        unsafe { (*vector.raw()).length = count as u32 };
        Ok(())
    })
}

pub extern "C" fn contents(node: Node) -> *mut c_void {
    match without_bools(node).view() {
        View::Long(long) => long.mpz().cast(),
        View::Hideblock(block) => block.get::<Vec<u8>>().map_or(null_mut(), |bytes| bytes.as_ptr().cast_mut().cast()),
        View::Instance(instance) => enter(null_mut(), |_, vm| {
            instance.touch(vm);
            let (slots, count) = (instance.raw().wrapping_add(1).cast::<Value>(), instance.slots(vm).len());
            // SAFETY: it has so many slots.
            unsafe { std::slice::from_raw_parts_mut(slots, count) }.iter_mut().for_each(|slot| *slot = slot.plain());
            Ok(instance.raw().wrapping_add(1).cast())
        }),
        View::Vector(vector) => enter(null_mut(), |call, vm| elements(call, vm, vector)),
        _ => null_mut(),
    }
}

fn elements(call: &mut Call, vm: &mut Vm, vector: Vector) -> Result<*mut c_void> {
    let kind = vector.kind();
    // A constant ends in a zero already.
    if !Node::of(vector).has(FLAG_PERMANENT) {
        make_room(vm, vector, kind, kind.is_text().into())?;
        // C code may fill a string first and set its length afterwards, so only the first loan writes the zero.
        if kind.is_text() && loans(call).shapes.insert(Node::of(vector).0, Shape::Unpacked).is_none() {
            clear_spare(vector, 1);
        }
    }
    if kind == Element::Value {
        vector.touch(vm);
        if let Shape::Packed { tag, pointers } = loans(call).shape(vector) {
            let pointer = |item: Value| if item.kind() >= TAG_LONG { Node::of(item).0 } else { item.bits() };
            let pointers = pointers.get_or_insert_with(|| vector.iter().map(pointer).collect());
            if *tag != TAG_NIL && pointers.len() < vector.capacity() {
                pointers.resize(vector.capacity(), 0);
            }
            return Ok(pointers.as_mut_ptr().cast());
        }
    }
    Ok(data(vector).cast())
}

pub extern "C" fn create(tag: c_int, size: usize) -> Node {
    enter(Node::NULL, |call, vm| {
        Ok(match tag as u64 {
            TAG_LONG => Node::of(vm.new_writable_long(rug::Integer::new())),
            TAG_TAB => Node::of(vm.new_table()),
            TAG_HIDEBLOCK if vm.can_afford(size) => Node::of(vm.new_opaque(vec![0u8; size], size)),
            TAG_HIDEBLOCK => return Err(vm.no_memory(format_args!("{size} bytes"))),
            _ => {
                let node = Node::of(vm.repeated_vector(size, Value::NIL)?);
                loans(call).shapes.insert(node.0, Shape::Unpacked);
                node
            }
        })
    })
}

pub extern "C" fn create_packed(count: usize, mode: c_int) -> Node {
    enter(Node::NULL, |call, vm| {
        let kind = match mode as u64 {
            MODE_BYTE => Element::Byte,
            TAG_CHAR => Element::Char,
            TAG_INT => Element::Int,
            TAG_FLOAT => Element::Float,
            tag => {
                let node = Node::of(vm.repeated_vector(count, Value::NIL)?);
                loans(call).shapes.insert(node.0, Shape::Packed { tag, pointers: None });
                return Ok(node);
            }
        };
        let room = count.saturating_add(kind.is_text().into());
        let vector = vm.vector_with_capacity(kind, room)?;
        clear_spare(vector, room);
        // SAFETY: so many elements were just zeroed.
        unsafe { (*vector.raw()).length = count as u32 };
        Ok(Node::of(vector))
    })
}

pub extern "C" fn unpack(node: Node) -> Node {
    enter(Node::NULL, |call, vm| {
        let vector = node.own_vector(vm)?;
        make_bools_plain(call, vm, vector)?;
        if let Some(shape) = loans(call).shapes.insert(Node::of(vector).0, Shape::Unpacked) {
            shape.write_back(vm, vector);
        }
        make_room(vm, vector, Element::Value, 0)?;
        Ok(Node::of(vector))
    })
}

pub extern "C" fn expand(node: Node, count: usize) -> Node {
    enter(Node::NULL, |call, vm| {
        let vector = node.own_vector(vm)?;
        make_bools_plain(call, vm, vector)?;
        let spare = count.saturating_sub(vector.len()).saturating_add(vector.kind().is_text().into());
        // Doubling keeps appending one by one linear.
        let is_full = vector.capacity() - vector.len() < spare;
        make_room(vm, vector, vector.kind(), if is_full { spare.max(vector.len()) } else { spare })?;
        clear_spare(vector, spare);
        Ok(Node::of(vector))
    })
}

pub extern "C" fn copy(node: Node) -> Node {
    enter(Node::NULL, |call, vm| match settled(call, vm, node.value()).view() {
        View::Long(long) => Ok(Node::of(vm.new_writable_long(rug::Integer::clone(&long.get())))),
        View::Table(table) => table.copy(vm).map(Node::of),
        _ => node.vector(vm).and_then(|vector| vm.new_vector(vector.elements())).map(Node::of),
    })
}

pub extern "C" fn transpose(node: Node) -> Node {
    enter(Node::NULL, |call, vm| {
        let container = settled(call, vm, node.value());
        let other = if container.kind() == TAG_TAB { convert::to_vector } else { convert::to_table };
        other(vm, container).map(Node::of)
    })
}

unsafe fn table_and_key(call: &mut Call, vm: &mut Vm, node: Node, key: *const Value) -> Result<(Table, Value)> {
    let key = unsafe { *key };
    settled(call, vm, node.value());
    let key = checked(vm, key)?;
    Ok((node.table(vm)?, settled(call, vm, key)))
}

pub unsafe extern "C" fn find_entry(node: Node, key: *const Value, reserve: c_int) -> *mut Value {
    enter(null_mut(), |call, vm| {
        let (table, key) = unsafe { table_and_key(call, vm, node, key) }?;
        let is_new = reserve != 0 && table.locate(vm, key).is_null() && table.insert(vm, key, Value::NIL)?;
        let Some(value) = Some(table.locate(vm, key)).filter(|value| !value.is_null()) else { return Ok(null_mut()) };
        table.touch(vm);
        // SAFETY: it was just found.
        unsafe { *value = (*value).plain() };
        // An entry is a key and then its value.
        let entry = value.wrapping_sub(1);
        if is_new {
            // SAFETY: the key is put back before the table is used again.
            unsafe { (*entry.cast::<Words>()).tag = MODE_EMPTY_ENTRY };
            loans(call).reserved = Some((entry, key));
        }
        Ok(entry)
    })
}

pub unsafe extern "C" fn remove_entry(node: Node, key: *const Value) -> c_int {
    enter(0, |call, vm| {
        let (table, key) = unsafe { table_and_key(call, vm, node, key) }?;
        Ok(table.remove(vm, key)?.is_some().into())
    })
}

pub extern "C" fn freeze(node: Node) {
    node.value().freeze();
}

pub extern "C" fn is_frozen(node: Node) -> c_int {
    node.has(FLAG_FROZEN).into()
}

pub extern "C" fn thaw(node: Node) {
    node.value().thaw();
}

pub extern "C" fn equal(left: Node, right: Node) -> c_int {
    enter(0, |call, vm| {
        let (left, right) = (settled(call, vm, left.value()), settled(call, vm, right.value()));
        crate::runtime::operators::equality::equal(vm, left, right).map(c_int::from)
    })
}

pub extern "C" fn next_entry(node: Node, start: c_int) -> *mut Value {
    enter(null_mut(), |call, vm| {
        settled(call, vm, node.value());
        let table = node.table(vm)?;
        table.touch(vm);
        Ok(table.lend_entry_from(start.max(0) as usize).unwrap_or_default())
    })
}
