//! A table's entries, in the order of insertion, and the ways to find one.
//!
//! There is no index while they are few, or while their keys are consecutive ints. Ints or characters that lie close
//! together need no hashes.

use super::buffer::Buffer;
use super::cursors::Renumbering;
use super::direct::Span;
use super::index::{Index, Lead, Tags};
use crate::runtime::layout::*;
use crate::runtime::operators::equality::same_key;
use crate::runtime::{Mutator, Value};

const HASHED_AHEAD: usize = 32;
pub(super) const MOST_UNINDEXED: usize = Tags::CAPACITY;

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

/// The address of the characters of a string literal, or of a copy that shares them. Equal literals have the same.
#[inline(always)]
pub(super) fn literal_text(value: Value) -> Option<*const u8> {
    let string = value.as_vector()?;
    (string.0.has(FLAG_SHARED) && !string.has_store() && string.is_frozen()).then(|| string.fields().data as _)
}

/// How a key leads to its position.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Lookup {
    /// Through the index, or the tags while there is none.
    Hashed = LOOKUP_HASHED as u8,
    /// The keys are the ints from `first_key` on, each at its own position.
    Consecutive = LOOKUP_CONSECUTIVE as u8,
    /// Every key has this tag, and the index is a direct one from `first_key` on.
    DirectInts = TAG_INT as u8,
    DirectChars = TAG_CHAR as u8,
}

impl Lookup {
    #[inline(always)]
    pub fn is_direct(self) -> bool {
        matches!(self, Self::DirectInts | Self::DirectChars)
    }
}

#[repr(C)]
pub(super) struct Contents<'gc> {
    pub entries: Buffer<Entry<'gc>>,
    pub index: Index,
    pub first_key: i64,
    pub live: u32,
    /// All entries before this one are removed.
    pub first_live: u32,
    /// Where a loop over the keys is. Its body mostly asks for that key.
    pub visited: u32,
    pub lookup: Lookup,
    /// Whether a loop may hold a cursor.
    pub is_looped: bool,
    /// Until this is set it is a record: it has no index, and each key is a string literal or a copy of one.
    pub is_general: bool,
    pub renumbering: Option<Box<Renumbering>>,
    /// By position, while there is no index. A record that is only read by literals never gets them.
    pub tags: Tags,
}

