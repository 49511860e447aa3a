//! Pointers that have a type, and perhaps a function that frees them once: on request, or when they are collected.
//!
//! One is a hideblock. Where the program declares its type, that is the first slot of an object of the class.

#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;
use std::rc::{Rc, Weak};
use std::time::{Duration, Instant};

use super::call::attempt;
use super::plain::{refuse, take};
use super::typed::support::without_callbacks;
use crate::prelude::Class;
use crate::runtime::foreign::Vm;
use crate::runtime::image::FIRST_PROGRAM_BLOCK;
use crate::runtime::unbranded::{Opaque, Value};

pub type Free = unsafe extern "C" fn(*mut c_void);

/// So many new pointers bring on a collection of the young, since each may hold a descriptor.
const POINTERS_PER_COLLECTION: usize = 48;
/// So much growth of C's heap brings on a whole collection, unless Dino's own heap is larger.
const BYTES_PER_COLLECTION: usize = 32 << 20;
/// Measuring C's heap takes at most one part in so many of the time.
const MEASURING_SHARE: u32 = 50;

pub struct Pointer {
    /// Null once it has been freed.
    address: Cell<*mut c_void>,
    name: Box<str>,
    free: Option<Free>,
    /// The pointers that it was made from, as a statement is from its database. They are freed after it.
    owners: RefCell<Vec<Rc<Pointer>>>,
}

impl Drop for Pointer {
    fn drop(&mut self) {
        self.free();
    }
}

/// The pointers that are yet to be freed. The collector cannot see what they hold, so this tells it when to run.
#[derive(Default)]
struct Owned {
    /// Oldest first. Some may have been freed.
    all: Vec<Weak<Pointer>>,
    made: usize,
    /// The fewest that were alive at a count since the last whole collection.
    fewest: usize,
    /// The least that C's heap has held since then.
    least_bytes: Option<usize>,
    next_measuring: Option<Instant>,
}

impl Owned {
    fn heap_has_grown(&mut self, allowance: usize) -> bool {
        let start = Instant::now();
        if self.next_measuring.is_some_and(|next| start < next) {
            return false;
        }
        let used = crate::system::memory::c_heap_bytes();
        self.next_measuring = Some(start + (start.elapsed() * MEASURING_SHARE).min(Duration::from_millis(100)));
        let least = self.least_bytes.map_or(used, |least| least.min(used));
        let has_grown = used - least > allowance;
        self.least_bytes = Some(if has_grown { used } else { least });
        has_grown
    }

    /// Those that survived their youth may have died since.
    fn have_multiplied(&mut self) -> bool {
        self.all.retain(|pointer| pointer.upgrade().is_some_and(|pointer| pointer.address().is_some()));
        let least = self.fewest.min(self.all.len());
        let have_multiplied = self.all.len() - least > (least / 4).max(2 * POINTERS_PER_COLLECTION);
        self.fewest = if have_multiplied { self.all.len() } else { least };
        have_multiplied
    }
}

fn count(vm: &mut Vm, pointer: &Rc<Pointer>) {
    let allowance = BYTES_PER_COLLECTION.max(vm.heap_statistics().peak_bytes / 2);
    let owned = vm.state::<Owned>();
    owned.all.push(Rc::downgrade(pointer));
    owned.made += 1;
    let is_due = owned.made >= POINTERS_PER_COLLECTION.max(owned.all.len() / 8);
    owned.made = if is_due { 0 } else { owned.made };
    if owned.heap_has_grown(allowance) | (is_due && owned.have_multiplied()) {
        vm.request_full_collection();
    } else if is_due {
        vm.request_collection();
    }
}

impl Pointer {
    /// Of `arguments`, the pointers of other types become its owners.
    ///
    /// # Safety
    /// `free` may be called once with `address`.
    pub unsafe fn adopt(
        vm: &mut Vm,
        address: *mut c_void,
        name: &str,
        free: Option<Free>,
        arguments: &[Value],
    ) -> Opaque {
        let owners = arguments.iter().filter_map(|&argument| inside(vm, argument));
        let owners =
            owners.filter(|owner| *owner.name != *name && owner.address().is_some()).collect::<Vec<_>>().into();
        let pointer = Rc::new(Self { address: address.into(), name: name.into(), free, owners });
        if free.is_some() {
            count(vm, &pointer);
        }
        vm.new_opaque(pointer, size_of::<Self>())
    }

    /// `None` once it has been freed.
    pub fn address(&self) -> Option<*mut c_void> {
        Some(self.address.get()).filter(|address| !address.is_null())
    }

    /// C is about to free it.
    pub fn disown(&self) {
        self.address.set(null_mut());
    }

    pub fn forget_owners(&self) {
        self.owners.take();
    }

    fn free(&self) {
        if let Some((address, free)) = self.address().zip(self.free) {
            // SAFETY: the promise made to `adopt`. The collector may be running, so Dino code must not.
            without_callbacks(|| unsafe { free(address) });
        }
        self.disown();
        self.forget_owners();
    }
}

#[inline]
pub fn inside(vm: &Vm, value: Value) -> Option<Rc<Pointer>> {
    let block = value
        .as_instance()
        .map_or(Some(value), |object| object.slots(vm).first().copied().filter(|_| object.slots(vm).len() == 2));
    block?.as_hideblock()?.get().cloned()
}

/// Frees those that are left at the end of a program, newest first.
pub fn free_all(vm: &mut crate::runtime::Vm) {
    std::mem::take(&mut vm.state::<Owned>().all)
        .iter()
        .rev()
        .filter_map(Weak::upgrade)
        .for_each(|pointer| pointer.free());
}

pub unsafe extern "C" fn new_pointer(address: *mut c_void, name: *const c_char, free: Option<Free>) -> Value {
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    // Even after a raise it is adopted, so that it gets freed.
    super::call::enter(Value::NIL, |_, vm| {
        if address.is_null() {
            return Ok(Value::NIL);
        }
        let (pointer, program) = (unsafe { Pointer::adopt(vm, address, &name, free, &[]) }.into(), &vm.image.program);
        let named = (0..).zip(&program.externs).filter(|external| external.1.name == name);
        let block = named
            .filter_map(|external| program.c_class(external.0))
            .find(|class| class.fields.is_none())
            .map(|class| class.block);
        Ok(block.map_or(pointer, |block| {
            vm.new_instance(FIRST_PROGRAM_BLOCK + block, vm.globals(), &[pointer, Value::NIL]).into()
        }))
    })
}

pub unsafe extern "C" fn to_pointer(value: Value, name: *const c_char, frees: i32) -> *mut c_void {
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    attempt(null_mut(), |call, vm| {
        let value = take(call, vm, value)?;
        let pointer = inside(vm, value)
            .filter(|pointer| *pointer.name == *name)
            .ok_or_else(|| refuse(vm, &format!("a `{name}`"), value))?;
        if frees != 0 {
            pointer.free();
            return Ok(null_mut());
        }
        pointer.address().ok_or_else(|| vm.raise(Class::Parvalue, format_args!("the `{name}` has been freed")))
    })
}
