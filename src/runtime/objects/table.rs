//! Tables: entries in the order of insertion, and an index over them.
//!
//! A table has no index while it is small, or while its keys are consecutive ints.

#![allow(unsafe_code)]

use std::ptr::NonNull;

use super::buffer::Buffer;
use super::cursors::Renumbering;
use super::index::{Index, Lead, Tags};
use crate::prelude::Class;
use crate::runtime::heap::{LARGEST_CELL, Object};
use crate::runtime::layout::*;
use crate::runtime::operators::equality::same_key;
use crate::runtime::value::{Brand, handle};
use crate::runtime::{Mutator, Result, Value};

const FIRST_CAPACITY: usize = 4;
const HASHED_AHEAD: usize = 32;
const MOST_UNINDEXED: usize = Tags::CAPACITY;
/// A table with room for more entries than this gives room back when it is less than an eighth full.
const NEVER_SHRUNK: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Table<'gc>(pub(in crate::runtime) Object, Brand<'gc>);

handle!(Table);

/// A key and its value. A removed entry's key is unassigned.
type Entry<'gc> = [Value<'gc>; 2];

/// The length of a string, and its bytes with zeros after them.
type ShortText = (usize, u64, u64);

#[inline(always)]
fn short_text(value: Value) -> Option<ShortText> {
    let bytes = value.as_vector()?.bytes()?;
    let [low, high] = bytes.short()?;
    Some((bytes.as_slice().len(), low, high))
}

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
    assert!(offset_of!(TableObject, contents.consecutive) == offset_of!(RawTable, is_consecutive));
    assert!(offset_of!(TableObject, contents.live) == offset_of!(RawTable, live));
    assert!(size_of::<TableObject>() == size_of::<RawTable>() && Table::SIZE == size_of::<RawTable>());
};

#[derive(Default)]
#[repr(C)]
struct Contents<'gc> {
    entries: Buffer<Entry<'gc>>,
    index: Index,
    /// The key that belongs at position 0, if `consecutive`.
    first_key: i64,
    live: u32,
    /// All entries before this one are removed.
    first_live: u32,
    /// Where a loop over the keys is. Its body mostly asks for that key.
    visited: u32,
    consecutive: bool,
    /// Whether a loop may hold a cursor.
    is_looped: bool,
    renumbering: Option<Box<Renumbering>>,
    /// By position, while there is no index. A record that is only read by its literal keys never gets them.
    tags: Tags,
}

impl<'gc> Contents<'gc> {
    /// [`Self::position_of`] for any key.
    #[inline(never)]
    fn search(&mut self, vm: &mut Mutator<'gc>, key: Value<'gc>) -> (Option<usize>, Option<u32>) {
        if key.tag == TAG_BOOL {
            return self.position_of(vm, key.plain());
        }
        if key.is_unassigned() || self.consecutive {
            return (None, None);
        }
        let hash = vm.hash_key(key);
        if self.index.is_empty() && self.tags.first_free() < self.entries.len() {
            self.add_tags(vm);
        }
        let is_key = |position: usize| self.entries.get(position).is_some_and(|entry| same_key(vm, entry[0], key));
        let position = match self.index.is_empty() {
            true => self.tags.candidates(hash).find(|&position| is_key(position)),
            false => self.index.find(hash, is_key).map(|found| found.position),
        };
        (position, Some(hash))
    }

    #[inline(never)]
    fn add_tags(&mut self, vm: &mut Mutator<'gc>) {
        for position in self.tags.first_free()..self.entries.len() {
            self.tags.set(position, vm.hash_key(self.entries[position][0]));
        }
    }

    #[inline(always)]
    fn visited_position(&self, key: Value<'gc>) -> Option<usize> {
        let is_key = |entry: &Entry| entry[0].bits == key.bits && entry[0].tag == key.tag && !key.is_unassigned();
        Some(self.visited as usize).filter(|&position| self.is_looped && self.entries.get(position).is_some_and(is_key))
    }

    /// Settles most searches for an int or a short string with no loop and no call. It gives the key's hash too, if
    /// that was needed.
    #[inline(always)]
    fn glance(&self, vm: &Mutator<'gc>, key: Value<'gc>) -> (Lead, Option<u32>) {
        if matches!(key.tag, TAG_INT | TAG_CHAR) {
            if !self.consecutive {
                return self.follow_lead(vm.hash_int(key.bits), key, None);
            }
            let position = key.bits.wrapping_sub(self.first_key) as usize;
            let is_there = self.entries.get(position).is_some_and(|entry| entry[0].tag == key.tag);
            (if is_there { Lead::Position(position) } else { Lead::Absent }, None)
        } else if let Some(position) = self.visited_position(key) {
            (Lead::Position(position), None)
        } else if let Some(text) = short_text(key).filter(|_| !self.consecutive) {
            self.follow_lead(vm.hash_block([text.1, text.2]), key, Some(text))
        } else {
            (Lead::Unclear, None)
        }
    }

