//! Where new objects go. Its size follows how much survives: small stays in the cache, large lets more die.

use std::ops::Range;

use super::Object;
use crate::system::memory::prefer_huge_pages;

const SMALLEST: usize = 512 << 10;
const LARGEST: usize = 16 << 20;
/// How much a collection may copy before the nursery shrinks, which keeps pauses short.
const MOST_COPIED: usize = 3 << 20;
/// Up to this size it uses small pages, since a huge one takes a while to clear.
const MODEST: usize = 2 << 20;
/// How far allocation runs on, at a time, while a collection is due.
const OVERFLOW_STEP: usize = 256 << 10;
const RESERVED: usize = LARGEST + 4 * OVERFLOW_STEP;
/// Every collection visits all the roots, so with very many, as under a deep stack, it grows to this much for each.
const BYTES_PER_ROOT: usize = 48;

pub(super) struct Nursery {
    /// Untouched pages cost nothing, so the largest size is reserved from the start.
    memory: Object,
    reserved: usize,
    size: usize,
    smallest: usize,
    /// Taken when the reserve ran out before a safepoint came.
    extra: Vec<(Object, usize)>,
    stress: bool,
}

impl Nursery {
    pub fn new(stress: bool, first_size: Option<usize>) -> Self {
        let size = first_size.map_or(SMALLEST, |size| size.clamp(4096, LARGEST));
        Self {
            memory: Object::allocate_alone(RESERVED, false),
            reserved: RESERVED,
            size,
            smallest: size,
            extra: Vec::new(),
            stress,
        }
    }

    /// Under stress it has no room, so that every allocation asks for a collection.
    pub fn size(&self) -> usize {
        if self.stress { 0 } else { self.size }
    }

    pub fn used(&self, top: *mut u8) -> usize {
        match self.extra.is_empty() {
            true => top as usize - self.memory.address() as usize,
            false => self.reserved + self.extra.iter().map(|extra| extra.1).sum::<usize>(),
        }
    }

    /// Every young object lies here.
    pub fn addresses(&self) -> Range<usize> {
        let start = self.memory.address() as usize;
        if self.extra.is_empty() { start..start + self.reserved } else { 0..usize::MAX }
    }

    /// Room for at least `bytes` more.
    pub fn overflow(&mut self, top: *mut u8, bytes: usize) -> (*mut u8, *mut u8) {
        let step = bytes + OVERFLOW_STEP;
        if self.used(top) + step <= self.reserved {
            return (top, top.wrapping_add(step));
        }
        let size = step + 4 * OVERFLOW_STEP;
        let extra = Object::allocate_alone(size, false);
        self.extra.push((extra, size));
        (extra.address(), extra.address().wrapping_add(size))
    }

    /// After a collection that has copied so many bytes, and visited so many values as roots. `limit` is the
    /// heap's.
    pub fn adapt(&mut self, copied: usize, roots: usize, top: *mut u8, limit: usize) {
        let (work, wanted) = (copied + roots * 8, (roots * BYTES_PER_ROOT).min(limit / 16).next_multiple_of(16));
        if self.stress {
            self.memory.poison(self.used(top).min(self.reserved));
        } else if wanted > LARGEST || self.size > LARGEST {
            if wanted > self.size || wanted < self.size / 4 {
                self.replace_memory(if wanted > LARGEST { 2 * wanted } else { LARGEST });
            }
        } else if copied > MOST_COPIED && copied > roots * 8 {
            self.size = (self.size * MOST_COPIED / copied).next_multiple_of(16).max(self.smallest);
        } else if work > self.size / 32 && (copied < MOST_COPIED / 2 || copied < roots * 8) {
            if self.size <= MODEST && self.size * 2 > MODEST {
                prefer_huge_pages(self.memory.address(), RESERVED);
            }
            self.size = (self.size * 2).min(LARGEST);
        } else if work < self.size / 512 {
            self.size = (self.size - self.size / 8).max(self.smallest);
        }
    }

    /// Nothing live is left in it.
    fn replace_memory(&mut self, size: usize) {
        self.memory.free_alone(self.reserved);
        (self.size, self.reserved) = (size, size + (RESERVED - LARGEST));
        self.memory = Object::allocate_alone(self.reserved, false);
        prefer_huge_pages(self.memory.address(), self.reserved);
    }

    /// Empties it, and gives its start and end.
    pub fn reset(&mut self) -> (*mut u8, *mut u8) {
        for (extra, size) in self.extra.drain(..) {
            extra.free_alone(size);
        }
        (self.memory.address(), self.memory.address().wrapping_add(self.size()))
    }
}

impl Drop for Nursery {
    fn drop(&mut self) {
        self.reset();
        self.memory.free_alone(self.reserved);
    }
}
