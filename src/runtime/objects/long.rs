//! Longs. Their limbs follow the header, so that a short-lived one costs no `malloc`; a large one is GMP's own.

#![allow(unsafe_code)]

use std::ptr::NonNull;

use gmp_mpfr_sys::gmp;
use rug::Integer;
use rug::integer::BorrowInteger;

use crate::runtime::Mutator;
use crate::runtime::heap::{Heap, LARGEST_CELL, LARGEST_YOUNG, Object};
use crate::runtime::layout::*;
use crate::runtime::value::{Brand, handle};

/// The most bits of a long. GMP ends the process where it cannot go on, so operators stop well before.
pub const MAX_LONG_BITS: u64 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Long<'gc>(pub(in crate::runtime) Object, Brand<'gc>);

handle!(Long);

impl Long<'_> {
    /// Without limbs.
    pub(in crate::runtime) const SIZE: usize = 32;

    /// GMP may write to it only if it came from [`Mutator::new_writable_long`].
    pub fn mpz(self) -> *mut gmp::mpz_t {
        self.0.address().wrapping_add(size_of::<Header>()).cast()
    }

    pub fn get(&self) -> BorrowInteger<'_> {
        // SAFETY: the handle's invariant; a long does not change once it is a value.
        unsafe { BorrowInteger::from_raw(*self.mpz()) }
    }

    /// The nearest float, and of two the even one. GMP would cut the rest off.
    pub fn to_f64(self) -> f64 {
        let (long, magnitude) =
            (self.get(), |limbs: &[u64]| limbs.iter().rfold(0, |high, &limb| high << 64 | u128::from(limb)));
        let (low, high) = long.as_limbs().split_at(long.as_limbs().len().saturating_sub(2));
        // Any lower bit only breaks a tie.
        let top = magnitude(high) | u128::from(low.iter().any(|&limb| limb != 0));
        let float = top as f64 * 2f64.powi((low.len() * 64).min(1024) as i32);
        if *long < 0 { -float } else { float }
    }

    fn limb_bytes(self) -> usize {
        size_of_val(self.get().as_limbs())
    }

    /// # Safety
    /// The object has room for `limbs` after its header.
    unsafe fn fill(self, negative: bool, limbs: &[gmp::limb_t]) {
        let count = limbs.len() as i32;
        unsafe {
            let inline = NonNull::new_unchecked(self.0.address().add(Self::SIZE).cast::<gmp::limb_t>());
            inline.as_ptr().copy_from_nonoverlapping(limbs.as_ptr(), limbs.len());
            self.mpz().write(gmp::mpz_t {
                alloc: count.max(1),
                size: if negative { -count } else { count },
                d: inline,
            });
        }
    }

    /// GMP reads one limb even of zero.
    fn inline_size(limb_bytes: usize) -> usize {
        Self::SIZE + limb_bytes.max(1).next_multiple_of(16)
    }

    pub(in crate::runtime) fn old_size(self) -> usize {
        let inline = Self::inline_size(self.limb_bytes());
        if self.0.has(FLAG_OWNER) || inline > LARGEST_CELL { Self::SIZE } else { inline }
    }

    /// Takes its limbs out of the nursery.
    ///
    /// # Safety
    /// It is a fresh copy of a young long's header, in a cell of `old_size` bytes.
    pub(in crate::runtime) unsafe fn settle(self, cell: usize) {
        let young = self.get();
        if cell > Self::SIZE {
            unsafe { self.fill(*young < 0, young.as_limbs()) };
        } else if !self.0.has(FLAG_OWNER) {
            unsafe { self.mpz().write(Integer::clone(&young).into_raw()) };
            self.0.set_flags(FLAG_OWNER);
        }
    }

    pub(in crate::runtime) fn outside_bytes(self) -> usize {
        self.limb_bytes()
    }

    /// # Safety
    /// It is dead, and has `FLAG_OWNER`.
    pub(in crate::runtime) unsafe fn release(self) {
        unsafe { gmp::mpz_clear(self.mpz()) }
    }

    pub(in crate::runtime) fn permanent(heap: &mut Heap, value: &Integer) -> Self {
        let long = Self::of(heap.allocate_permanent(KIND_LONG, 0, Self::inline_size(size_of_val(value.as_limbs()))));
        // SAFETY: it was made with that room.
        unsafe { long.fill(*value < 0, value.as_limbs()) };
        long
    }
}

impl<'gc> Mutator<'gc> {
    pub fn new_long(&mut self, value: &Integer) -> Long<'gc> {
        let size = Long::inline_size(size_of_val(value.as_limbs()));
        if size > LARGEST_YOUNG {
            return self.new_writable_long(value.clone());
        }
        let long = Long::of(self.allocate(KIND_LONG, 0, size));
        // SAFETY: it was made with that room.
        unsafe { long.fill(*value < 0, value.as_limbs()) };
        long
    }

    /// A long whose limbs are GMP's, so that C code may compute into it.
    pub fn new_writable_long(&mut self, value: Integer) -> Long<'gc> {
        let long = Long::of(self.allocate(KIND_LONG, 0, Long::SIZE));
        // SAFETY: it was just made.
        unsafe { long.mpz().write(value.into_raw()) };
        self.count_outside(long.0, long.limb_bytes() + 64);
        long
    }
}
