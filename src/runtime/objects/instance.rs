//! Block instances, and the values that stand for fibers.

#![allow(unsafe_code)]

use crate::prelude::Class;
use crate::runtime::heap::Object;
use crate::runtime::layout::*;
use crate::runtime::value::{Brand, handle};
use crate::runtime::{Closure, Mutator, Result, Value};

/// An object, or the instance of any other block.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Instance<'gc>(pub(in crate::runtime) Object, Brand<'gc>);

handle!(Instance);

impl<'gc> Instance<'gc> {
    #[inline]
    pub(in crate::runtime) const fn size(slots: usize) -> usize {
        size_of::<RawInstance>() + slots * size_of::<Value>()
    }

    /// # Safety
    /// `raw` points to a live instance.
    #[inline]
    pub unsafe fn from_raw(raw: *mut RawInstance) -> Self {
        Self::of(unsafe { Object::at(raw.cast()) })
    }

    #[inline]
    pub fn raw(self) -> *mut RawInstance {
        self.0.address().cast()
    }

    /// See [`Value::rebranded`].
    #[inline(always)]
    pub(in crate::runtime) fn rebranded<'other>(self) -> Instance<'other> {
        Instance::of(self.0)
    }

    /// Its block's run-time id: see [`crate::runtime::image::Image`].
    #[inline]
    pub fn block(self) -> u32 {
        self.0.detail()
    }

    /// Only the top level has none.
    #[inline]
    pub fn context(self) -> Option<Self> {
        // SAFETY: a context is null or an instance.
        unsafe { (&raw const (*self.raw()).context).cast::<Option<Self>>().read() }
    }

    #[inline]
    pub(in crate::runtime) fn relink(self, context: Self) {
        // SAFETY: the handle's invariant.
        unsafe { (*self.raw()).context = context.raw() }
    }

    #[inline]
    pub fn is_frozen(self) -> bool {
        self.0.has(FLAG_FROZEN)
    }

    /// # Safety
    /// It has `count` slots, and nothing else refers to them meanwhile.
    #[inline]
    pub(in crate::runtime) unsafe fn slots_mut<'a>(self, count: usize) -> &'a mut [Value<'gc>] {
        unsafe { std::slice::from_raw_parts_mut((&raw mut (*self.raw()).slots).cast(), count) }
    }

    #[inline]
    pub fn slots<'a>(self, vm: &'a Mutator<'gc>) -> &'a [Value<'gc>] {
        // SAFETY: a write needs the `Vm`, which this borrows.
        let slots = unsafe { self.slots_mut(vm.image.slot_counts[self.block() as usize] as usize) };
        &slots[..slots.len() - usize::from(vm.image.has_origin[self.block() as usize])]
    }

    /// What an exception holds after its slots: see `exec::origin`.
    pub(in crate::runtime) fn origin(self, vm: &Mutator<'gc>) -> Option<Value<'gc>> {
        // SAFETY: the count is the block's.
        let slots = unsafe { self.slots_mut(vm.image.slot_counts[self.block() as usize] as usize) };
        slots.last().copied().filter(|_| vm.image.has_origin[self.block() as usize])
    }

    pub(in crate::runtime) fn set_origin(self, vm: &mut Mutator<'gc>, origin: Value<'gc>) {
        // SAFETY: the count is the block's.
        let slots = unsafe { self.slots_mut(vm.image.slot_counts[self.block() as usize] as usize) };
        if let Some(last) = slots.last_mut().filter(|_| vm.image.has_origin[self.block() as usize]) {
            *last = origin;
            self.touch(vm);
        }
    }

    /// Overwrites its slots, the origin's too, as far as there are `values`.
    pub(in crate::runtime) fn fill(self, vm: &mut Mutator<'gc>, values: impl IntoIterator<Item = Value<'gc>>) {
        // SAFETY: the count is the block's.
        let slots = unsafe { self.slots_mut(vm.image.slot_counts[self.block() as usize] as usize) };
        slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        self.touch(vm);
    }

    /// Throws `immutable` if it is frozen.
    pub fn set_slot(self, vm: &mut Mutator<'gc>, slot: usize, value: Value<'gc>) -> Result<()> {
        if self.is_frozen() {
            return Err(vm.raise(Class::Immutable, "cannot change an immutable object"));
        }
        // SAFETY: the count is the block's.
        unsafe { self.slots_mut(vm.image.slot_counts[self.block() as usize] as usize)[slot] = value };
        if value.object().is_some() {
            self.touch(vm);
        }
        Ok(())
    }

    /// The write barrier, for those who store into it directly.
    #[inline]
    pub fn touch(self, vm: &mut Mutator<'gc>) {
        vm.heap.remember(self.0);
    }

    /// The number that printing shows.
    #[inline]
    pub fn number(self, vm: &mut Mutator<'gc>) -> u32 {
        vm.identity(self.0)
    }
}

/// The value that a call of a fiber gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Thread<'gc>(pub(in crate::runtime) Object, Brand<'gc>);

handle!(Thread);

#[repr(C)]
struct RawThread {
    header: Header,
    number: u64,
    fiber: Value<'static>,
    /// The scheduler's record of it, or null once it has ended.
    state: *mut (),
}

impl<'gc> Thread<'gc> {
    pub(in crate::runtime) const SIZE: usize = size_of::<RawThread>().next_multiple_of(16);

