//! Where a vector's elements live.
//!
//! - In a **store**, a counted block outside the heap. Vectors made by `@` or `subv` may share one, each with
//!   `FLAG_SHARED`; at most one of them has capacity beyond its length, and may write what lies past the ends of
//!   the others.
//! - With `FLAG_SHARED` and no store, in a **constant** of the program.
//! - Otherwise in the **nursery** while the vector is young, and **after its header** once it is old.

#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use super::{BLOCK, Element, ElementsMut, MAX_VECTOR_LENGTH, Vector};
use crate::runtime::heap::{LARGEST_CELL, LARGEST_YOUNG};
use crate::runtime::layout::*;
use crate::runtime::{Mutator, Result, Thrown, Value};
use crate::system::memory::prefer_huge_pages;

#[repr(C)]
struct Store {
    users: AtomicU32,
    /// While it is shared: how many elements from its start more than one vector may have. It is [`EVERYWHERE`]
    /// if other threads may use it, and only then do changes to `users` need the processor's lock.
    common: AtomicU32,
    bytes: usize,
}

const EVERYWHERE: u32 = u32::MAX;
/// Fewer bytes than this are copied, not shared.
const LEAST_SHARED: usize = 4096;

/// A store of more bytes than this is given up for a smaller one when it is less than a quarter full.
const NEVER_TRIMMED: usize = 1024;

impl Store {
    fn layout(bytes: usize) -> Option<Layout> {
        Layout::from_size_align(size_of::<Self>() + bytes + BLOCK, 16).ok()
    }

    fn new(bytes: usize) -> Option<*mut Self> {
        // SAFETY: the layout is never empty, and starts with a `Store`.
        unsafe {
            let store = std::ptr::NonNull::new(alloc::alloc(Self::layout(bytes)?))?.cast::<Self>();
            prefer_huge_pages(store.as_ptr().cast(), bytes);
            store.write(Self { users: 1.into(), common: 0.into(), bytes });
            Some(store.as_ptr())
        }
    }

    #[inline]
    fn start(store: *mut Self) -> *mut u8 {
        store.wrapping_add(1).cast()
    }

    #[inline]
    fn users(&self) -> u32 {
        self.users.load(Acquire)
    }

    /// Gives the new count.
    #[inline]
    fn add_users(&self, count: i32) -> u32 {
        if self.common.load(Relaxed) == EVERYWHERE {
            return self.users.fetch_add(count as u32, AcqRel).wrapping_add_signed(count);
        }
        let users = self.users.load(Relaxed).wrapping_add_signed(count);
        self.users.store(users, Relaxed);
        users
    }

    /// Adds a user that shares the first `common` elements.
    #[inline]
    fn share(&self, common: u32) {
        let users = self.users();
        let common = if users == 1 { common } else { common.max(self.common.load(Relaxed)) };
        self.common.store(common, Relaxed);
        if common == EVERYWHERE {
            self.users.fetch_add(1, AcqRel);
        } else {
            self.users.store(users + 1, Relaxed);
        }
    }

    /// # Safety
    /// The caller is one of its users, and does not use it again.
    #[inline]
    unsafe fn release(store: *mut Self) {
        let layout = Self::layout(unsafe { (*store).bytes });
        if let (0, Some(layout)) = (unsafe { (*store).add_users(-1) }, layout) {
            unsafe { alloc::dealloc(store.cast(), layout) };
        }
    }
}

/// The packed elements of a frozen vector, for other heaps to read in place. It is a user of their store.
pub struct SharedElements {
    store: *mut Store,
    data: *mut u8,
    length: u32,
    kind: Element,
}

// SAFETY: nobody writes the elements of a store that is `EVERYWHERE` and has other users, and its counts are atomic.
unsafe impl Send for SharedElements {}
unsafe impl Sync for SharedElements {}

impl SharedElements {
    pub(in crate::runtime) fn vector<'gc>(&self, vm: &mut Mutator<'gc>) -> Vector<'gc> {
        let vector = Vector::of(vm.allocate(KIND_VECTOR, self.kind as u32, size_of::<RawVector>()));
        // SAFETY: the vector was just made, and the store is alive.
        unsafe {
            let raw = &mut *vector.raw();
            (raw.data, raw.store, raw.length, raw.capacity) =
                (self.data.cast(), self.store.cast(), self.length, self.length);
            (*self.store).add_users(1);
        }
        vector.0.set_flags(FLAG_SHARED);
        vm.heap.adopt(vector.0);
        vector
    }
}

