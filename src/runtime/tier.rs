//! The hooks through which the JIT learns what is hot, and installs native code.

use std::any::Any;
use std::ffi::c_void;

use super::exec::site::{Reason, Sites};
use super::{Place, Result, Vm};
use crate::bytecode::FunctionId;

unsafe extern "C" {
    static dino_leave: *mut c_void;
}

/// How often an instruction records what it sees before it is specialized.
const WARM_UP: i64 = 200;

/// Why and where native code left for the interpreter.
#[derive(Clone, Debug)]
pub struct Exit {
    pub reason: Reason,
    /// The number that the native code was linked with, and that of the site in it.
    pub code: u32,
    pub site: u32,
    /// In the innermost frame.
    pub place: Place,
    /// Whether an exception is on its way to a handler in those frames.
    pub is_throw: bool,
}

pub trait Tier: Any {
    /// More code has been loaded.
    fn on_load(&mut self, vm: &mut Vm);
    /// `function` is about to run for the first time.
    fn on_first_call(&mut self, vm: &mut Vm, function: FunctionId) -> Result<()>;
    /// The interpreter has made [`SAMPLE_PERIOD`] more jumps and calls or has filled the nursery, which is a sample;
    /// or native code has come to a safepoint.
    fn on_poll(&mut self, vm: &mut Vm, is_sample: bool) -> Result<()>;
    /// The interpreter's frames are in place again.
    fn on_exit(&mut self, vm: &mut Vm, exit: &Exit) -> Result<()>;
}

pub const SAMPLE_PERIOD: i64 = 997;

impl Vm {
    /// Before the first [`Self::load`].
    pub fn set_tier(&mut self, tier: Box<dyn Tier>) {
        self.tier = Some(tier);
        self.raw.warm_up = WARM_UP;
    }

    /// Stops the tier's background work. No code may run afterwards: native code goes with the tier.
    pub fn drop_tier(&mut self) {
        self.tier = None;
    }

    /// Runs `action` on the tier, if there is one of that type.
    pub fn with_tier<T: Tier, R>(&mut self, action: impl FnOnce(&mut T, &mut Self) -> R) -> Option<R> {
        let mut tier = self.tier.take()?;
        let result = (&mut *tier as &mut dyn Any).downcast_mut().map(|tier| action(tier, self));
        self.tier = Some(tier);
        result
    }

    pub(super) fn tell_tier(&mut self, news: impl FnOnce(&mut dyn Tier, &mut Self) -> Result<()>) -> Result<()> {
        let Some(mut tier) = self.tier.take() else { return Ok(()) };
        let result = self.charge(super::profile::JIT, |vm| news(&mut *tier, vm));
        self.tier = Some(tier);
        result
    }

    /// Makes calls of `function` run `entry`, or the interpreter again if that is null.
    ///
    /// # Safety
    /// `entry` is that function's native code, of the type that `Callable.native` gives, and stays loaded.
    pub unsafe fn install_entry(&mut self, function: FunctionId, entry: *mut c_void) {
        let callable = self.image.callable_mut(function);
        (callable.native, callable.enter) =
            (entry, if entry.is_null() { super::entries::call as *mut c_void } else { entry });
    }

    /// Makes the `loop` at `pc` hand the frame to `entry`, or go on in the interpreter if that is null.
    ///
    /// # Safety
    /// `entry` is native code that can take over there, and stays loaded.
    pub unsafe fn install_loop_entry(&mut self, function: FunctionId, pc: u32, entry: *mut c_void) {
        self.raw.unpark_fibers();
        self.image.route_loop(function, pc, entry);
    }

    /// The words that start a table of links: see `LINKS` in `c_templates/native.h`.
    pub fn link_header(&mut self, sites: &Sites, entry: *mut c_void) -> [usize; 4] {
        // SAFETY: a constant of the interpreter.
        [&raw mut *self as usize, &raw const *sites as usize, entry as usize, unsafe { dino_leave } as usize]
    }

    pub fn has_native_entry(&self, function: FunctionId) -> bool {
        !self.image.callable(function).native.is_null()
    }
}
