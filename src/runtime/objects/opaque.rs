//! Hideblocks: data that Dino code can hold and cannot look into.

#![allow(unsafe_code)]

use std::any::Any;

use crate::runtime::Mutator;
use crate::runtime::heap::Object;
use crate::runtime::layout::*;
use crate::runtime::value::{Brand, handle};

/// Any Rust data, dropped when the hideblock dies. C code's are `Vec<u8>`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Opaque<'gc>(pub(in crate::runtime) Object, Brand<'gc>);

handle!(Opaque);

#[repr(C)]
struct RawOpaque {
    header: Header,
    bytes: usize,
    data: Box<dyn Any>,
}

impl Opaque<'_> {
    pub(in crate::runtime) const SIZE: usize = size_of::<RawOpaque>();

    #[inline]
    fn raw(self) -> *mut RawOpaque {
        self.0.address().cast()
    }

    /// Data that changes goes in a `RefCell`.
    #[inline]
    pub fn get<T: Any>(&self) -> Option<&T> {
        // SAFETY: the handle's invariant.
        unsafe { (*self.raw()).data.downcast_ref() }
    }

    #[inline]
    pub(in crate::runtime) fn outside_bytes(self) -> usize {
        // SAFETY: the handle's invariant.
        unsafe { (*self.raw()).bytes }
    }

    /// # Safety
    /// It is dead.
    pub(in crate::runtime) unsafe fn release(self) {
        unsafe { (&raw mut (*self.raw()).data).drop_in_place() }
    }
}

impl<'gc> Mutator<'gc> {
    /// `bytes` is about how much memory `data` holds.
    pub fn new_opaque<T: Any>(&mut self, data: T, bytes: usize) -> Opaque<'gc> {
        let opaque = Opaque::of(self.allocate(KIND_OPAQUE, 0, Opaque::SIZE));
        // SAFETY: it was just made.
        unsafe {
            (*opaque.raw()).bytes = bytes;
            (&raw mut (*opaque.raw()).data).write(Box::new(data));
        }
        self.count_outside(opaque.0, bytes);
        opaque
    }
}
