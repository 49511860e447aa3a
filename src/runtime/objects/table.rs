//! Tables: their handle, their changes, and their place in the heap.

#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::index::Lead;
use super::table_contents::{Contents, Lookup, MOST_UNINDEXED, literal_text};
use crate::prelude::Class;
use crate::runtime::heap::{LARGEST_CELL, Object};
use crate::runtime::layout::*;
use crate::runtime::operators::equality::same_key;
use crate::runtime::value::{Brand, handle};
use crate::runtime::{Mutator, Result, Value};

const FIRST_CAPACITY: usize = 4;
/// A table with room for more entries than this gives room back when it is less than an eighth full.
const NEVER_SHRUNK: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Table<'gc>(pub(in crate::runtime) Object, Brand<'gc>);

handle!(Table);

#[repr(C)]
struct TableObject<'gc> {
    header: Header,
    contents: Contents<'gc>,
}

// C reads and builds tables as `RawTable`.
const _: () = {
    use std::mem::offset_of;
    assert!(offset_of!(TableObject, contents.entries) == offset_of!(RawTable, entries));
    assert!(offset_of!(TableObject, contents.index) == offset_of!(RawTable, index));
    assert!(offset_of!(TableObject, contents.lookup) == offset_of!(RawTable, lookup));
    assert!(offset_of!(TableObject, contents.live) == offset_of!(RawTable, live));
    assert!(size_of::<TableObject>() == size_of::<RawTable>() && Table::SIZE == size_of::<RawTable>());
};

impl<'gc> Table<'gc> {
    pub(in crate::runtime) const SIZE: usize = size_of::<TableObject>().next_multiple_of(16);

    /// # Safety
    /// `raw` points to a live table.
    #[inline]
    pub unsafe fn from_raw(raw: *mut std::ffi::c_void) -> Self {
        Self::of(unsafe { Object::at(raw.cast()) })
    }

    /// No method holds one of these across a call that could take another for writing.
    #[inline]
    fn contents<'a>(self) -> &'a mut Contents<'gc> {
        // SAFETY: the handle's invariant.
        unsafe { &mut (*self.0.address().cast::<TableObject>()).contents }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.contents().live as usize
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn is_frozen(self) -> bool {
        self.0.has(FLAG_FROZEN)
    }

