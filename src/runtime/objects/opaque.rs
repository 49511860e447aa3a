//! Hideblocks: data that Dino code can hold and cannot look into.

use std::any::Any;

use crate::runtime::Vm;
use crate::runtime::heap::Object;
use crate::runtime::layout::*;

/// Any Rust data, dropped when the hideblock dies. It must hold no [`Value`]. C code's are `Vec<u8>`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Opaque(pub(in crate::runtime) Object);

#[repr(C)]
struct RawOpaque {
    header: Header,
    bytes: usize,
    data: Box<dyn Any>,
}

impl Opaque {
    pub(in crate::runtime) const SIZE: usize = size_of::<RawOpaque>();

    fn raw(self) -> *mut RawOpaque {
        self.0.address().cast()
    }

    /// Data that changes goes in a `RefCell`.
    pub fn get<T: Any>(&self) -> Option<&T> {
        // SAFETY: the handle's invariant.
        unsafe { (*self.raw()).data.downcast_ref() }
    }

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

impl Vm {
    /// `bytes` is about how much memory `data` holds.
    pub fn new_opaque<T: Any>(&mut self, data: T, bytes: usize) -> Opaque {
        let opaque = Opaque(self.allocate(KIND_OPAQUE, 0, Opaque::SIZE));
        // SAFETY: it was just made.
        unsafe {
            (*opaque.raw()).bytes = bytes;
            (&raw mut (*opaque.raw()).data).write(Box::new(data));
        }
        self.count_outside(opaque.0, bytes);
        opaque
    }
}
