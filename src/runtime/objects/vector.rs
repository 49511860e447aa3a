//! Vectors: packed while their elements share a type, and cheap to grow or shrink at either end.

#![allow(unsafe_code)]

use std::ops::Range;

use super::bytes::copy_bytes;
use super::storage::elements_at;
use super::{Element, Elements, ElementsMut, Packed};
use crate::prelude::Class;
use crate::runtime::heap::{Heap, LARGEST_CELL, Object};
use crate::runtime::layout::*;
use crate::runtime::value::{Brand, handle};
use crate::runtime::{Mutator, Result, Value};

pub const MAX_VECTOR_LENGTH: usize = i32::MAX as usize;

/// The room that an empty vector gets with its first element.
const FIRST_CAPACITY: usize = 8;
/// A vector that grows past this many bytes leaves the nursery, where each outgrown copy would stay.
const GROW_YOUNG_BYTES: usize = 8 * LARGEST_CELL;

/// An empty one is a string if its kind is one of characters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Vector<'gc>(pub(in crate::runtime) Object, Brand<'gc>);

handle!(Vector);

impl<'gc> Vector<'gc> {
    /// # Safety
    /// `raw` points to a live vector.
    #[inline]
    pub unsafe fn from_raw(raw: *mut RawVector) -> Self {
        Self::of(unsafe { Object::at(raw.cast()) })
    }

    #[inline]
    pub fn raw(self) -> *mut RawVector {
        self.0.address().cast()
    }

    #[inline]
    pub(in crate::runtime) fn object(self) -> Object {
        self.0
    }