    /// Where the value is, until the table changes; or null. A store there needs [`Self::touch`].
    #[inline(always)]
    pub fn locate(self, vm: &mut Mutator<'gc>, key: Value<'gc>) -> *mut Value<'gc> {
        match self.contents().glance(vm, key).0 {
            Lead::Position(position) => {
                self.contents().entries.as_mut_ptr().wrapping_add(position).cast::<Value>().wrapping_add(1)
            }
            Lead::Absent => std::ptr::null_mut(),
            Lead::Unclear => self.locate_by_search(vm, key),
        }
    }

    /// [`Self::locate`] for a key that is no int or character, or that a glance has not settled. As the last step
    /// there, it leaves that no registers to save; a function that could unwind would not be jumped to.
    #[inline(never)]
    #[expect(improper_ctypes_definitions, reason = "only Rust calls it")]
    pub(in crate::runtime) extern "C" fn locate_by_search(
        self,
        vm: &mut Mutator<'gc>,
        key: Value<'gc>,
    ) -> *mut Value<'gc> {
        let contents = self.contents();
        contents.search(vm, key).0.map_or(std::ptr::null_mut(), |position| &raw mut contents.entries[position][1])
    }

    /// As [`Self::locate`], with the entry's position.
    #[inline(always)]
    pub fn locate_entry(self, vm: &mut Mutator<'gc>, key: Value<'gc>) -> Option<(usize, *mut Value<'gc>)> {
        let contents = self.contents();
        contents.position_of(vm, key).0.map(|position| (position, &raw mut contents.entries[position][1]))
    }

    pub fn get(self, vm: &mut Mutator<'gc>, key: Value<'gc>) -> Option<Value<'gc>> {
        let contents = self.contents();
        contents.position_of(vm, key).0.map(|position| contents.entries[position][1])
    }

    /// The write barrier, for those who store into it directly.
    #[inline]
    pub fn touch(self, vm: &mut Mutator<'gc>) {
        vm.heap.remember(self.0);
    }

    #[inline]
    fn check_mutable(self, vm: &mut Mutator<'gc>) -> Result<()> {
        if self.is_frozen() { Err(vm.raise(Class::Immutable, "cannot change an immutable table")) } else { Ok(()) }
    }

    /// Freezes `key`, and tells whether it is new.
    #[inline(always)]
    pub fn insert(self, vm: &mut Mutator<'gc>, key: Value<'gc>, value: Value<'gc>) -> Result<bool> {
        self.check_mutable(vm)?;
        let contents = self.contents();
        let (found, hash) = contents.position_of(vm, key);
        key.freeze();
        let position = match found {
            Some(position) => position,
            None => self.add(vm, key.plain(), hash)?,
        };
        contents.entries[position][1] = value;
        vm.element_barrier(self.0, contents.entries.len(), position, value);
        Ok(found.is_none())
    }

    /// [`Self::insert`], if this is a young record that stays one.
    #[inline(always)]
    pub fn insert_field(self, vm: &mut Mutator<'gc>, key: Value<'gc>, value: Value<'gc>) -> Option<bool> {
        let contents = self.contents();
        let text = literal_text(key).filter(|_| !contents.is_general && !self.0.has(FLAG_OLD | FLAG_FROZEN))?;
        match contents.lead_to_field(text) {
            Lead::Position(position) => {
                contents.entries[position][1] = value;
                return Some(false);
            }
            Lead::Absent if contents.entries.len() < MOST_UNINDEXED => {}
            _ => return None,
        }
        if contents.entries.len() == contents.entries.capacity() {
            contents.entries.grow(vm, MOST_UNINDEXED, true)?;
        }
        contents.entries.push([key, value]);
        contents.live += 1;
        Some(true)
    }

    #[inline(always)]
    fn add(self, vm: &mut Mutator<'gc>, key: Value<'gc>, hash: Option<u32>) -> Result<usize> {
        if key.is_unassigned() {
            return Err(vm.raise(Class::Optype, "a key cannot be an undefined value"));
        }
        let contents = self.contents();
        let count = contents.entries.len();
        contents.is_general = contents.is_general || literal_text(key).is_none();
        if count == 0 && contents.index.is_empty() && key.tag == TAG_INT {
            (contents.lookup, contents.first_key) = (Lookup::Consecutive, key.bits);
        }
        let is_consecutive = contents.lookup == Lookup::Consecutive
            && key.tag == TAG_INT
            && contents.offset_of(key) == count
            && count <= 2 * contents.live as usize + MOST_UNINDEXED;
        let needs_index = contents.needs_index_for(key, is_consecutive);
        if needs_index || count == contents.entries.capacity() {
            self.make_room(vm, needs_index.then_some(key))?;
        }
        if contents.lookup == Lookup::Consecutive && !is_consecutive {
            contents.lookup = Lookup::Hashed;
        }
        let position = contents.entries.len();
        contents.entries.push([key, Value::NIL]);
        contents.live += 1;
        if contents.lookup.is_direct() {
            contents.index.set_direct(contents.offset_of(key), Some(position));
        } else if !contents.index.is_empty() {
            contents.index.insert(hash.unwrap_or_else(|| vm.hash_key(key)), position);
        } else if let Some(hash) = hash.filter(|_| position < MOST_UNINDEXED) {
            contents.tags.set(position, hash);
        }
        vm.element_barrier(self.0, position + 1, position, key);
        Ok(position)
    }

    /// For one more entry. Its key is given if that needs a new index.
    #[inline(never)]
    fn make_room(self, vm: &mut Mutator<'gc>, to_index: Option<Value<'gc>>) -> Result<()> {
        let (contents, is_young) = (self.contents(), !self.0.has(FLAG_OLD));
        let (count, before) = (contents.entries.len(), contents.outside_bytes());
        let gains_room = to_index.is_some() && count > 0 && contents.is_half_removed();
        let is_full = count == contents.entries.capacity() && !gains_room;
        let capacity = if is_full { FIRST_CAPACITY.max(2 * count) } else { count };
        if to_index.is_some() && count > contents.live as usize {
            self.touch(vm);
        }
        let has_room = contents.entries.grow(vm, capacity, is_young).is_some()
            && (to_index.is_none() || contents.rebuild(vm, to_index, is_young).is_some());
        self.count_growth(vm, before);
        if has_room { Ok(()) } else { Err(vm.no_memory(format_args!("a table of {count} entries"))) }
    }

    #[inline]
    fn count_growth(self, vm: &mut Mutator<'gc>, before: usize) {
        if self.outside_bytes() > before {
            vm.count_outside(self.0, self.outside_bytes() - before);
        }
    }

    /// The other entries keep their cursors, so a loop over the table may remove as it goes.
    pub fn remove(self, vm: &mut Mutator<'gc>, key: Value<'gc>) -> Result<Option<Value<'gc>>> {
        self.check_mutable(vm)?;
        let (contents, key) = (self.contents(), key.plain());
        let position = if contents.index.is_empty() {
            contents.position_of(vm, key).0
        } else if contents.lookup.is_direct() {
            contents.position_of(vm, key).0.inspect(|_| contents.index.set_direct(contents.offset_of(key), None))
        } else {
            let hash = vm.hash_key(key);
            let found = contents.index.find(hash, |position| same_key(vm, contents.entries[position][0], key));
            found.inspect(|&found| contents.index.remove(hash, found)).map(|found| found.position)
        };
        let Some(position) = position else { return Ok(None) };
        let [_, value] = std::mem::replace(&mut contents.entries[position], [Value::UNASSIGNED; 2]);
        contents.live -= 1;
        // Under a loop, an entry that is added later must not take a cursor that the loop has passed.
        while !contents.is_looped && contents.entries.last().is_some_and(|entry| entry[0].is_unassigned()) {
            contents.entries.pop();
            if contents.entries.len() < MOST_UNINDEXED {
                contents.tags.clear(contents.entries.len());
            }
        }
        contents.first_live = contents.next_live(0).unwrap_or(contents.entries.len()) as u32;
        if contents.entries.capacity() > NEVER_SHRUNK.max(8 * contents.live as usize) {
            self.shrink(vm);
        }
        Ok(Some(value))
    }

    #[cold]
    fn shrink(self, vm: &mut Mutator<'gc>) {
        self.touch(vm);
        self.contents().shrink(vm, !self.0.has(FLAG_OLD));
        vm.count_outside(self.0, 0);
    }

    /// The first cursor of an entry at or after `from`. A loop that calls [`Self::visit_key`] visits every entry that
    /// is not removed first, those that are added meanwhile too.
    #[inline]
    pub fn next_position(self, from: usize) -> Option<usize> {
        let contents = self.contents();
        let position = contents.next_live(contents.position_at(from))?;
        Some(contents.renumbering.as_ref().map_or(position, |numbers| numbers.cursor(position)))
    }

    /// Where the first entry at or after the position `from` is, for C code. A store there needs [`Self::touch`].
    pub fn lend_entry_from(self, from: usize) -> Option<*mut Value<'gc>> {
        let entry = self.contents().entries.get_mut(from..)?.iter_mut().find(|entry| !entry[0].is_unassigned())?;
        entry[1] = entry[1].plain();
        Some(entry.as_mut_ptr())
    }

    fn entry(self, position: usize) -> Option<(Value<'gc>, Value<'gc>)> {
        self.contents().entries.get(position).filter(|entry| !entry[0].is_unassigned()).map(|&entry| entry.into())
    }

    /// The key and the value at a cursor, if an entry has it.
    #[inline]
    pub fn entry_at(self, cursor: usize) -> Option<(Value<'gc>, Value<'gc>)> {
        self.entry(self.contents().position_of_cursor(cursor)?)
    }

    /// The key at a cursor, or an unassigned value, for a loop over the keys.
    #[inline]
    pub fn visit_key(self, cursor: usize) -> Value<'gc> {
        let contents = self.contents();
        let Some(position) = contents.position_of_cursor(cursor) else { return Value::UNASSIGNED };
        (contents.visited, contents.is_looped) = (position as u32, true);
        contents.entries.get(position).map_or(Value::UNASSIGNED, |entry| entry[0])
    }

    /// The keys and values, in the order of insertion.
    pub fn iter(self) -> impl Iterator<Item = (Value<'gc>, Value<'gc>)> {
        let first = self.contents().first_live as usize;
        (first..self.contents().entries.len()).filter_map(move |position| self.entry(position))
    }

    /// A mutable copy.
    pub fn copy(self, vm: &mut Mutator<'gc>) -> Result<Self> {
        let copy = vm.new_table();
        let (from, to) = (self.contents(), copy.contents());
        let has_room = to.entries.copy_from(vm, &from.entries).and_then(|()| to.index.0.copy_from(vm, &from.index.0));
        copy.count_growth(vm, 0);
        if has_room.is_none() {
            return Err(vm.no_memory(format_args!("a table of {} entries", self.len())));
        }
        (to.first_key, to.live, to.first_live, to.tags) = (from.first_key, from.live, from.first_live, from.tags);
        (to.lookup, to.is_general) = (from.lookup, from.is_general);
        Ok(copy)
    }

    #[inline]
    pub(in crate::runtime) fn outside_bytes(self) -> usize {
        self.contents().outside_bytes()
    }

    /// The size of the cell that this young table needs.
    pub(in crate::runtime) fn old_size(self) -> usize {
        let entries = &self.contents().entries;
        let inline = Self::SIZE + size_of_val(&**entries);
        if entries.outside_bytes() == 0 && inline <= LARGEST_CELL { inline } else { Self::SIZE }
    }

    /// Takes its arrays out of the nursery.
    ///
    /// # Safety
    /// It is a fresh copy of a young table's header, in a cell of `old_size` bytes.
    pub(in crate::runtime) unsafe fn settle(self, cell: usize) {
        unsafe {
            let spare = NonNull::new_unchecked(self.0.address().add(Self::SIZE));
            self.contents().entries.settle(spare, cell - Self::SIZE);
            self.contents().index.0.settle(spare, 0);
        }
        if self.outside_bytes() > 0 {
            self.0.set_flags(FLAG_OWNER);
        }
    }

    /// # Safety
    /// It is dead.
    pub(in crate::runtime) unsafe fn release(self) {
        unsafe { std::ptr::drop_in_place(self.contents()) }
    }

    /// # Safety
    /// Only the collector is running.
    #[inline]
    pub(in crate::runtime) unsafe fn keys_and_values_mut<'a>(self) -> &'a mut [Value<'gc>] {
        self.contents().entries.as_flattened_mut()
    }

    /// # Safety
    /// Only the collector is running.
    #[inline]
    pub(in crate::runtime) unsafe fn logged_mut<'a>(self, position: usize) -> &'a mut [Value<'gc>] {
        self.contents().entries.get_mut(position).map_or(&mut [], |entry| entry)
    }
}

