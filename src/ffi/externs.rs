//! The runtime's hooks: loads a file's C, and binds each extern at its first use.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::time::Duration;

use foldhash::HashMap;

use super::call::{self, ExternFunction};
use super::earlier::Inheritance;
use super::libraries::{Module, Plugins, SymbolKind};
use super::{Setup, typed, unit};
use crate::bytecode::ExternKind;
use crate::native::Failure;
use crate::prelude::Class;
use crate::runtime::foreign::DirectExtern;
use crate::runtime::layout::{TAG_LONG, TAG_THROW};
use crate::runtime::{Result, Thrown, Value, Vm};

/// How often a wait for the compiler looks for Ctrl-C.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

#[derive(Default)]
pub struct State {
    pub setup: Option<Setup>,
    plugins: Option<Plugins>,
    /// By C unit: its code, or the message of its failure.
    units: HashMap<u32, std::result::Result<Module, String>>,
    /// Units with their code, in the order of loading. The search follows it, backwards in the REPL.
    loaded: Vec<(u32, Module)>,
    pub interactive: bool,
    /// By extern: the address of each function or variable that has been found.
    bound: Vec<Option<NonNull<c_void>>>,
    /// The variables that the collector knows.
    roots: Vec<*mut Value>,
}

pub fn state(vm: &mut Vm) -> &mut State {
    vm.state()
}

impl State {
    pub fn plugins(&mut self) -> &Plugins {
        let load = |setup: &Setup| Plugins::load(&setup.libraries, &setup.directory);
        self.plugins.get_or_insert_with(|| self.setup.as_ref().map(load).unwrap_or_default())
    }

    /// The unit `nearest` comes first, so that two modules can each have a C function of one name.
    fn find(&mut self, name: &str, kind: SymbolKind, nearest: Option<u32>) -> Option<NonNull<c_void>> {
        let near = self.loaded.iter().find(|loaded| Some(loaded.0) == nearest && !self.interactive);
        let mut own = near.into_iter().chain(&self.loaded).filter_map(|(_, module)| module.symbol(name, kind));
        let found = if self.interactive { own.next_back() } else { own.next() };
        found.or_else(|| self.plugins().modules.iter().find_map(|module| module.symbol(name, kind)))
    }

    /// Adds what the libraries have to do with a missing symbol.
    fn with_refusals(&mut self, message: String) -> String {
        self.plugins().refusals.iter().fold(message, |message, refusal| format!("{message}; {refusal}"))
    }
}

impl Drop for State {
    /// The libraries stay, and another `Vm` may come to use them.
    fn drop(&mut self) {
        for &root in &self.roots {
            // SAFETY: it is a `val_t` of a library that is never unloaded.
            unsafe {
                if (*root).kind() >= TAG_LONG {
                    *root = Value::UNASSIGNED;
                }
            }
        }
    }
}

pub fn load(vm: &mut Vm, index: u32) -> Result<()> {
    module(vm, index).map(drop)
}

fn module(vm: &mut Vm, index: u32) -> Result<Module> {
    if !state(vm).units.contains_key(&index) {
        let earlier = if state(vm).interactive { state(vm).loaded.clone() } else { Vec::new() };
        let inherited = Inheritance::of(&vm.image.program, index, &earlier);
        let built = build(vm, index, &inherited)?;
        let state = state(vm);
        match built {
            Ok(module) if inherited.has_copies() => inherited.connect(module),
            Ok(module) => state.loaded.push((index, module)),
            Err(_) => {}
        }
        if state.interactive {
            // The new unit may define some of them again.
            state.bound.clear();
        }
        state.units.insert(index, built);
        root_variables(vm);
    }
    state(vm).units[&index].clone().map_err(|message| vm.raise(Class::Compile, message))
}

/// Throws only for a signal.
fn build(vm: &mut Vm, index: u32, inherited: &Inheritance) -> Result<std::result::Result<Module, String>> {
    let Some(setup) = state(vm).setup.clone() else { return Ok(Err("C code is not available here".to_owned())) };
    // The unit may use their symbols.
    state(vm).plugins();
    let mut missing = Vec::new();
    let failure = loop {
        let unit = unit::assemble(&vm.image.program, index, &setup.directory, &missing, inherited);
        let mut job = setup.toolchain.start(unit, || {});
        while !job.wait_for(SIGNAL_INTERVAL) {
            vm.check_signal()?;
        }
        let failure = match job.finish() {
            Ok(library) => return Ok(Module::of_unit(library).ok_or_else(|| "the C code hides its symbols".to_owned())),
            Err(failure) => failure,
        };
        // A typed extern that no library defines fails when it is called, as any other extern does.
        let mut names = unit::typed_externs(&vm.image.program, index).map(|(_, external)| &external.name);
        match names.find(|name| failure.undefined_symbol() == Some(name) && !missing.contains(name)) {
            Some(name) => missing.push(name.clone()),
            None => break failure,
        }
    };
    let message = unit::explain(&vm.image.program, index, &failure);
    Ok(Err(if let Failure::NotLoaded(_) = failure { state(vm).with_refusals(message) } else { message }))
}