    #[inline]
    pub(super) fn fields(self) -> RawVector {
        // SAFETY: the handle's invariant.
        unsafe { *self.raw() }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.fields().length as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn capacity(self) -> usize {
        self.fields().capacity as usize
    }

    #[inline]
    pub fn kind(self) -> Element {
        // SAFETY: only an `Element` is ever stored there.
        unsafe { std::mem::transmute(self.fields().header.low as u8) }
    }

    /// Only a change to this vector disturbs them, and outside the runtime none can come meanwhile: see `changes.rs`.
    #[inline]
    pub fn elements(&self) -> Elements<'_, 'gc> {
        match self.span(self.len()) {
            ElementsMut::Bytes(items) => Elements::Bytes(items),
            ElementsMut::Chars(items) => Elements::Chars(items),
            ElementsMut::Ints(items) => Elements::Ints(items),
            ElementsMut::Floats(items) => Elements::Floats(items),
            ElementsMut::Values(items) => Elements::Values(items),
            ElementsMut::Bools(items) => Elements::Bools(items),
        }
    }

    /// `count` is within its capacity.
    #[inline]
    fn span(&self, count: usize) -> ElementsMut<'_, 'gc> {
        // SAFETY: the handle's invariant.
        unsafe { elements_at(self.fields().data.cast(), self.kind(), count) }
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value<'gc>> {
        self.elements().get(index)
    }

    #[inline]
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Value<'gc>> + ExactSizeIterator + Clone + '_ {
        self.elements().iter()
    }

    #[inline]
    pub fn is_frozen(self) -> bool {
        self.0.has(FLAG_FROZEN)
    }

    /// The write barrier, for those who store into it directly.
    #[inline]
    pub fn touch(self, vm: &mut Mutator<'gc>) {
        vm.heap.remember(self.0);
    }

    pub fn frozen(self) -> Self {
        self.0.set_flags(FLAG_FROZEN);
        self
    }

    #[inline]
    pub fn check_mutable(self, vm: &mut Mutator<'gc>) -> Result<()> {
        if self.is_frozen() { Err(vm.raise(Class::Immutable, "cannot change an immutable vector")) } else { Ok(()) }
    }

    /// Gives a vector new elements from `start` on, without a barrier. Its kind holds them, and its length has room for them.
    #[inline(always)]
    fn initialize(self, start: usize, source: Elements<'_, 'gc>) {
        if source.kind() != self.kind() {
            return self.span(self.len()).put_all(start, source);
        }
        assert!(start + source.len() <= self.len(), "the elements fit");
        let shift = source.kind().size_log2();
        // SAFETY: they fit, and nothing else has this part of it.
        unsafe {
            copy_bytes(source.as_ptr(), self.fields().data.cast::<u8>().add(start << shift), source.len() << shift)
        }
    }

    /// Moves the first `front` elements forward and so drops them, or backward when it is negative.
    #[inline]
    fn resize(self, front: isize, length: usize) {
        // SAFETY: the handle's invariant; callers stay within the headroom and the capacity.
        let raw = unsafe { &mut *self.raw() };
        raw.data = raw.data.wrapping_byte_offset(front << self.kind().size_log2());
        raw.capacity = (raw.capacity as isize - front) as u32;
        raw.length = length as u32;
    }

    /// Copies the elements to new room of `kind`, which holds them all, with so much to spare before and after.
    #[inline(never)]
    pub(in crate::runtime) fn relocate(
        self,
        vm: &mut Mutator<'gc>,
        kind: Element,
        before: usize,
        after: usize,
    ) -> Result<()> {
        let length = self.len();
        let capacity = (before + length).saturating_add(after);
        let may_stay = after == 0 || capacity <= GROW_YOUNG_BYTES >> kind.size_log2();
        let young = !self.0.has(FLAG_OLD) && before == 0 && may_stay;
        let mut room = vm.new_room(kind, capacity, young)?;
        if length > 0 {
            room.elements().put_all(before, self.elements());
        }
        // SAFETY: the elements have been copied.
        unsafe { self.release() };
        self.0.clear_flags(FLAG_SHARED);
        self.move_into(vm, room, before, length);
        vm.heap.remember(self.0);
        Ok(())
    }

    /// The kind that holds its elements and new ones of kind `added`.
    #[inline]
    fn kind_with(self, added: Element) -> Element {
        if self.is_empty() && self.capacity() == 0 || self.is_empty() && self.kind() != Element::Value {
            added
        } else {
            self.kind().join(added)
        }
    }

    /// Makes it ready to be written with elements of kind `added`, from the index `from` on.
    #[inline]
    fn prepare(self, vm: &mut Mutator<'gc>, from: usize, added: Element) -> Result<()> {
        self.check_mutable(vm)?;
        let kind = self.kind().join(added);
        if kind == self.kind() && self.claim_from(from) { Ok(()) } else { self.relocate(vm, kind, 0, 0) }
    }

    /// Its elements for writing in bulk, in a kind that also holds `added`. Throws `immutable` if it is frozen.
    pub(in crate::runtime) fn elements_mut(
        &self,
        vm: &mut Mutator<'gc>,
        added: Element,
    ) -> Result<ElementsMut<'_, 'gc>> {
        self.elements_from(vm, 0, added)
    }

    /// The same, where nothing before the index `from` is written.
    fn elements_from(&self, vm: &mut Mutator<'gc>, from: usize, added: Element) -> Result<ElementsMut<'_, 'gc>> {
        self.prepare(vm, from, added)?;
        if self.kind() == Element::Value {
            vm.heap.remember(self.0);
        }
        Ok(self.span(self.len()))
    }

    /// `index` is within it.
    pub(in crate::runtime) fn set(self, vm: &mut Mutator<'gc>, index: usize, value: Value<'gc>) -> Result<()> {
        self.prepare(vm, index, Element::of(value))?;
        self.span(self.len()).put(index, value);
        self.barrier(vm, index, value);
        Ok(())
    }

    /// Overwrites the elements from `start` with `source`, which fits and is not part of this vector.
    pub(in crate::runtime) fn set_all(
        self,
        vm: &mut Mutator<'gc>,
        start: usize,
        source: Elements<'_, 'gc>,
    ) -> Result<()> {
        if source.is_empty() {
            return self.check_mutable(vm);
        }
        self.elements_from(vm, start, source.tightest_kind())?.put_all(start, source);
        Ok(())
    }

    /// `range` is within it.
    pub(in crate::runtime) fn fill(self, vm: &mut Mutator<'gc>, range: Range<usize>, value: Value<'gc>) -> Result<()> {
        self.elements_from(vm, range.start, Element::of(value)).map(|mut elements| elements.fill(range, value))
    }

    /// Opens a gap of `count` elements of kind `added` at `index`, which the caller fills at once.
    #[inline]
    fn open(self, vm: &mut Mutator<'gc>, index: usize, count: usize, added: Element) -> Result<()> {
        self.check_mutable(vm)?;
        let (length, kind) = (self.len(), self.kind_with(added));
        if count > MAX_VECTOR_LENGTH - length {
            return Err(vm.too_long(length.saturating_add(count)));
        }
        let at_front = index < length / 2 && length >= 16;
        let spare = if at_front { self.headroom() } else { self.capacity() - length };
        if spare < count || kind != self.kind() || !self.claim_from(index) || at_front && !self.claim_elements() {
            let most = MAX_VECTOR_LENGTH - length;
            // A short queue would otherwise move every few turns.
            let least = if self.headroom() > 0 { 64 } else { FIRST_CAPACITY };
            let growth = count.max(length).max(least).min(most);
            // Room at the other end is kept, or a deque would move at every turn.
            let other = if at_front { self.capacity() - length } else { self.headroom() };
            let other = other.min(length / 2).min(most - growth);
            let (before, after) = if at_front { (growth, other) } else { (other, growth) };
            self.relocate(vm, kind, before, after)?;
        }
        if at_front {
            self.resize(-(count as isize), length + count);
            self.move_elements(vm, count..count + index, 0);
        } else {
            self.resize(0, length + count);
            self.move_elements(vm, index..length, index + count);
        }
        Ok(())
    }

    #[inline]
    fn move_elements(self, vm: &mut Mutator<'gc>, range: Range<usize>, to: usize) {
        if !range.is_empty() {
            self.span(self.len()).shift(range.clone(), to);
            self.barrier_for(vm, to..to + range.len());
        }
    }

    fn barrier_for(self, vm: &mut Mutator<'gc>, range: Range<usize>) {
        if let (Elements::Values(values), true) = (self.elements(), self.0.has(FLAG_WATCHED)) {
            if range.len() > values.len() / 16 {
                return vm.heap.remember(self.0);
            }
            range.for_each(|index| self.barrier(vm, index, values[index]));
        }
    }

    #[inline]
    pub(in crate::runtime) fn push(self, vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<()> {
        self.insert(vm, self.len(), value)
    }

    /// Adds to the end of a vector that stays in the nursery and keeps its packing, or gets its first. That needs no
    /// barrier and frees nothing, and is how most vectors are built. Tells whether it has.
    #[inline(always)]
    pub(in crate::runtime) fn push_young(self, vm: &mut Mutator<'gc>, value: Value<'gc>) -> bool {
        // Each of the usual kinds gets code of its own, with no jump through a table.
        match value.tag {
            _ if self.kind() == Element::Value && value.object().is_some() => {
                self.push_young_as(vm, value, Element::Value)
            }
            TAG_INT if self.kind_with(Element::Int) == Element::Int => self.push_young_as(vm, value, Element::Int),
            _ => self.push_young_as(vm, value, self.kind_with(Element::of(value))),
        }
    }

    #[inline(always)]
    fn push_young_as(self, vm: &mut Mutator<'gc>, value: Value<'gc>, kind: Element) -> bool {
        let length = self.len();
        if self.0.has(FLAG_OLD | FLAG_FROZEN | FLAG_SHARED) || self.has_store() || kind != self.kind() && length > 0 {
            return false;
        }
        let must_move = length == self.capacity() || kind != self.kind();
        // SAFETY: the handle's invariant.
        let raw = unsafe { &mut *self.raw() };
        if must_move {
            let (shift, used) = (kind.size_log2(), length << kind.size_log2());
            let bytes = (2 * used).max(FIRST_CAPACITY << shift).next_multiple_of(16);
            if bytes > GROW_YOUNG_BYTES || vm.is_exhausted() {
                return false;
            }
            let room = vm.allocate_bytes(bytes);
            if used > 0 {
                // SAFETY: the room is fresh, and larger than the elements.
                unsafe { copy_bytes(raw.data.cast(), room, used) };
            }
            (raw.data, raw.capacity, raw.header.low) = (room.cast(), (bytes >> shift) as u32, kind as u16);
        }
        raw.length += 1;
        // SAFETY: it has room for one more element of that kind.
        unsafe { elements_at(raw.data.cast(), kind, length + 1) }.put(length, value);
        true
    }

    /// `index` is at most its length.
    #[inline(always)]
    pub(in crate::runtime) fn insert(self, vm: &mut Mutator<'gc>, index: usize, value: Value<'gc>) -> Result<()> {
        if index == self.len() && self.push_young(vm, value) { Ok(()) } else { self.insert_anywhere(vm, index, value) }
    }

    #[inline(never)]
    fn insert_anywhere(self, vm: &mut Mutator<'gc>, index: usize, value: Value<'gc>) -> Result<()> {
        self.open(vm, index, 1, Element::of(value))?;
        self.span(self.len()).put(index, value);
        self.barrier(vm, index, value);
        Ok(())
    }

    /// `index` is at most its length. `source` may be this vector.
    pub(in crate::runtime) fn insert_all(self, vm: &mut Mutator<'gc>, index: usize, source: Self) -> Result<()> {
        if source.is_empty() {
            return self.check_mutable(vm);
        }
        let (length, kind) = (self.len(), self.kind());
        // Values may need the barrier, and the first ones may be packed.
        let is_plain = kind != Element::Value || length > 0 && !self.0.has(FLAG_WATCHED);
        let is_writable = !self.0.has(FLAG_FROZEN | FLAG_SHARED) && kind == source.kind() && is_plain;
        if is_writable && index == length && source.len() <= self.capacity() - length && source != self {
            self.resize(0, length + source.len());
            self.initialize(length, source.elements());
            return Ok(());
        }
        let source = if source == self { vm.new_vector(source.elements())? } else { source };
        let fits = !self.is_empty() && self.kind() == source.kind();
        self.open(vm, index, source.len(), if fits { source.kind() } else { source.elements().tightest_kind() })?;
        self.span(self.len()).put_all(index, source.elements());
        self.barrier_for(vm, index..index + source.len());
        Ok(())
    }

    pub(in crate::runtime) fn push_repeated(
        self,
        vm: &mut Mutator<'gc>,
        count: usize,
        value: Value<'gc>,
    ) -> Result<()> {
        let length = self.len();
        if count > 0 {
            self.open(vm, length, count, Element::of(value))?;
            self.span(self.len()).fill(length..length + count, value);
            self.barrier_for(vm, length..length + count);
        }
        Ok(())
    }

    /// `range` is within it.
    pub(in crate::runtime) fn remove(self, vm: &mut Mutator<'gc>, range: Range<usize>) -> Result<()> {
        let (length, count) = (self.len(), range.len());
        let moves_front = range.start < length - range.end;
        // At either end nothing is written, so the elements may stay shared.
        match range.start == 0 || range.end == length {
            true => self.check_mutable(vm)?,
            false => self.prepare(vm, if moves_front { 0 } else { range.start }, self.kind())?,
        }
        if moves_front {
            self.move_elements(vm, 0..range.start, count);
            self.resize(count as isize, length - count);
        } else {
            self.move_elements(vm, range.end..length, range.start);
            self.resize(0, length - count);
            if !self.claim_from(length - count) {
                // SAFETY: the handle's invariant. What lies past its end now is another vector's.
                unsafe { (*self.raw()).capacity = self.len() as u32 };
            }
        }
        Ok(())
    }

    /// `self @ other`.
    pub fn joined(self, vm: &mut Mutator<'gc>, other: Elements<'_, 'gc>) -> Result<Self> {
        let kind = match (self.is_empty(), other.is_empty()) {
            (true, true) if self.kind().is_text() && other.kind().is_text() => Element::Byte,
            (true, true) => Element::Value,
            (true, false) => other.kind(),
            (false, true) => self.kind(),
            (false, false) => self.kind().join(other.kind()),
        };
        let length = self.len() + other.len();
        let is_growing = self.0.has(FLAG_JOINED) && self.len() << kind.size_log2() >= SHORT_STRING as usize;
        let extension = (is_growing && kind == self.kind()).then(|| self.extension(vm, other.len())).flatten();
        let joined = match extension {
            Some(longer) => longer,
            None => {
                let joined =
                    if is_growing { vm.growing_vector(kind, length) } else { vm.unfilled_vector(kind, length) }?;
                joined.initialize(0, self.elements());
                joined
            }
        };
        joined.initialize(self.len(), other);
        joined.0.set_flags(FLAG_JOINED);
        Ok(joined)
    }

    /// A string constant. A zero follows its characters.
    pub(in crate::runtime) fn permanent(heap: &mut Heap, codes: &[u32]) -> Self {
        let kind = if codes.iter().all(|&code| code < 256) { Element::Byte } else { Element::Char };
        let bytes = size_of::<RawVector>() + (codes.len() + 1) * kind.size();
        let vector = Self::of(heap.allocate_permanent(KIND_VECTOR, kind as u32, bytes));
        vector.0.set_flags(FLAG_FROZEN | FLAG_SHARED);
        // SAFETY: it was just made, with the elements after the header.
        let raw = unsafe { &mut *vector.raw() };
        (raw.length, raw.capacity) = (codes.len() as u32, codes.len() as u32);
        raw.data = vector.raw().wrapping_add(1).cast();
        vector.span(codes.len()).put_all(0, Elements::Chars(codes));
        vector
    }
}

/// Each of these makes a mutable vector, and throws `enomem` for one that is too large.
impl<'gc> Mutator<'gc> {
    /// The caller fills it at once.
    #[inline(always)]
    pub(super) fn unfilled_vector(&mut self, kind: Element, length: usize) -> Result<Vector<'gc>> {
        if length <= SHORT_STRING as usize >> kind.size_log2() && !self.is_exhausted() {
            return Ok(self.unfilled_short_vector(kind, length));
        }
        self.unfilled_long_vector(kind, length)
    }

    /// It is made in one step, and goes in the nursery whatever the memory limit says.
    #[inline(always)]
    fn unfilled_short_vector(&mut self, kind: Element, length: usize) -> Vector<'gc> {
        let bytes = (length << kind.size_log2()).next_multiple_of(16);
        let vector = Vector::of(self.allocate(KIND_VECTOR, kind as u32, size_of::<RawVector>() + bytes));
        // SAFETY: it was just made, with that much room after it.
        let raw = unsafe { &mut *vector.raw() };
        (raw.length, raw.capacity) = (length as u32, (bytes >> kind.size_log2()) as u32);
        (raw.data, raw.store) = (vector.raw().wrapping_add(1).cast(), std::ptr::null_mut());
        vector
    }