    #[inline(always)]
    fn follow_lead(&self, hash: u32, key: Value<'gc>, text: Option<ShortText>) -> (Lead, Option<u32>) {
        let lead = if self.index.is_empty() { self.tags.lead(hash, self.entries.len()) } else { self.index.lead(hash) };
        let Lead::Position(position) = lead else { return (lead, Some(hash)) };
        match self.entries.get(position) {
            Some(&[found, _]) if found.bits == key.bits && found.tag == key.tag => (lead, Some(hash)),
            Some(&[found, _]) if text.is_some() && short_text(found) == text => (lead, Some(hash)),
            _ => (Lead::Unclear, None),
        }
    }

    /// Also gives the key's hash, if it was needed.
    #[inline(always)]
    fn position_of(&mut self, vm: &mut Mutator<'gc>, key: Value<'gc>) -> (Option<usize>, Option<u32>) {
        match self.glance(vm, key) {
            (Lead::Position(position), hash) => (Some(position), hash),
            (Lead::Absent, hash) => (None, hash),
            (Lead::Unclear, _) => self.search(vm, key),
        }
    }

    /// Drops the removed entries and makes an index with room to grow, unless there is no memory.
    fn rebuild(&mut self, vm: &mut Mutator<'gc>, is_young: bool) -> Option<()> {
        self.index = Index::with_room(vm, self.live as usize, is_young)?;
        self.compact();
        self.consecutive = false;
        // Hashed ahead, the keys and then the buckets of a large table are fetched from memory many at a time.
        for (batch, entries) in self.entries.chunks(HASHED_AHEAD).enumerate() {
            let mut hashes = [0; HASHED_AHEAD];
            hashes.iter_mut().zip(entries).for_each(|(hash, entry)| *hash = vm.hash_key(entry[0]));
            for (position, &hash) in (batch * HASHED_AHEAD..).zip(&hashes[..entries.len()]) {
                self.index.insert(hash, position);
            }
        }
        Some(())
    }

    /// Drops the removed entries, which leaves the index wrong.
    fn compact(&mut self) {
        let count = self.entries.len();
        if self.live as usize == count {
            return;
        }
        if self.is_looped {
            let staying = (0..count).filter(|&position| !self.entries[position][0].is_unassigned());
            self.renumbering = Some(self.renumbering.take().unwrap_or_default().keeping(staying, count).into());
        }
        self.entries.retain(|entry| !entry[0].is_unassigned());
        (self.first_live, self.tags) = (0, Tags::default());
    }

    /// Moves the entries to less room, unless there is no memory for that.
    fn shrink(&mut self, vm: &mut Mutator<'gc>, is_young: bool) -> Option<()> {
        let (live, mut entries) = (self.live as usize, Buffer::default());
        entries.grow(vm, (2 * live).max(MOST_UNINDEXED), is_young)?;
        let is_one_run = || self.entries[self.first_live as usize..][..live].iter().all(|it| !it[0].is_unassigned());
        if self.consecutive && is_one_run() || live <= MOST_UNINDEXED / 2 {
            self.consecutive &= is_one_run();
            self.first_key = self.first_key.wrapping_add(self.first_live.into());
            self.compact();
            (self.index, self.tags) = Default::default();
        } else {
            self.rebuild(vm, is_young)?;
        }
        entries.extend(self.entries.iter().copied());
        self.entries = entries;
        Some(())
    }

    /// The position of the first entry at or after the position `from`.
    #[inline]
    fn next_live(&mut self, from: usize) -> Option<usize> {
        let from = from.max(self.first_live as usize);
        let mut position = from;
        while self.entries.get(position)?[0].is_unassigned() {
            position = (position + 1).max(self.entries[position][0].bits as usize);
        }
        if position > from {
            // The run of removed entries is skipped at once next time.
            self.entries[from][0].bits = position as i64;
        }
        Some(position)
    }

    #[inline]
    fn position_at(&self, cursor: usize) -> usize {
        self.renumbering.as_ref().map_or(cursor, |numbers| numbers.position(cursor, self.visited as usize))
    }