impl Drop for SharedElements {
    fn drop(&mut self) {
        // SAFETY: it is a user.
        unsafe { Store::release(self.store) }
    }
}

/// Room for elements that no vector has yet.
pub(super) struct Room {
    data: *mut u8,
    store: *mut Store,
    capacity: usize,
    kind: Element,
}

impl Room {
    /// Its contents are not initialized: write before reading.
    #[inline]
    pub(super) fn elements<'gc>(&mut self) -> ElementsMut<'_, 'gc> {
        // SAFETY: it has that capacity, and is nobody else's.
        unsafe { elements_at(self.data, self.kind, self.capacity) }
    }
}

/// # Safety
/// `data` has room for `count` elements of `kind`, which nothing else refers to meanwhile.
#[inline]
pub(super) unsafe fn elements_at<'a, 'gc>(data: *mut u8, kind: Element, count: usize) -> ElementsMut<'a, 'gc> {
    use std::slice::from_raw_parts_mut as slice;
    unsafe {
        match kind {
            Element::Byte => ElementsMut::Bytes(slice(data, count)),
            Element::Char => ElementsMut::Chars(slice(data.cast(), count)),
            Element::Int => ElementsMut::Ints(slice(data.cast(), count)),
            Element::Float => ElementsMut::Floats(slice(data.cast(), count)),
            Element::Value => ElementsMut::Values(slice(data.cast(), count)),
            Element::Bool => ElementsMut::Bools(slice(data.cast(), count)),
        }
    }
}

impl Mutator<'_> {
    #[cold]
    pub(super) fn too_long(&mut self, length: usize) -> Thrown {
        self.no_memory(format_args!("a vector of {length} elements"))
    }

    /// Room for at least `capacity` elements; in the nursery only if `young`.
    #[inline(always)]
    pub(super) fn new_room(&mut self, kind: Element, capacity: usize, young: bool) -> Result<Room> {
        if capacity > MAX_VECTOR_LENGTH {
            return Err(self.too_long(capacity));
        }
        let bytes = (capacity << kind.size_log2()).next_multiple_of(16);
        let rounded = (bytes >> kind.size_log2()).min(MAX_VECTOR_LENGTH);
        if young && bytes <= LARGEST_YOUNG && !self.is_exhausted() {
            return Ok(Room { data: self.allocate_bytes(bytes), store: std::ptr::null_mut(), capacity: rounded, kind });
        }
        match self.can_afford(bytes).then(|| Store::new(bytes)).flatten() {
            Some(store) => Ok(Room { data: Store::start(store), store, capacity: rounded, kind }),
            None => Err(self.too_long(capacity)),
        }
    }
}

impl<'gc> Vector<'gc> {
    #[inline]
    fn store(self) -> *mut Store {
        self.fields().store.cast()
    }

    #[inline]
    pub(super) fn has_store(self) -> bool {
        !self.store().is_null()
    }

    /// How many elements would fit before the first.
    #[inline]
    pub(super) fn headroom(self) -> usize {
        match self.has_store() {
            true => (self.fields().data as usize - Store::start(self.store()) as usize) >> self.kind().size_log2(),
            false => 0,
        }
    }

    /// Makes `length` elements of `room`, from `start`, its own. It has none before.
    #[inline]
    pub(super) fn move_into(self, vm: &mut Mutator<'gc>, room: Room, start: usize, length: usize) {
        self.0.set_detail(room.kind as u32);
        // SAFETY: the handle's invariant.
        let raw = unsafe { &mut *self.raw() };
        raw.data = room.data.wrapping_add(start << room.kind.size_log2()).cast();
        raw.store = room.store.cast();
        (raw.length, raw.capacity) = (length as u32, (room.capacity - start) as u32);
        if !room.store.is_null() {
            vm.count_outside(self.0, room.capacity << room.kind.size_log2());
        }
    }