    #[inline(never)]
    fn unfilled_long_vector(&mut self, kind: Element, length: usize) -> Result<Vector<'gc>> {
        let vector = Vector::of(self.allocate(KIND_VECTOR, 0, size_of::<RawVector>()));
        let room = self.new_room(kind, length, true)?;
        vector.move_into(self, room, 0, length);
        Ok(vector)
    }

    /// The same in a store, with as much room again.
    pub(super) fn growing_vector(&mut self, kind: Element, length: usize) -> Result<Vector<'gc>> {
        let room = self.new_room(kind, (length * 2).min(MAX_VECTOR_LENGTH).max(length), false)?;
        let vector = Vector::of(self.allocate(KIND_VECTOR, 0, size_of::<RawVector>()));
        vector.move_into(self, room, 0, length);
        Ok(vector)
    }

    /// A string that is short enough for the nursery.
    #[inline]
    pub(super) fn short_string(&mut self, bytes: &[u8]) -> Vector<'gc> {
        let string = self.unfilled_short_vector(Element::Byte, bytes.len());
        string.initialize(0, Elements::Bytes(bytes));
        string
    }

    /// For a literal of a few items.
    #[inline]
    pub(in crate::runtime) fn short_vector(&mut self, items: &[Value<'gc>]) -> Vector<'gc> {
        let vector = self.unfilled_short_vector(Elements::Values(items).tightest_kind(), items.len());
        let mut elements = vector.span(items.len());
        items.iter().enumerate().for_each(|(index, &item)| elements.put(index, item));
        vector
    }

    /// An empty vector with room for `capacity` elements of `kind`.
    pub fn vector_with_capacity(&mut self, kind: Element, capacity: usize) -> Result<Vector<'gc>> {
        let vector = self.unfilled_vector(kind, capacity)?;
        vector.resize(0, 0);
        Ok(vector)
    }

    /// A copy of `elements`, in the same kind.
    #[inline(always)]
    pub fn new_vector(&mut self, elements: Elements<'_, 'gc>) -> Result<Vector<'gc>> {
        let vector = self.unfilled_vector(elements.kind(), elements.len())?;
        vector.initialize(0, elements);
        Ok(vector)
    }

    /// A copy of `elements`, packed as tightly as they allow.
    pub fn new_packed_vector(&mut self, elements: Elements<'_, 'gc>) -> Result<Vector<'gc>> {
        let vector = self.unfilled_vector(elements.tightest_kind(), elements.len())?;
        vector.initialize(0, elements);
        Ok(vector)
    }

    pub fn vector_of(&mut self, values: &[Value<'gc>]) -> Result<Vector<'gc>> {
        fn packed<'gc, T: Packed<'gc>>(vm: &mut Mutator<'gc>, values: &[Value<'gc>]) -> Result<Vector<'gc>> {
            vm.filled_vector(values.len(), |items| {
                items.iter_mut().zip(values).for_each(|(item, &value)| *item = T::unboxed(value))
            })
        }
        match Elements::Values(values).tightest_kind() {
            Element::Byte => packed::<u8>(self, values),
            Element::Char => packed::<u32>(self, values),
            Element::Int => packed::<i64>(self, values),
            Element::Float => packed::<f64>(self, values),
            Element::Value => packed::<Value>(self, values),
            Element::Bool => packed::<bool>(self, values),
        }
    }

    #[inline]
    pub fn repeated_vector(&mut self, length: usize, value: Value<'gc>) -> Result<Vector<'gc>> {
        let vector = self.unfilled_vector(Element::of(value), length)?;
        vector.span(length).fill(0..length, value);
        Ok(vector)
    }

    /// A vector of the first `length` of `items`, or of all if they are fewer.
    #[inline(always)]
    pub fn collect_vector<T: Packed<'gc>>(
        &mut self,
        length: usize,
        items: impl Iterator<Item = T>,
    ) -> Result<Vector<'gc>> {
        let (vector, mut count) = (self.unfilled_vector(T::ELEMENT, length)?, 0);
        let first = vector.fields().data.cast::<T>();
        items.take(length).for_each(|item| {
            // SAFETY: it was just made with room for so many elements of that type.
            unsafe { first.add(count).write(item) };
            count += 1;
        });
        vector.resize(0, count);
        Ok(vector)
    }

    /// A vector whose elements `fill` writes, every one, before it reads any.
    #[inline(always)]
    pub(in crate::runtime) fn filled_vector<T: Packed<'gc>>(
        &mut self,
        length: usize,
        fill: impl FnOnce(&mut [T]),
    ) -> Result<Vector<'gc>> {
        let vector = self.unfilled_vector(T::ELEMENT, length)?;
        // SAFETY: it was just made with so many elements of that type.
        fill(unsafe { std::slice::from_raw_parts_mut(vector.fields().data.cast(), length) });
        Ok(vector)
    }
}