impl<'gc> Contents<'gc> {
    /// [`Self::position_of`] for any key.
    #[inline(never)]
    pub fn search(&mut self, vm: &mut Mutator<'gc>, key: Value<'gc>) -> (Option<usize>, Option<u32>) {
        if key.tag == TAG_BOOL {
            return self.position_of(vm, key.plain());
        }
        if key.is_unassigned() || self.lookup != Lookup::Hashed {
            return (None, None);
        }
        if let Some(position) = self.visited_position(key) {
            return (Some(position), None);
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
    pub fn glance(&self, vm: &Mutator<'gc>, key: Value<'gc>) -> (Lead, Option<u32>) {
        if matches!(key.tag, TAG_INT | TAG_CHAR) {
            let offset = self.offset_of(key);
            let position = match self.lookup {
                direct if direct as u64 == key.tag => self.index.direct_position(offset),
                Lookup::Hashed => match self.visited_position(key) {
                    None => return self.follow_lead(vm.hash_int(key.bits), key, None),
                    visited => visited,
                },
                Lookup::Consecutive => self.entries.get(offset).filter(|it| it[0].tag == key.tag).map(|_| offset),
                _ => None,
            };
            (position.map_or(Lead::Absent, Lead::Position), None)
        } else if let Some(text) = literal_text(key).filter(|_| !self.is_general) {
            (self.lead_to_field(text), None)
        } else if let Some(position) = self.visited_position(key) {
            (Lead::Position(position), None)
        } else if let Some(text) = short_text(key).filter(|_| self.lookup == Lookup::Hashed) {
            self.follow_lead(vm.hash_block([text.1, text.2]), key, Some(text))
        } else {
            (Lead::Unclear, None)
        }
    }

    /// In a record, where no key's characters need be read. But C code may have unpacked a key.
    #[inline(always)]
    pub fn lead_to_field(&self, text: *const u8) -> Lead {
        for (position, entry) in self.entries.iter().enumerate() {
            match entry[0].as_vector() {
                Some(key) if key.fields().data == text as _ => return Lead::Position(position),
                Some(key) if !key.0.has(FLAG_SHARED) => return Lead::Unclear,
                _ => {}
            }
        }
        Lead::Absent
    }

    #[inline(always)]
    pub fn offset_of(&self, key: Value<'gc>) -> usize {
        key.bits.wrapping_sub(self.first_key) as usize
    }

    /// Whether a key that is added needs the index to be made again. `is_consecutive` tells that it needs none.
    #[inline(always)]
    pub fn needs_index_for(&self, key: Value<'gc>, is_consecutive: bool) -> bool {
        let count = self.entries.len();
        if !self.lookup.is_direct() {
            return !is_consecutive && count >= self.index.capacity().max(MOST_UNINDEXED);
        }
        let has_place = self.lookup as u64 == key.tag && self.offset_of(key) < self.index.direct_places();
        !has_place || count == self.entries.capacity() && self.is_half_removed()
    }

    #[inline(always)]
    pub fn is_half_removed(&self) -> bool {
        self.entries.len() >= 2 * self.live as usize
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
    pub fn position_of(&mut self, vm: &mut Mutator<'gc>, key: Value<'gc>) -> (Option<usize>, Option<u32>) {
        match self.glance(vm, key) {
            (Lead::Position(position), hash) => (Some(position), hash),
            (Lead::Absent, hash) => (None, hash),
            (Lead::Unclear, _) => self.search(vm, key),
        }
    }

    /// Drops the removed entries and makes an index with room to grow, unless there is no memory. `coming` is the key
    /// that will be added next.
    pub fn rebuild(&mut self, vm: &mut Mutator<'gc>, coming: Option<Value<'gc>>, is_young: bool) -> Option<()> {
        self.is_general = true;
        if let Some((lookup, span)) = self.direct_span(coming) {
            self.index = Index::direct(vm, span.places, is_young)?;
            self.compact();
            (self.lookup, self.first_key) = (lookup, span.first);
            for (position, entry) in self.entries.iter().enumerate() {
                self.index.set_direct(self.offset_of(entry[0]), Some(position));
            }
            return Some(());
        }
        self.index = Index::with_room(vm, self.live as usize, is_young)?;
        self.compact();
        self.lookup = Lookup::Hashed;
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

    /// What a direct index would be, if the keys suit one.
    fn direct_span(&self, coming: Option<Value<'gc>>) -> Option<(Lookup, Span)> {
        let keys = self.entries.iter().map(|entry| entry[0]).filter(|key| !key.is_unassigned()).chain(coming);
        let tag = keys.clone().next()?.tag;
        let lookup = [Lookup::DirectInts, Lookup::DirectChars].into_iter().find(|&lookup| lookup as u64 == tag)?;
        // Were it to narrow at any time, keys that come and go at either end could have it made again for each.
        let present = Span { first: self.first_key, places: self.index.direct_places() };
        let kept = Some(present).filter(|_| self.lookup == lookup && !self.is_half_removed());
        let numbers = keys.map(|key| (key.tag == tag).then_some(key.bits));
        Some((lookup, Span::around(numbers, self.live as usize, kept)?))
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
    pub fn shrink(&mut self, vm: &mut Mutator<'gc>, is_young: bool) -> Option<()> {
        let (live, mut entries) = (self.live as usize, Buffer::default());
        entries.grow(vm, (2 * live).max(MOST_UNINDEXED), is_young)?;
        let is_one_run = || self.entries[self.first_live as usize..][..live].iter().all(|it| !it[0].is_unassigned());
        let is_consecutive = self.lookup == Lookup::Consecutive && is_one_run();
        if is_consecutive || live <= MOST_UNINDEXED / 2 {
            self.lookup = if is_consecutive { Lookup::Consecutive } else { Lookup::Hashed };
            self.first_key = self.first_key.wrapping_add(self.first_live.into());
            self.compact();
            (self.index, self.tags) = Default::default();
        } else {
            self.rebuild(vm, None, is_young)?;
        }
        entries.extend(self.entries.iter().copied());
        self.entries = entries;
        Some(())
    }

    /// The position of the first entry at or after the position `from`.
    #[inline]
    pub fn next_live(&mut self, from: usize) -> Option<usize> {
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
    pub fn position_at(&self, cursor: usize) -> usize {
        self.renumbering.as_ref().map_or(cursor, |numbers| numbers.position(cursor, self.visited as usize))
    }

    #[inline]
    pub fn position_of_cursor(&self, cursor: usize) -> Option<usize> {
        let Some(numbers) = &self.renumbering else { return Some(cursor) };
        Some(self.position_at(cursor)).filter(|&position| numbers.cursor(position) == cursor)
    }

    pub fn outside_bytes(&self) -> usize {
        let renumbering = self.renumbering.as_ref().map_or(0, |numbers| numbers.bytes());
        self.entries.outside_bytes() + self.index.0.outside_bytes() + renumbering
    }
}