    #[inline]
    fn position_of_cursor(&self, cursor: usize) -> Option<usize> {
        let Some(numbers) = &self.renumbering else { return Some(cursor) };
        Some(self.position_at(cursor)).filter(|&position| numbers.cursor(position) == cursor)
    }

    fn outside_bytes(&self) -> usize {
        let renumbering = self.renumbering.as_ref().map_or(0, |numbers| numbers.bytes());
        self.entries.outside_bytes() + self.index.0.outside_bytes() + renumbering
    }
}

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

    /// As the last step of [`Self::locate`], it leaves that no registers to save.
    #[inline(never)]
    fn locate_by_search(self, vm: &mut Mutator<'gc>, key: Value<'gc>) -> *mut Value<'gc> {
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

    /// Adds to a young, small table whose keys are string literals, none of which need be read. Tells whether it has.
    #[inline]
    pub fn add_field(self, vm: &mut Mutator<'gc>, key: Value<'gc>, value: Value<'gc>) -> bool {
        let is_literal = |key: Value| key.as_vector().is_some_and(|string| string.0.has(FLAG_PERMANENT));
        let Contents { entries, index, live, consecutive, .. } = self.contents();
        let is_added = !self.0.has(FLAG_OLD | FLAG_FROZEN)
            && is_literal(key)
            && entries.len() < MOST_UNINDEXED
            && index.is_empty()
            && entries.iter().all(|entry| entry[0].bits != key.bits && is_literal(entry[0]))
            && entries.grow(vm, MOST_UNINDEXED, true).is_some();
        if is_added {
            entries.push([key, value]);
            (*live, *consecutive) = (*live + 1, false);
        }
        is_added
    }

    #[inline(always)]
    fn add(self, vm: &mut Mutator<'gc>, key: Value<'gc>, hash: Option<u32>) -> Result<usize> {
        if key.is_unassigned() {
            return Err(vm.raise(Class::Optype, "a key cannot be an undefined value"));
        }
        let contents = self.contents();
        let count = contents.entries.len();
        if count == 0 && contents.index.is_empty() {
            (contents.consecutive, contents.first_key) = (key.tag == TAG_INT, key.bits);
        }
        let is_next = key.tag == TAG_INT && key.bits == contents.first_key.wrapping_add(count as i64);
        let consecutive = contents.consecutive && is_next && count <= 2 * contents.live as usize + MOST_UNINDEXED;
        let needs_index = !consecutive && count >= contents.index.capacity().max(MOST_UNINDEXED);
        if needs_index || count == contents.entries.capacity() {
            self.make_room(vm, needs_index)?;
        }
        contents.consecutive = consecutive;
        let position = contents.entries.len();
        contents.entries.push([key, Value::NIL]);
        contents.live += 1;
        if !contents.index.is_empty() {
            contents.index.insert(hash.unwrap_or_else(|| vm.hash_key(key)), position);
        } else if let Some(hash) = hash.filter(|_| position < MOST_UNINDEXED) {
            contents.tags.set(position, hash);
        }
        vm.element_barrier(self.0, position + 1, position, key);
        Ok(position)
    }

    #[inline(never)]
    fn make_room(self, vm: &mut Mutator<'gc>, needs_index: bool) -> Result<()> {
        let (contents, is_young) = (self.contents(), !self.0.has(FLAG_OLD));
        let (count, before) = (contents.entries.len(), contents.outside_bytes());
        let capacity = if count < contents.entries.capacity() { count } else { FIRST_CAPACITY.max(2 * count) };
        if needs_index && count > contents.live as usize {
            self.touch(vm);
        }
        let has_room = contents.entries.grow(vm, capacity, is_young).is_some()
            && (!needs_index || contents.rebuild(vm, is_young).is_some());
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
        let (from, mut entries, mut index) = (self.contents(), Buffer::default(), Buffer::default());
        if entries.grow(vm, from.entries.len(), true).and_then(|()| index.grow(vm, from.index.0.len(), true)).is_none()
        {
            return Err(vm.no_memory(format_args!("a table of {} entries", self.len())));
        }
        entries.extend(from.entries.iter().copied());
        index.extend(from.index.0.iter().copied());
        let copy = vm.new_table();
        *copy.contents() = Contents { entries, index: Index(index), is_looped: false, renumbering: None, ..*from };
        copy.count_growth(vm, 0);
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
    pub fn new_table(&mut self) -> Table<'gc> {
        let object = self.allocate(KIND_TABLE, 0, Table::SIZE);
        // SAFETY: it was just made.
        unsafe { (&raw mut (*object.address().cast::<TableObject>()).contents).write(Contents::default()) };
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