    /// The result of a `@`: a vector of `extra` more elements over the same store. It takes this one's spare capacity.
    #[inline(always)]
    pub(super) fn extension(self, vm: &mut Mutator<'gc>, extra: usize) -> Option<Self> {
        if !self.has_store() || self.capacity() - self.len() < extra {
            return None;
        }
        let common = u32::try_from(self.headroom() + self.len()).unwrap_or(EVERYWHERE);
        let longer = Self::of(vm.allocate(KIND_VECTOR, self.kind() as u32, size_of::<RawVector>()));
        // SAFETY: both are vectors, and the store is alive.
        unsafe {
            let (from, to) = (&mut *self.raw(), &mut *longer.raw());
            (to.data, to.store, to.capacity) = (from.data, from.store, from.capacity);
            to.length = from.length + extra as u32;
            from.capacity = from.length;
            (*self.store()).share(common);
        }
        self.0.set_flags(FLAG_SHARED);
        longer.0.set_flags(FLAG_SHARED | FLAG_JOINED);
        vm.heap.adopt(longer.0);
        Some(longer)
    }

    /// The bytes of a string from `start` on, if they are many, made so that their own tail need not be copied.
    pub fn long_tail(self, vm: &mut Mutator<'gc>, start: usize) -> Result<Option<Self>> {
        let length = self.len().saturating_sub(start);
        if self.kind() != Element::Byte || length < LEAST_SHARED {
            return Ok(None);
        }
        let tail = Self::of(vm.allocate(KIND_VECTOR, Element::Byte as u32, size_of::<RawVector>()));
        // Native code may be writing to a string that is not shared yet, and a small tail must not keep a large store.
        // SAFETY: a vector's store is alive.
        match unsafe { self.store().as_ref() }.filter(|store| self.0.has(FLAG_SHARED) && store.bytes <= 4 * length) {
            Some(store) => {
                store.share(u32::try_from(self.headroom() + self.len()).unwrap_or(EVERYWHERE));
                // SAFETY: it was just made.
                let raw = unsafe { &mut *tail.raw() };
                (raw.data, raw.store) = (self.fields().data.wrapping_byte_add(start), self.store().cast());
                (raw.length, raw.capacity) = (length as u32, length as u32);
                vm.heap.adopt(tail.0);
            }
            None => {
                let mut room = vm.new_room(Element::Byte, length, false)?;
                room.elements().put_all(0, self.elements().part(start..self.len()));
                tail.move_into(vm, room, 0, length);
            }
        }
        tail.0.set_flags(FLAG_SHARED);
        Ok(Some(tail))
    }

    /// Its elements, if it is frozen, packed and large.
    pub(in crate::runtime) fn share(self) -> Option<SharedElements> {
        let (kind, RawVector { data, length, .. }) = (self.kind(), self.fields());
        if !self.is_frozen() || !self.has_store() || kind == Element::Value || self.len() * kind.size() < LEAST_SHARED {
            return None;
        }
        // SAFETY: a vector's store is alive.
        unsafe { (*self.store()).share(EVERYWHERE) };
        self.0.set_flags(FLAG_SHARED);
        Some(SharedElements { store: self.store(), data: data.cast(), length, kind })
    }

    /// Whether it may write its elements without copying them.
    #[inline]
    pub(super) fn claim_elements(self) -> bool {
        // SAFETY: a vector's store is alive.
        if self.0.has(FLAG_SHARED) && self.has_store() && unsafe { (*self.store()).users() } == 1 {
            self.0.clear_flags(FLAG_SHARED);
        }
        !self.0.has(FLAG_SHARED)
    }

    /// Whether it may write its elements from `index` on without copying them.
    #[inline]
    pub(super) fn claim_from(self, index: usize) -> bool {
        // SAFETY: a vector's store is alive.
        self.claim_elements()
            || self.has_store() && self.headroom() + index >= unsafe { (*self.store()).common.load(Relaxed) } as usize
    }

    /// Whether most of its store is unused.
    #[inline]
    pub(in crate::runtime) fn is_sparse(self) -> bool {
        let used = self.len() << self.kind().size_log2();
        // SAFETY: a vector's store is alive.
        unsafe { self.store().as_ref() }
            .is_some_and(|store| store.users() == 1 && store.bytes > NEVER_TRIMMED.max(4 * used))
    }