/// Shows the collector every declared variable that exists, since C code may store to one that Dino has yet to use.
fn root_variables(vm: &mut Vm) {
    let variables = vm.image.program.externs.iter().filter(|external| external.kind == ExternKind::Variable);
    for (name, unit) in variables.map(|external| (external.name.clone(), unit_beside(vm, external))).collect::<Vec<_>>()
    {
        let Some(root) = state(vm).find(&name, SymbolKind::Variable, unit) else { continue };
        let root = root.cast().as_ptr();
        if !state(vm).roots.contains(&root) {
            state(vm).roots.push(root);
            // SAFETY: it is a `val_t` that is never unloaded, and C code keeps it well formed.
            unsafe { vm.foreign.add_root(root) };
        }
    }
}

#[inline]
fn address(vm: &mut Vm, index: u32, kind: SymbolKind) -> Result<NonNull<c_void>> {
    match state(vm).bound.get(index as usize) {
        Some(&Some(address)) => Ok(address),
        _ => bind(vm, index, kind),
    }
}

#[cold]
fn bind(vm: &mut Vm, index: u32, kind: SymbolKind) -> Result<NonNull<c_void>> {
    let (name, count) = (vm.image.program.externs[index as usize].name.clone(), vm.image.program.externs.len());
    let unit = unit_beside(vm, &vm.image.program.externs[index as usize]);
    let Some(address) = state(vm).find(&name, kind, unit) else { return Err(not_found(vm, &name, kind)) };
    root_variables(vm);
    let bound = &mut state(vm).bound;
    bound.resize(count, None);
    bound[index as usize] = Some(address);
    Ok(address)
}

/// The inline C of the file that declares an extern.
fn unit_beside(vm: &Vm, external: &crate::bytecode::Extern) -> Option<u32> {
    vm.image.program.c_units.iter().position(|unit| unit.file == external.position.file).map(|index| index as u32)
}

fn not_found(vm: &mut Vm, name: &str, kind: SymbolKind) -> Thrown {
    let what = if kind == SymbolKind::Function { "function" } else { "`val_t` variable" };
    let mut message = format!("no loaded C code defines the {what} `{name}`");
    let units = &vm.image.program.c_units;
    let mentions = |&index: &u32| units[index as usize].fragments.iter().any(|(_, text)| text.contains(name));
    let mentioning: Vec<u32> = (0..units.len() as u32).filter(mentions).collect();
    let state = state(vm);
    if mentioning.iter().any(|index| !state.units.contains_key(index)) {
        message += "; inline C is loaded only when execution reaches it";
    }
    for library in &state.plugins().plain {
        message += &format!("; {} was not built with d_api.h, so it serves only typed externs", library.display());
    }
    let message = state.with_refusals(message);
    vm.raise(Class::Noextern, message)
}

#[cold]
fn bind_typed(vm: &mut Vm, index: u32, unit: u32) -> Result<DirectExtern> {
    let Some(address) = module(vm, unit)?.symbol(&typed::wrapper_name(index), SymbolKind::Function) else {
        let name = &vm.image.program.externs[index as usize].name;
        let message = format!("no loaded library defines the function `{name}`; name one with -L");
        let message = state(vm).with_refusals(message);
        return Err(vm.raise(Class::Noextern, message));
    };
    // SAFETY: `typed::wrapper` wrote it with this type.
    let wrapper = unsafe { std::mem::transmute::<NonNull<c_void>, DirectExtern>(address) };
    vm.foreign.direct[index as usize] = Some(wrapper);
    Ok(wrapper)
}

pub fn call(vm: &mut Vm, index: u32, arguments: &[Value]) -> Result<Value> {
    let wrapper = match (vm.foreign.direct[index as usize], &vm.image.program.externs[index as usize].kind) {
        (Some(wrapper), _) => wrapper,
        (None, &ExternKind::Typed { unit, .. }) => bind_typed(vm, index, unit)?,
        (None, _) => {
            let address = address(vm, index, SymbolKind::Function)?;
            // SAFETY: the program's declaration says that the function has this type.
            return unsafe {
                call::invoke(vm, std::mem::transmute::<NonNull<c_void>, ExternFunction>(address), arguments)
            };
        }
    };
    // SAFETY: the wrapper checks its arguments.
    let result = unsafe { wrapper(vm, arguments.as_ptr(), arguments.len() as i64) };
    if result.tag() == TAG_THROW { Err(Thrown) } else { Ok(result) }
}

pub fn get(vm: &mut Vm, index: u32) -> Result<Value> {
    // SAFETY: the symbol is a variable of the size of a value.
    let value = unsafe { address(vm, index, SymbolKind::Variable)?.cast::<Value>().read() };
    if value.is_unassigned() {
        let name = vm.image.program.externs[index as usize].name.clone();
        return Err(vm.raise(Class::Accessop, format_args!("`{name}` has no value yet")));
    }
    call::checked(vm, value)
}

pub fn set(vm: &mut Vm, index: u32, value: Value) -> Result<()> {
    // SAFETY: the symbol is a variable of the size of a value.
    unsafe { address(vm, index, SymbolKind::Variable)?.cast().write(value.plain()) };
    Ok(())
}
