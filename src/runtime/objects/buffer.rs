//! The growable arrays of a table. A short one lies in the nursery while its table is young, and after the table's
//! header once that is old. Any other owns memory outside the heap.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use crate::runtime::Mutator;
use crate::system::memory::prefer_huge_pages;

const MOST_YOUNG_BYTES: usize = 2048;

/// Invariant: `data` has room for `capacity` items, of which the first `length` are initialized. Unless it is owned,
/// the collector calls [`Self::settle`] when the table leaves the nursery. Owned memory has at least the `ALIGNMENT`.
#[repr(C)]
pub(super) struct Buffer<T: Copy, const ALIGNMENT: usize = 8> {
    data: NonNull<T>,
    length: u32,
    /// With [`OWNED`] added if the memory is its own.
    capacity: u32,
}

const OWNED: u32 = 1 << 31;

impl<T: Copy, const ALIGNMENT: usize> Default for Buffer<T, ALIGNMENT> {
    fn default() -> Self {
        Self { data: NonNull::dangling(), length: 0, capacity: 0 }
    }
}

impl<T: Copy, const ALIGNMENT: usize> Buffer<T, ALIGNMENT> {
    fn layout(capacity: u32) -> Layout {
        Layout::array::<T>((capacity & !OWNED) as usize)
            .and_then(|layout| layout.align_to(ALIGNMENT))
            .expect("any u32 of small items fits an address")
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        (self.capacity & !OWNED) as usize
    }

    #[inline]
    fn is_owned(&self) -> bool {
        self.capacity & OWNED != 0
    }

    #[inline]
    pub fn outside_bytes(&self) -> usize {
        if self.is_owned() { self.capacity() * size_of::<T>() } else { 0 }
    }

    /// Makes room for `capacity` items, unless there is no memory. `is_young` tells the age of its table.
    #[inline(always)]
    pub fn grow(&mut self, vm: &mut Mutator, capacity: usize, is_young: bool) -> Option<()> {
        let (bytes, capacity) = (capacity * size_of::<T>(), u32::try_from(capacity).ok().filter(|&it| it < OWNED)?);
        if capacity as usize <= self.capacity() {
            return Some(());
        }
        if self.is_owned() || !is_young || bytes > MOST_YOUNG_BYTES || vm.is_exhausted() {
            return vm.can_afford(bytes).then(|| self.move_outside(capacity))?;
        }
        // SAFETY: the memory is fresh and large enough.
        unsafe { self.move_to(NonNull::new(vm.allocate_bytes(bytes.next_multiple_of(16)))?, capacity) };
        Some(())
    }

    /// `capacity` is not zero, and not less than the length.
    #[inline(never)]
    fn move_outside(&mut self, capacity: u32) -> Option<()> {
        let layout = Self::layout(capacity);
        // SAFETY: the layout is not empty; an owned buffer was allocated with the layout of its capacity.
        unsafe {
            if self.is_owned() {
                let moved = alloc::realloc(self.data.as_ptr().cast(), Self::layout(self.capacity), layout.size());
                (self.data, self.capacity) = (NonNull::new(moved)?.cast(), capacity);
            } else {
                self.move_to(NonNull::new(alloc::alloc(layout))?, capacity);
            }
        }
        self.capacity |= OWNED;
        prefer_huge_pages(self.data.as_ptr().cast(), layout.size());
        Some(())
    }

    /// # Safety
    /// It is not owned, and `place` is aligned, unused, and has room for `capacity` items, at least its length.
    #[inline]
    unsafe fn move_to(&mut self, place: NonNull<u8>, capacity: u32) {
        if self.length > 0 {
            unsafe { place.cast().copy_from_nonoverlapping(self.data, self.len()) };
        }
        (self.data, self.capacity) = (place.cast(), capacity);
    }

    /// Takes it out of the nursery: to the `spare` bytes at `place` if it fits there.
    ///
    /// # Safety
    /// Those bytes are aligned and unused, and last as long as it does.
    #[inline]
    pub unsafe fn settle(&mut self, place: NonNull<u8>, spare: usize) {
        if self.is_owned() {
            return;
        }
        if size_of_val(&**self) <= spare {
            unsafe { self.move_to(place, self.length) };
        } else if self.move_outside(self.capacity).is_none() {
            alloc::handle_alloc_error(Self::layout(self.capacity));
        }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        assert!(self.len() < self.capacity(), "room is made first");
        // SAFETY: the invariant.
        unsafe { self.data.add(self.len()).write(item) };
        self.length += 1;
    }

    /// Adds as many of `items` as there is room for.
    #[inline]
    pub fn extend(&mut self, items: impl Iterator<Item = T>) {
        let mut length = self.len();
        for item in items.take(self.capacity() - length) {
            // SAFETY: the invariant.
            unsafe { self.data.add(length).write(item) };
            length += 1;
        }
        self.length = length as u32;
    }

    /// Fills an empty one of a young table, unless there is no memory.
    #[inline(always)]
    pub fn copy_from(&mut self, vm: &mut Mutator, items: &[T]) -> Option<()> {
        if !items.is_empty() {
            self.grow(vm, items.len(), true)?;
            // SAFETY: it has room for them now, which `items` cannot borrow.
            unsafe { self.data.as_ptr().copy_from_nonoverlapping(items.as_ptr(), items.len()) };
            self.length = items.len() as u32;
        }
        Some(())
    }

    pub fn retain(&mut self, is_kept: impl Fn(&T) -> bool) {
        let mut kept = 0;
        for position in 0..self.len() {
            self[kept] = self[position];
            kept += usize::from(is_kept(&self[kept]));
        }
        self.length = kept as u32;
    }

    pub fn pop(&mut self) {
        self.length = self.length.saturating_sub(1);
    }
}

impl<T: Copy, const ALIGNMENT: usize> Deref for Buffer<T, ALIGNMENT> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: the invariant.
        unsafe { std::slice::from_raw_parts(self.data.as_ptr(), self.length as usize) }
    }
}

impl<T: Copy, const ALIGNMENT: usize> DerefMut for Buffer<T, ALIGNMENT> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: the invariant.
        unsafe { std::slice::from_raw_parts_mut(self.data.as_ptr(), self.length as usize) }
    }
}

impl<T: Copy, const ALIGNMENT: usize> Drop for Buffer<T, ALIGNMENT> {
    fn drop(&mut self) {
        if self.is_owned() {
            // SAFETY: it was allocated with this layout.
            unsafe { alloc::dealloc(self.data.as_ptr().cast(), Self::layout(self.capacity)) };
        }
    }
}
