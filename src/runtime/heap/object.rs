//! What all heap objects have in common, and what the collector needs of each kind.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::ptr::NonNull;

use crate::runtime::layout::*;
use crate::runtime::unbranded::Value;
use crate::runtime::{BLOCK, Instance, Long, Mutator, Opaque, Table, Thread, Vector};

/// Invariant: it points to a live object, which it does until the next safepoint.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(in crate::runtime) struct Object(NonNull<Header>);

impl Object {
    /// # Safety
    /// `address` is that of an object, or of fresh memory for one.
    #[inline]
    pub unsafe fn at(address: *mut Header) -> Self {
        Self(unsafe { NonNull::new_unchecked(address) })
    }

    fn alone_layout(bytes: usize) -> Layout {
        Layout::from_size_align(bytes + BLOCK, 16).expect("object sizes are limited")
    }

    /// Memory of its own for one object.
    pub(super) fn allocate_alone(bytes: usize, zeroed: bool) -> Self {
        let layout = Self::alone_layout(bytes);
        // SAFETY: an object is never empty.
        let memory = unsafe { if zeroed { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) } };
        Self(NonNull::new(memory.cast()).unwrap_or_else(|| alloc::handle_alloc_error(layout)))
    }

    pub(super) fn free_alone(self, bytes: usize) {
        // SAFETY: the heap calls this once, with the size that it gave to `allocate_alone`.
        unsafe { alloc::dealloc(self.address(), Self::alone_layout(bytes)) }
    }

    /// Overwrites the start of memory from `allocate_alone`, so that a stale pointer fails at once.
    pub(super) fn poison(self, bytes: usize) {
        // SAFETY: the heap passes at most the size that it asked for, when nothing live is left there.
        unsafe { self.address().write_bytes(0xdb, bytes) }
    }

    #[inline]
    pub fn address(self) -> *mut u8 {
        self.0.as_ptr().cast()
    }

    #[inline]
    fn word(self) -> u64 {
        // SAFETY: the invariant.
        unsafe { self.0.cast().read() }
    }

    #[inline]
    fn set_word(self, word: u64) {
        // SAFETY: the invariant.
        unsafe { self.0.cast().write(word) }
    }

    /// `detail` is an instance's block or a vector's element kind.
    #[inline]
    pub fn initialize(self, kind: u8, detail: u32) {
        self.set_word(u64::from(kind) | u64::from(detail) << 16);
    }

    #[inline]
    pub fn kind(self) -> u8 {
        self.word() as u8
    }

    #[inline]
    pub fn detail(self) -> u32 {
        (self.word() >> 16) as u32 & 0xff_ffff
    }

    #[inline]
    pub fn set_detail(self, detail: u32) {
        self.set_word(self.word() & !(0xff_ffff << 16) | u64::from(detail) << 16);
    }

    #[inline]
    pub fn flags(self) -> u8 {
        (self.word() >> 8) as u8
    }

    /// Whether it has any of `flags`.
    #[inline]
    pub fn has(self, flags: u8) -> bool {
        self.flags() & flags != 0
    }

    #[inline]
    pub fn set_flags(self, flags: u8) {
        self.set_word(self.word() | u64::from(flags) << 8);
    }

    #[inline]
    pub fn clear_flags(self, flags: u8) {
        self.set_word(self.word() & !(u64::from(flags) << 8));
    }

    #[inline]
    pub fn identity(self) -> u32 {
        (self.word() >> 40) as u32
    }

    #[inline]
    pub fn set_identity(self, identity: u32) {
        self.set_word(self.word() | u64::from(identity) << 40);
    }

    /// The word after the header: where a moved object went, or the next free cell.
    #[inline]
    pub(super) fn link(self) -> Option<Self> {
        // SAFETY: every object has at least 16 bytes.
        unsafe { self.0.add(1).cast().read() }
    }

    /// Makes it `KIND_MOVED` or `KIND_FREE`.
    #[inline]
    pub(super) fn retire(self, kind: u8, link: Option<Self>) {
        self.initialize(kind, 0);
        // SAFETY: every object has at least 16 bytes.
        unsafe { self.0.add(1).cast().write(link) }
    }

    /// Calls `visit` on each value in it. An instance's context is not among them.
    #[inline(always)]
    pub(super) fn for_each_value(self, slot_counts: &[u32], mut visit: impl FnMut(&mut Value)) -> usize {
        // SAFETY: the collector is the only one running, and holds no other reference into this object.
        let values = unsafe {
            match self.kind() {
                KIND_INSTANCE => Instance::of(self).slots_mut(slot_counts[self.detail() as usize] as usize),
                KIND_VECTOR => Vector::of(self).values_mut(),
                KIND_TABLE => Table::of(self).keys_and_values_mut(),
                KIND_THREAD => Thread::of(self).values_mut(),
                _ => &mut [],
            }
        };
        for value in values.iter_mut() {
            visit(value);
        }
        values.len()
    }

    /// How much it holds outside the heap, if it has `FLAG_OWNER`.
    pub(super) fn outside_bytes(self) -> usize {
        match self.kind() {
            KIND_VECTOR => Vector::of(self).outside_bytes(),
            KIND_TABLE => Table::of(self).outside_bytes(),
            KIND_LONG => Long::of(self).outside_bytes(),
            KIND_OPAQUE => Opaque::of(self).outside_bytes(),
            _ => 0,
        }
    }

    /// About how much it holds in all.
    pub(super) fn total_bytes(self, slot_counts: &[u32]) -> usize {
        let inside = match self.kind() {
            KIND_INSTANCE => Instance::size(slot_counts[self.detail() as usize] as usize),
            KIND_VECTOR => Vector::of(self).old_size(),
            KIND_TABLE => Table::of(self).old_size(),
            KIND_LONG => Long::of(self).old_size(),
            KIND_OPAQUE => Opaque::SIZE,
            _ => Thread::SIZE,
        };
        inside + if self.has(FLAG_OWNER) { self.outside_bytes() } else { 0 }
    }

    #[inline]
    pub(super) fn as_sparse_vector(self) -> Option<Vector<'static>> {
        Some(Vector::of(self)).filter(|vector| self.kind() == KIND_VECTOR && vector.is_sparse())
    }

    /// Frees what a dead object with `FLAG_OWNER` holds outside the heap.
    #[inline]
    pub(super) fn release_outside(self) {
        // SAFETY: the object is dead, and is released once.
        unsafe {
            match self.kind() {
                KIND_VECTOR => Vector::of(self).release(),
                KIND_TABLE => Table::of(self).release(),
                KIND_LONG => Long::of(self).release(),
                KIND_OPAQUE => Opaque::of(self).release(),
                _ => {}
            }
        }
    }
}

impl Mutator<'_> {
    /// A young object; the caller fills in all that follows its header.
    #[inline]
    pub(in crate::runtime) fn allocate(&mut self, kind: u8, detail: u32, bytes: usize) -> Object {
        // SAFETY: the memory is fresh, aligned and large enough for a header.
        let object = unsafe { Object::at(self.allocate_bytes(bytes.next_multiple_of(16)).cast()) };
        object.initialize(kind, detail);
        object
    }
}
