//! The hooks through which the JIT learns what is hot, and installs native code.

#![allow(unsafe_code)]

use std::any::Any;
use std::ffi::c_void;
use std::ops::{Deref, DerefMut};

use super::exec::site::{Reason, Sites};
use super::unbranded::Driver;
use super::{Mutator, Place, Result, Waker};
use crate::bytecode::{FunctionId, Program};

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

impl super::Vm {
    /// Before the first [`Self::load`].
    pub fn set_tier(&mut self, tier: Box<dyn Tier>) {
        self.0.tier = Some(tier);
        self.0.raw.warm_up = WARM_UP;
    }

    /// Stops the tier's background work. No code may run afterwards: native code goes with the tier.
    pub fn drop_tier(&mut self) {
        self.0.tier = None;
    }

    /// Runs `action` on the tier, if there is one of that type.
    pub fn with_tier<T: Tier, R>(&mut self, action: impl FnOnce(&mut T, &mut Vm) -> R) -> Option<R> {
        let mut tier = self.0.tier.take()?;
        let result = (&mut *tier as &mut dyn Any).downcast_mut().map(|tier| action(tier, Vm::of(&mut self.0)));
        self.0.tier = Some(tier);
        result
    }

    /// For compiling with no run.
    pub fn as_tier_sees_it<R>(&mut self, action: impl FnOnce(&mut Vm) -> R) -> R {
        action(Vm::of(&mut self.0))
    }
}

impl Driver {
    pub(super) fn tell_tier(&mut self, news: impl FnOnce(&mut dyn Tier, &mut Vm) -> Result<()>) -> Result<()> {
        let Some(mut tier) = self.tier.take() else { return Ok(()) };
        let result = self.charge(super::profile::JIT, |vm| news(&mut *tier, Vm::of(vm)));
        self.tier = Some(tier);
        result
    }
}

/// What the JIT sees of a program: what a builtin does, and the frames, the feedback and the entries of functions.
#[repr(transparent)]
pub struct Vm<'gc>(Mutator<'gc>);

impl<'gc> Deref for Vm<'gc> {
    type Target = Mutator<'gc>;

    #[inline]
    fn deref(&self) -> &Mutator<'gc> {
        &self.0
    }
}

impl DerefMut for Vm<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl<'gc> Vm<'gc> {
    #[inline]
    fn of<'a>(vm: &'a mut Mutator<'gc>) -> &'a mut Self {
        // SAFETY: it is transparent.
        unsafe { &mut *std::ptr::from_mut(vm).cast() }
    }

    /// Gives one that has no program yet its own.
    pub fn load(&mut self, program: Program) -> std::result::Result<(), String> {
        assert!(self.image.functions.is_empty(), "nothing has been loaded");
        *self.image.program.get_mut() = program;
        self.unbranded().load()
    }

    /// The instruction that the interpreter is at. Only within a hook.
    pub fn place(&self) -> Place {
        self.0.place()
    }

    /// The frames of the running fiber, innermost first. Only within a hook.
    pub fn call_stack(&self) -> impl Iterator<Item = Place> {
        self.0.call_stack()
    }

    /// Records the arguments of the running function, which has not yet started.
    pub fn observe_own_arguments(&mut self) {
        self.unbranded().observe_own_arguments();
    }

    /// Lets no handler take the exception that is thrown next.
    pub fn request_failure(&mut self) {
        self.0.request_failure();
    }

    pub fn waker(&self) -> Waker {
        self.0.waker()
    }

    /// Whether C code has ever called Dino back. From then on only the interpreter calls externs.
    pub fn has_called_back(&self) -> bool {
        self.foreign.has_called_back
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
