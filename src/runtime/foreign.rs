//! The hooks through which `ffi` runs C code.
//!
//! C code may call Dino back with [`Vm::call`]. That may collect and move the stack, so the arguments of the extern
//! must be copied and kept (see [`Vm::keep`]) to be of use afterwards.

#![allow(unsafe_code)]

use super::operators::containers;
use super::unbranded::{Driver, Elements, Value, Vector};
use super::{Element, ElementsMut, Mutator, Result, Thrown};
use crate::prelude::Class;

/// What C sees of a program: what a builtin does, with handles that may go stale, and [`Vm::call`].
pub type Vm = Driver;

/// Where a `Vm` has [`Foreign::running`].
pub const RUNNING_OFFSET: usize = std::mem::offset_of!(Vm, raw.extern_running);

/// Runs an extern that the host defines. It gives `None` for any other.
pub type HostFunctions =
    for<'gc> fn(&mut Mutator<'gc>, function: u32, arguments: &[super::Value<'gc>]) -> Option<Result<super::Value<'gc>>>;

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
    pub(super) hooks: Hooks,
    /// With the hooks that they go before.
    host: Option<(HostFunctions, Hooks)>,
    /// By extern. Its length is the loader's business.
    pub direct: Vec<Option<DirectExtern>>,
    /// Likewise, what native code calls with plain numbers and addresses: see [`CSignature::unboxed`](crate::bytecode::CSignature::unboxed).
    pub unboxed: Vec<Option<std::ptr::NonNull<std::ffi::c_void>>>,
    /// Whether C code has ever called Dino back. From then on only the interpreter calls externs.
    pub has_called_back: bool,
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
        Self {
            hooks,
            host: None,
            direct: Vec::new(),
            unboxed: Vec::new(),
            has_called_back: false,
            arguments: Vec::new(),
            roots: Vec::new(),
        }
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

impl super::Vm {
    /// # Safety
    /// Only `call` calls back. No hook uses a handle after that, or after it has returned, unless that is a root.
    pub unsafe fn set_hooks(&mut self, hooks: Hooks) {
        self.0.foreign.hooks = hooks;
    }

    /// Once, after [`Self::set_hooks`].
    pub fn set_host_functions(&mut self, functions: HostFunctions) {
        let foreign = &mut self.0.foreign;
        foreign.host = Some((functions, foreign.hooks));
        foreign.hooks.call = |vm, index, arguments| {
            let (functions, hooks) = vm.foreign.host.expect("they are set with this hook");
            functions(vm, index, arguments).unwrap_or_else(|| (hooks.call)(vm, index, arguments))
        };
    }
}

impl<'gc> Mutator<'gc> {
    pub(super) fn get_extern(&mut self, variable: u32) -> Result<super::Value<'gc>> {
        (self.foreign.hooks.get)(self.unbranded(), variable).map(Value::rebranded)
    }

    pub(super) fn set_extern(&mut self, variable: u32, value: super::Value<'gc>) -> Result<()> {
        (self.foreign.hooks.set)(self.unbranded(), variable, value.rebranded())
    }
}

/// C changes vectors in place. Its callers see to it that no elements are borrowed meanwhile.
impl Vm {
    #[inline]
    pub fn foreign(&mut self) -> &mut Foreign {
        &mut self.foreign
    }

    /// The index of the extern whose C code is running.
    pub fn running_extern(&self) -> Option<u32> {
        self.raw.extern_running.checked_sub(1)
    }

    /// Gives the one that it takes the place of.
    #[inline]
    pub fn set_running_extern(&mut self, index: Option<u32>) -> Option<u32> {
        std::mem::replace(&mut self.raw.extern_running, index.map_or(0, |index| index + 1)).checked_sub(1)
    }

    #[inline]
    pub fn push(&mut self, vector: Vector, item: Value) -> Result<()> {
        vector.push(self, item)
    }

    #[inline]
    pub fn set_index(&mut self, container: Value, key: Value, item: Value) -> Result<()> {
        containers::set_index(self, container, key, item)
    }

    /// Overwrites the first elements with `source`, which fits and is not part of `vector`.
    pub fn overwrite(&mut self, vector: Vector, source: Elements) -> Result<()> {
        vector.set_all(self, 0, source)
    }

    /// Copies the elements to new room of `kind`, which holds them all, with so much to `spare` after them.
    pub fn relocate(&mut self, vector: Vector, kind: Element, spare: usize) -> Result<()> {
        vector.relocate(self, kind, 0, spare)
    }

    /// The elements, shared with no other vector, in a kind that also holds `added`.
    pub fn elements_mut<'a>(&mut self, vector: &'a Vector, added: Element) -> Result<ElementsMut<'a, 'static>> {
        vector.elements_mut(self, added)
    }
}
