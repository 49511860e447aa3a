//! The hooks through which `ffi` runs C code.
//!
//! C code may call Dino back with [`Vm::call`]. That may collect and move the stack, so the arguments of the extern
//! must be copied and kept (see [`Vm::keep`]) to be of use afterwards.

use super::{Result, Thrown, Value, Vm};
use crate::prelude::Class;

/// Indexes are those of the program's `externs` and `c_units`.
#[derive(Clone, Copy)]
pub struct Hooks {
    pub load: fn(&mut Vm, unit: u32) -> Result<()>,
    pub call: fn(&mut Vm, function: u32, arguments: &[Value]) -> Result<Value>,
    pub get: fn(&mut Vm, variable: u32) -> Result<Value>,
    pub set: fn(&mut Vm, variable: u32, value: Value) -> Result<()>,
}

/// What native code calls in place of [`Hooks::call`]. It checks its own arguments, gives a well-formed value or one
/// with the tag `TAG_THROW` after a raise, and changes no container and no variable of the program.
pub type DirectExtern = unsafe extern "C" fn(vm: *mut Vm, arguments: *const Value, count: i64) -> Value;

pub struct Foreign {
    pub hooks: Hooks,
    /// By extern. Its length is the loader's business.
    pub direct: Vec<Option<DirectExtern>>,
    /// Whether C code has ever called Dino back. From then on only the interpreter calls externs.
    pub has_called_back: bool,
    /// One more than the index of the extern whose C code is running, or 0. Wrappers write it.
    pub running: u32,
    /// The arguments of the calls of C that are in progress and may call back. They are roots.
    pub arguments: Vec<*mut [Value]>,
    roots: Vec<*mut Value>,
}

fn unsupported(vm: &mut Vm) -> Thrown {
    vm.raise(Class::Noexternsupp, "a worker cannot run C code or a function of the host")
}

impl Default for Foreign {
    fn default() -> Self {
        let hooks = Hooks {
            load: |vm, _| Err(unsupported(vm)),
            call: |vm, _, _| Err(unsupported(vm)),
            get: |vm, _| Err(unsupported(vm)),
            set: |vm, _, _| Err(unsupported(vm)),
        };
        Self { hooks, direct: Vec::new(), has_called_back: false, running: 0, arguments: Vec::new(), roots: Vec::new() }
    }
}

impl Foreign {
    /// Makes an extern variable a root.
    ///
    /// # Safety
    /// It holds a well-formed value at every safepoint, for as long as the `Vm` runs.
    pub unsafe fn add_root(&mut self, variable: *mut Value) {
        if !self.roots.contains(&variable) {
            self.roots.push(variable);
        }
    }

    pub(super) fn roots(&mut self) -> impl Iterator<Item = &mut Value> {
        // SAFETY: the promise made to `add_root`.
        let variables = self.roots.iter().map(|&root| unsafe { &mut *root });
        // SAFETY: each is removed before its call returns.
        variables.chain(self.arguments.iter().flat_map(|&values| unsafe { &mut *values }))
    }
}