impl<'gc> Mutator<'gc> {
    #[inline(always)]
    pub fn new_table(&mut self) -> Table<'gc> {
        let object = self.allocate(KIND_TABLE, 0, Table::SIZE);
        // SAFETY: it was just made, and empty contents are zeros but for the arrays' addresses. Built on the stack in
        // other steps than they are copied in, they would stall the processor.
        unsafe {
            let contents = &raw mut (*object.address().cast::<TableObject>()).contents;
            contents.write_bytes(0, 1);
            (&raw mut (*contents).entries).write(Default::default());
            (&raw mut (*contents).index).write(Default::default());
        }
        Table::of(object)
    }

    /// For a literal that native code has left to the runtime. It goes in the nursery whatever the memory limit says.
    /// `fields` has each key and then its value. The keys are different string literals, and need no index.
    pub(in crate::runtime) fn record(&mut self, fields: &[Value<'gc>]) -> Table<'gc> {
        let (table, entries) = (self.new_table(), self.allocate_bytes(size_of_val(fields)).cast::<Value>());
        // SAFETY: both were just made.
        unsafe {
            entries.copy_from_nonoverlapping(fields.as_ptr(), fields.len());
            let (raw, count) = (&mut *table.0.address().cast::<RawTable>(), fields.len() as u32 / 2);
            (raw.entries, raw.length, raw.capacity, raw.live) = (entries.cast(), count, count, count);
        }
        table
    }
}