    /// Moves the elements of a sparse vector to a store that suits them, and gives the bytes that this has freed.
    ///
    /// # Safety
    /// Only the collector is running, and no element of this vector is in its log.
    pub(in crate::runtime) unsafe fn trim(self) -> usize {
        let (shift, before) = (self.kind().size_log2(), self.outside_bytes());
        let bytes = (self.len() << shift << 1).next_multiple_of(16);
        let Some(store) = Store::new(bytes) else { return 0 };
        unsafe {
            Store::start(store).copy_from_nonoverlapping(self.fields().data.cast(), self.len() << shift);
            self.release();
            let raw = &mut *self.raw();
            (raw.data, raw.store) = (Store::start(store).cast(), store.cast());
            raw.capacity = (bytes >> shift).min(MAX_VECTOR_LENGTH) as u32;
        }
        before.saturating_sub(bytes)
    }

    #[inline]
    fn is_in_nursery(self) -> bool {
        !self.has_store() && !self.0.has(FLAG_SHARED)
    }

    /// The size of the cell that this young vector needs.
    #[inline]
    pub(in crate::runtime) fn old_size(self) -> usize {
        let inline = size_of::<RawVector>() + (self.len() << self.kind().size_log2()).next_multiple_of(16);
        if self.is_in_nursery() && inline <= LARGEST_CELL { inline } else { size_of::<RawVector>() }
    }

    /// Takes its elements out of the nursery.
    ///
    /// # Safety
    /// It is a fresh copy of a young vector's header, in a cell of `old_size` bytes.
    #[inline]
    pub(in crate::runtime) unsafe fn settle(self, cell: usize) {
        if !self.is_in_nursery() {
            return;
        }
        let shift = self.kind().size_log2();
        let (used, inline) = (self.len() << shift, cell - size_of::<RawVector>());
        let raw = unsafe { &mut *self.raw() };
        let young = raw.data.cast::<u8>();
        if used <= inline {
            raw.data = self.raw().wrapping_add(1).cast();
            raw.capacity = if used == 0 { 0 } else { (inline >> shift) as u32 };
        } else {
            let bytes = (raw.capacity as usize) << shift;
            let store = Store::new(bytes).unwrap_or_else(|| alloc::handle_alloc_error(Layout::new::<Store>()));
            (raw.data, raw.store) = (Store::start(store).cast(), store.cast());
            raw.header.flags |= FLAG_OWNER;
        }
        unsafe { raw.data.cast::<u8>().copy_from_nonoverlapping(young, used) };
    }

    #[inline]
    pub(in crate::runtime) fn outside_bytes(self) -> usize {
        // SAFETY: a vector's store is alive.
        unsafe { self.store().as_ref() }.map_or(0, |store| store.bytes / store.users() as usize)
    }

    /// Lets go of its store.
    ///
    /// # Safety
    /// Its elements are not used again.
    #[inline]
    pub(in crate::runtime) unsafe fn release(self) {
        if self.has_store() {
            unsafe { Store::release(self.store()) }
        }
    }

    /// Its elements if they are values, and otherwise none.
    ///
    /// # Safety
    /// Only the collector is running.
    #[inline]
    pub(in crate::runtime) unsafe fn values_mut<'a>(self) -> &'a mut [Value<'gc>] {
        let count = if self.kind() == Element::Value { self.len() } else { 0 };
        if count == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(self.fields().data.cast(), count) } }
    }

    /// The element that [`Self::barrier`] logged, if it is still there.
    ///
    /// # Safety
    /// Only the collector is running.
    pub(in crate::runtime) unsafe fn logged_mut<'a>(self, position: usize) -> &'a mut [Value<'gc>] {
        let index = position.wrapping_sub(self.headroom());
        unsafe { self.values_mut() }.get_mut(index).map_or(&mut [], std::slice::from_mut)
    }

    /// The write barrier for one element. Its place in the store is logged, which changes at the front do not move.
    #[inline(always)]
    pub(in crate::runtime) fn barrier(self, vm: &mut Mutator<'gc>, index: usize, value: Value<'gc>) {
        if self.0.has(FLAG_WATCHED) {
            vm.element_barrier(self.0, self.len(), self.headroom() + index, value);
        }
    }
}
