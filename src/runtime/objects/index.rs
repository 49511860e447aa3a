//! How a table finds the position of a key from its hash.
//!
//! A byte of each hash, its *tag*, is kept in a word that is searched all at once. So a collision costs no branch, and
//! few keys are read but the one that is wanted. A small table has one such word. A larger one has buckets, each with
//! a word of tags and the positions that go with them; a key whose bucket is full goes in the next.

use bytemuck::{Pod, Zeroable};

use super::buffer::Buffer;
use crate::runtime::Mutator;

const SLOTS: usize = 6;
/// With more than this in the average bucket, searches would often go on to the next.
const MOST_LOAD: usize = 4;
const FEWEST_BUCKETS: usize = 4;
/// A count of overflows stays at this once it gets there.
const COUNTLESS: u64 = 0xffff;

/// Up to eight tags. A place without one is zero.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Tags(u64);

impl Tags {
    pub const CAPACITY: usize = 8;

    #[inline(always)]
    fn of(hash: u32) -> u8 {
        ((hash >> 24) as u8).max(1)
    }

    /// The places, among those that `wanted` has a bit in, that hold `byte`.
    #[inline(always)]
    fn places_of(self, byte: u8, wanted: u64) -> impl Iterator<Item = usize> {
        const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let differences = self.0 ^ (u64::from(byte) * 0x0101_0101_0101_0101);
        let mut equal = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS) & wanted;
        std::iter::from_fn(move || {
            let place = (equal != 0).then(|| equal.trailing_zeros() as usize / 8)?;
            equal &= equal - 1;
            Some(place)
        })
    }

    /// The first of those, in fewer steps: a borrow can spoil only the places after it.
    #[inline(always)]
    fn first_place_of(self, byte: u8, wanted: u64) -> Option<usize> {
        const ONES: u64 = 0x0101_0101_0101_0101;
        let differences = self.0 ^ (u64::from(byte) * ONES);
        let equal = differences.wrapping_sub(ONES) & !differences & ONES << 7 & wanted;
        (equal != 0).then(|| equal.trailing_zeros() as usize / 8)
    }

    /// The places that may be those of a key with `hash`.
    #[inline(always)]
    pub fn candidates(self, hash: u32) -> impl Iterator<Item = usize> {
        self.places_of(Self::of(hash), u64::MAX)
    }

    /// Among `count` keys, of which the last may have no tags yet.
    #[inline(always)]
    pub fn lead(self, hash: u32, count: usize) -> Lead {
        match self.first_place_of(Self::of(hash), u64::MAX) {
            Some(position) => Lead::Position(position),
            None if self.first_free() >= count => Lead::Absent,
            None => Lead::Unclear,
        }
    }

    /// The first place without a tag, or the capacity.
    #[inline(always)]
    pub fn first_free(self) -> usize {
        self.first_place_of(0, u64::MAX).unwrap_or(Self::CAPACITY)
    }

    #[inline(always)]
    pub fn set(&mut self, place: usize, hash: u32) {
        self.clear(place);
        self.0 |= u64::from(Self::of(hash)) << (8 * place);
    }

    #[inline(always)]
    pub fn clear(&mut self, place: usize) {
        self.0 &= !(0xff << (8 * place));
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Bucket {
    /// The two bytes above the tags count the keys that have passed this bucket for a later one.
    tags: Tags,
    positions: [u32; SLOTS],
}

impl Bucket {
    const TAG_BITS: u64 = (1 << (8 * SLOTS)) - 1;

    #[inline(always)]
    fn overflows(&self) -> u64 {
        self.tags.0 >> (8 * SLOTS)
    }

    fn count_overflow(&mut self, change: i64) {
        if self.overflows() != COUNTLESS {
            self.tags.0 = self.tags.0.wrapping_add_signed(change << (8 * SLOTS));
        }
    }
}

/// It has no buckets, or a power of two of them. Each lies within a cache line, unless the table is young. A
/// [direct](super::direct) one uses their memory in its own way.
#[derive(Default)]
#[repr(transparent)]
pub(super) struct Index(pub Buffer<Bucket, 64>);

/// Where a search has found its key.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub position: usize,
    bucket: usize,
    slot: usize,
}

/// What the first step of a search tells.
#[derive(Clone, Copy)]
pub(super) enum Lead {
    Position(usize),
    Absent,
    Unclear,
}

impl Index {
    /// An empty one in which `count` keys leave room for half as many again. `is_young` tells the age of its table.
    pub fn with_room(vm: &mut Mutator, count: usize, is_young: bool) -> Option<Self> {
        Self::zeroed(vm, ((count + count / 2) / MOST_LOAD + 1).next_power_of_two().max(FEWEST_BUCKETS), is_young)
    }

    pub fn zeroed(vm: &mut Mutator, count: usize, is_young: bool) -> Option<Self> {
        let mut buckets = Buffer::default();
        buckets.grow(vm, count, is_young)?;
        buckets.extend(std::iter::repeat(Bucket::default()));
        Some(Self(buckets))
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many keys it may be given.
    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.0.len() * MOST_LOAD
    }

    #[inline(always)]
    fn wrap(&self, bucket: usize) -> usize {
        bucket & self.0.len().wrapping_sub(1)
    }

    #[inline(always)]
    pub fn lead(&self, hash: u32) -> Lead {
        let Some(bucket) = self.0.get(self.wrap(hash as usize)) else { return Lead::Unclear };
        match bucket.tags.first_place_of(Tags::of(hash), Bucket::TAG_BITS) {
            Some(slot) => bucket.positions.get(slot).map_or(Lead::Unclear, |&it| Lead::Position(it as usize)),
            None if bucket.overflows() == 0 => Lead::Absent,
            None => Lead::Unclear,
        }
    }

    /// `is_key` is asked about positions.
    #[inline(always)]
    pub fn find(&self, hash: u32, is_key: impl Fn(usize) -> bool) -> Option<Found> {
        let home = self.wrap(hash as usize);
        let mut place = home;
        loop {
            let bucket = self.0.get(place)?;
            for slot in bucket.tags.places_of(Tags::of(hash), Bucket::TAG_BITS) {
                let position = *bucket.positions.get(slot)? as usize;
                if is_key(position) {
                    return Some(Found { position, bucket: place, slot });
                }
            }
            place = self.wrap(place + 1);
            if bucket.overflows() == 0 || place == home {
                return None;
            }
        }
    }

    /// It holds fewer keys than its capacity.
    #[inline(always)]
    pub fn insert(&mut self, hash: u32, position: usize) {
        let mut place = self.wrap(hash as usize);
        loop {
            let bucket = &mut self.0[place];
            if let slot @ 0..SLOTS = bucket.tags.first_free() {
                bucket.tags.set(slot, hash);
                return bucket.positions[slot] = position as u32;
            }
            bucket.count_overflow(1);
            place = self.wrap(place + 1);
        }
    }

    #[inline]
    pub fn remove(&mut self, hash: u32, found: Found) {
        self.0[found.bucket].tags.clear(found.slot);
        let mut place = self.wrap(hash as usize);
        while place != found.bucket {
            self.0[place].count_overflow(-1);
            place = self.wrap(place + 1);
        }
    }
}
