//! One call of an extern function: what the header's functions work on while it runs.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::c_int;
use std::io::Write;
use std::ptr::null_mut;

use smallvec::SmallVec;

use super::legacy::Loans;
use crate::prelude::Class;
use crate::runtime::foreign::Vm;
use crate::runtime::layout::*;
use crate::runtime::unbranded::{Closure, Value};
use crate::runtime::{Result, Thrown};

pub type ExternFunction = unsafe extern "C" fn(count: c_int, arguments: *mut Value) -> Value;

thread_local! {
    /// Null unless C code is running directly under [`invoke`].
    static CURRENT: Cell<*mut Call> = const { Cell::new(null_mut()) };
}

pub struct Call {
    vm: *mut Vm,
    /// The copies that the C function was given.
    arguments: *mut [Value],
    /// Whether the `Vm` holds an exception that is to be thrown when the function returns.
    pub failed: bool,
    /// The class and the message of that exception, if it is one of the program's. Making it runs Dino code, which may
    /// move the C function's values, so that is left for last.
    pub unmade: Option<(u32, String)>,
    /// The strings that it was lent.
    pub strings: Vec<Vec<u8>>,
    pub loans: Option<Box<Loans>>,
}

/// # Safety
/// `function` keeps to `d_api.h`.
pub unsafe fn invoke(vm: &mut Vm, function: ExternFunction, arguments: &[Value]) -> Result<Value> {
    let mut copies = arguments.iter().map(|argument| argument.plain()).collect::<SmallVec<[Value; 8]>>();
    // C code that reads an argument or two too many finds them unassigned.
    copies.extend([Value::UNASSIGNED; 2]);
    let first = copies.as_mut_ptr();
    let lent = std::ptr::slice_from_raw_parts_mut(first, arguments.len());
    let mut call = Call { vm, arguments: lent, failed: false, unmade: None, strings: Vec::new(), loans: None };
    let outer = CURRENT.replace(&raw mut call);
    let result = unsafe { function(lent.len() as c_int, first) };
    CURRENT.set(outer);
    call.end_loans(vm);
    call.make_exception(vm);
    if call.failed { Err(Thrown) } else { checked(vm, result) }
}

/// Whether what C code made could be a value. A wild pointer passes; a forgotten `ER_SET_MODE` usually does not.
fn is_well_formed(value: Value) -> bool {
    match value.kind() {
        TAG_OBJ | TAG_FUN => value.tag() & 0xffff_ff00 == 0 && value.bits() != 0,
        _ if value.tag() != value.kind() => false,
        TAG_UNDEF..=TAG_HIDE => true,
        TAG_LONG..=TAG_HIDEBLOCK => value.bits() != 0,
        _ => false,
    }
}

#[inline]
pub fn checked(vm: &mut Vm, value: Value) -> Result<Value> {
    if is_well_formed(value) { Ok(value) } else { Err(vm.raise(Class::Invresult, "C code gave a malformed `val_t`")) }
}

impl Call {
    /// Makes real what C code wrote to the stand-ins that it was lent.
    #[inline]
    pub fn end_loans(&mut self, vm: &mut Vm) {
        if let Some(loans) = self.loans.take() {
            loans.end(vm);
        }
    }

    #[inline]
    pub fn make_exception(&mut self, vm: &mut Vm) {
        if let Some((function, message)) = self.unmade.take() {
            let class = Closure { function, context: vm.globals() }.into();
            let made =
                vm.new_string(&message).and_then(|message| self.call_back(vm, class, &[message.frozen().into()]));
            let _ = made.map(|exception| vm.throw(exception));
        }
    }

    /// Runs Dino code, and keeps the C function's arguments good across the collections that it may make.
    pub fn call_back(&mut self, vm: &mut Vm, function: Value, arguments: &[Value]) -> Result<Value> {
        self.end_loans(vm);
        // SAFETY: `invoke` holds them, and the C code that could touch them is waiting for us.
        let own = unsafe { &*self.arguments };
        let references = own.iter().enumerate().filter(|(_, own)| own.kind() >= TAG_LONG && is_well_formed(**own));
        let kept: SmallVec<[_; 8]> = references.map(|(index, &own)| (index, vm.keep(own))).collect();
        let current = CURRENT.replace(null_mut());
        let running = vm.set_running_extern(None);
        let result = vm.call(function, arguments);
        vm.set_running_extern(running);
        CURRENT.set(current);
        for (index, kept) in kept {
            // SAFETY: as above.
            unsafe { (*self.arguments)[index] = vm.kept(kept) };
            vm.release(kept);
        }
        result
    }
}

/// Runs a function of the header, and gives `otherwise` if it raises.
#[inline]
pub fn enter<T>(otherwise: T, work: impl FnOnce(&mut Call, &mut Vm) -> Result<T>) -> T {
    // SAFETY: `invoke` is below us on this thread's stack, and uses neither until the C function returns.
    let Some((vm, call)) = (unsafe { CURRENT.get().as_mut().map(|call| (&mut *call.vm, call)) }) else {
        complain_of_no_call();
        return otherwise;
    };
    work(call, vm).unwrap_or_else(|Thrown| {
        call.failed = true;
        otherwise
    })
}

/// Like [`enter`], but does nothing once an exception is on its way, so that the first one is what Dino sees.
#[inline]
pub fn attempt<T>(otherwise: T, work: impl FnOnce(&mut Call, &mut Vm) -> Result<T>) -> T {
    enter(otherwise, |call, vm| if call.failed { Err(Thrown) } else { work(call, vm) })
}

#[cold]
fn complain_of_no_call() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    let advice = "dino: d_api.h works only within a `val_t f (int, val_t *)` that Dino has called, on its thread";
    ONCE.call_once(|| drop(writeln!(std::io::stderr(), "{advice}")));
}
