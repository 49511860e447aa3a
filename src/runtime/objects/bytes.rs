//! Short byte strings, read and copied a block at a time: a loop over their length would be mispredicted.
//!
//! Invariant: [`BLOCK`] bytes past the end of any vector's elements may be read, and as many past the top of the
//! nursery written, since all memory of the heap is allocated with so many to spare.

#![allow(unsafe_code)]

use std::cmp::Ordering;

use super::{Element, Elements, Vector};
use crate::runtime::Mutator;
use crate::runtime::layout::*;

pub(in crate::runtime) const BLOCK: usize = 16;

/// `copy_nonoverlapping`, with no call for a few bytes: two moves that overlap cover any count up to twice their size.
///
/// # Safety
/// As there.
#[inline(always)]
pub(super) unsafe fn copy_bytes(from: *const u8, to: *mut u8, count: usize) {
    #[inline(always)]
    unsafe fn ends<const SIZE: usize>(from: *const u8, to: *mut u8, count: usize) {
        unsafe {
            to.copy_from_nonoverlapping(from, SIZE);
            to.add(count - SIZE).copy_from_nonoverlapping(from.add(count - SIZE), SIZE);
        }
    }
    unsafe {
        match count {
            0 => {}
            8..=16 => ends::<8>(from, to, count),
            17..=32 => ends::<16>(from, to, count),
            33..=64 => ends::<32>(from, to, count),
            _ => to.copy_from_nonoverlapping(from, count),
        }
    }
}

/// Bytes that a block of readable memory follows. Those of a vector are good until it changes.
#[derive(Clone, Copy)]
pub(in crate::runtime) struct Padded {
    start: *const u8,
    length: usize,
}

impl Padded {
    /// The first `length` bytes of `buffer`.
    #[inline]
    pub fn within<const SIZE: usize>(buffer: &[u8; SIZE], length: usize) -> Self {
        Self { start: buffer.as_ptr(), length: length.min(SIZE - BLOCK) }
    }

    #[inline]
    pub fn as_slice(&self) -> &[u8] {
        // SAFETY: its own bytes.
        unsafe { std::slice::from_raw_parts(self.start, self.length) }
    }

    /// As much as it has of `count` bytes from `start`.
    #[inline]
    pub fn part(self, start: usize, count: usize) -> Self {
        let start = start.min(self.length);
        Self { start: self.start.wrapping_add(start), length: count.min(self.length - start) }
    }

    /// `offset` is at most the length.
    #[inline]
    fn block_at(self, offset: usize) -> [u64; 2] {
        #[repr(C, packed)]
        struct Word(u64);
        // SAFETY: the invariant. What lies past the end may never have been written, so the read is volatile.
        let word = |offset| unsafe { self.start.add(offset).cast::<Word>().read_volatile().0 };
        [word(offset), word(offset + 8)]
    }

    /// All its bytes with zeros after them, if they fit in a block.
    #[inline(always)]
    pub fn short(self) -> Option<[u64; 2]> {
        static MASKS: [[u64; 2]; BLOCK + 1] = {
            let (mut masks, mut length) = ([[u64::MAX; 2]; BLOCK + 1], 0);
            while length < BLOCK {
                let mask = (1u128 << (8 * length)) - 1;
                masks[length] = [mask as u64, (mask >> 64) as u64];
                length += 1;
            }
            masks
        };
        let (mask, block) = (MASKS.get(self.length)?, self.block_at(0));
        Some([block[0] & mask[0], block[1] & mask[1]])
    }

    /// The first index of `byte`.
    #[inline]
    pub fn find(self, byte: u8) -> Option<usize> {
        const ONES: u128 = u128::MAX / 255;
        let Some([low, high]) = self.short() else { return memchr::memchr(byte, self.as_slice()) };
        let differences = (u128::from(high) << 64 | u128::from(low)) ^ (ONES * u128::from(byte));
        let zeros = differences.wrapping_sub(ONES) & !differences & ONES << 7;
        Some(zeros.trailing_zeros() as usize / 8).filter(|&index| index < self.length)
    }

    /// In dictionary order.
    #[inline]
    pub fn compare(self, other: Self) -> Ordering {
        let number = |[first, second]: [u64; 2]| u128::from(first.swap_bytes()) << 64 | u128::from(second.swap_bytes());
        match self.short().zip(other.short()) {
            Some((mine, theirs)) => number(mine).cmp(&number(theirs)).then(self.length.cmp(&other.length)),
            None => self.as_slice().cmp(other.as_slice()),
        }
    }

    /// Adds a few bytes to a buffer that has room for them, and tells whether it has.
    #[inline(always)]
    pub fn append_in_place(self, buffer: &mut Vec<u8>) -> bool {
        let fits = self.length <= 4 * BLOCK && buffer.capacity() - buffer.len() >= self.length + BLOCK;
        if fits {
            // SAFETY: they fit, with a block to spare.
            unsafe {
                self.copy_to(buffer.as_mut_ptr().add(buffer.len()));
                buffer.set_len(buffer.len() + self.length);
            }
        }
        fits
    }

    /// # Safety
    /// Its length and a block more may be written at `to`.
    #[inline]
    pub(super) unsafe fn copy_to(self, to: *mut u8) {
        let mut offset = 0;
        loop {
            unsafe { to.add(offset).cast::<[u64; 2]>().write_unaligned(self.block_at(offset)) };
            offset += BLOCK;
            if offset >= self.length {
                return;
            }
        }
    }
}

impl Vector<'_> {
    #[inline]
    pub(super) fn as_ascii(&self) -> Option<&str> {
        let Elements::Bytes(bytes) = self.elements() else { return None };
        // SAFETY: ASCII is UTF-8.
        bytes.is_ascii().then(|| unsafe { str::from_utf8_unchecked(bytes) })
    }

    /// Its elements, if they are packed as bytes.
    #[inline]
    pub(in crate::runtime) fn bytes(self) -> Option<Padded> {
        (self.kind() == Element::Byte).then(|| Padded { start: self.fields().data.cast(), length: self.len() })
    }
}

impl<'gc> Mutator<'gc> {
    /// A string of fewer than `SHORT_STRING` bytes.
    #[inline]
    pub(in crate::runtime) fn short_copy(&mut self, bytes: Padded, flags: u8) -> Vector<'gc> {
        // SAFETY: that writes them all.
        unsafe { self.written_string(bytes.length, flags, |data| bytes.copy_to(data)) }
    }

    /// A string of fewer than `SHORT_STRING` bytes.
    ///
    /// # Safety
    /// `write` writes every byte, and at most a block more.
    #[inline(always)]
    pub(super) unsafe fn written_string(
        &mut self,
        length: usize,
        flags: u8,
        write: impl FnOnce(*mut u8),
    ) -> Vector<'gc> {
        let capacity = length.next_multiple_of(BLOCK);
        let vector = Vector::of(self.allocate(KIND_VECTOR, ELEMENT_BYTE.into(), size_of::<RawVector>() + capacity));
        vector.0.set_flags(flags);
        // SAFETY: it was just made at the top of the nursery, with room for the elements after its header.
        unsafe {
            let (raw, data) = (&mut *vector.raw(), vector.raw().add(1).cast::<u8>());
            (raw.length, raw.capacity, raw.data, raw.store) =
                (length as u32, capacity as u32, data.cast(), std::ptr::null_mut());
            write(data);
        }
        vector
    }
}