    #[inline]
    fn raw(self) -> *mut RawThread {
        self.0.address().cast()
    }

    /// Counts from 1; the main thread's is 0.
    #[inline]
    pub fn number(self) -> u64 {
        // SAFETY: the handle's invariant.
        unsafe { (*self.raw()).number }
    }

    #[inline]
    pub(in crate::runtime) fn state(self) -> *mut () {
        // SAFETY: the handle's invariant.
        unsafe { (*self.raw()).state }
    }

    #[inline]
    pub(in crate::runtime) fn set_state(self, state: *mut ()) {
        // SAFETY: the handle's invariant.
        unsafe { (*self.raw()).state = state }
    }

    /// What it runs; the main thread has nothing.
    #[inline]
    pub fn fiber(self) -> Option<Closure<'gc>> {
        // SAFETY: the handle's invariant.
        unsafe { (*self.raw()).fiber }.rebranded().as_closure()
    }

    /// # Safety
    /// Only the collector is running.
    #[inline]
    pub(in crate::runtime) unsafe fn values_mut<'a>(self) -> &'a mut [Value<'static>] {
        std::slice::from_mut(unsafe { &mut (*self.raw()).fiber })
    }
}

impl<'gc> Mutator<'gc> {
    /// A mutable copy.
    #[inline]
    pub(in crate::runtime) fn copy_instance(&mut self, instance: Instance<'gc>) -> Instance<'gc> {
        // SAFETY: it has those slots, and making another instance changes none of them.
        let slots = unsafe { instance.slots_mut(instance.slots(self).len()) };
        self.new_instance(instance.block(), instance.context().unwrap_or(instance), slots)
    }

    /// An instance of `block` whose first slots are `values`, with none of its code run.
    /// `context` is an instance of the block's parent.
    pub fn new_instance(&mut self, block: u32, context: Instance<'gc>, values: &[Value<'gc>]) -> Instance<'gc> {
        let count = self.image.slot_counts[block as usize] as usize;
        let instance = Instance::of(self.allocate(KIND_INSTANCE, block, Instance::size(count)));
        instance.relink(context);
        // SAFETY: it was just made with so many slots.
        for (index, slot) in unsafe { instance.slots_mut(count) }.iter_mut().enumerate() {
            *slot = values.get(index).copied().unwrap_or(Value::UNASSIGNED);
        }
        if self.image.block(block).is_some_and(|block| block.destroy.is_some()) {
            self.heap.mortal.push(instance.rebranded());
        }
        instance
    }

    /// An instance of a standard class. Each has one slot, but `except`.
    #[inline]
    pub fn new_standard_instance(&mut self, class: Class, content: Value<'gc>) -> Instance<'gc> {
        self.new_instance(class as u32, self.image.space_instance(class.info().space), &[content])
    }

    pub(in crate::runtime) fn new_thread(&mut self, number: u64, fiber: Value<'gc>) -> Thread<'gc> {
        let thread = Thread::of(self.allocate(KIND_THREAD, 0, Thread::SIZE));
        // SAFETY: it was just made.
        unsafe { ((*thread.raw()).number, (*thread.raw()).fiber) = (number, fiber.rebranded()) };
        thread.set_state(std::ptr::null_mut());
        thread
    }
}
