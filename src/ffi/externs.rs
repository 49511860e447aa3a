//! The runtime's hooks: loads a file's C, and binds each extern at its first use.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::path::PathBuf;
use std::ptr::NonNull;

use foldhash::HashMap;

use super::call::{self, ExternFunction};
use super::compile::Plan;
use super::earlier::Inheritance;
use super::libraries::{Module, Named, Plugins, SymbolKind};
use super::typed::{self, Refusal, Surroundings, support};
use super::{Setup, crash};
use crate::bytecode::{Extern, ExternKind, Program};
use crate::native::Failure;
use crate::prelude::Class;
use crate::runtime::foreign::Vm;
use crate::runtime::foreign::{DirectExtern, Hooks};
use crate::runtime::image::FIRST_PROGRAM_BLOCK;
use crate::runtime::layout::{TAG_LONG, TAG_THROW};
use crate::runtime::unbranded::Value;
use crate::runtime::{Result, Thrown};

#[derive(Default)]
pub struct State {
    pub setup: Option<Setup>,
    plugins: Option<Plugins>,
    /// The libraries that declarations name, by their files.
    named: HashMap<PathBuf, std::result::Result<Named, String>>,
    /// Where all the C comes from, in a built program.
    pub bundle: Option<std::rc::Rc<super::bundle::Installed>>,
    /// By C unit: its code, or the message of its failure.
    units: HashMap<u32, std::result::Result<Module, String>>,
    /// Units with their code, in the order of loading. The search follows it, backwards in the REPL.
    loaded: Vec<(u32, Module)>,
    pub interactive: bool,
    /// By extern: the address of each function or variable that has been found.
    bound: Vec<Option<NonNull<c_void>>>,
    /// By extern: each wrapper that is not a direct one, and whether C may call back during it.
    wrappers: Vec<Option<(DirectExtern, bool)>>,
    pub reports_crashes: bool,
    /// The variables that the collector knows.
    roots: Vec<*mut Value>,
}

fn state(vm: &mut Vm) -> &mut State {
    vm.state()
}

pub fn install(vm: &mut crate::runtime::Vm) {
    // SAFETY: only a function calls back. Its arguments are roots meanwhile, and so are the extern variables.
    unsafe { vm.set_hooks(Hooks { load, call, get, set }) };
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
        let mut refusals = self.plugins().refusals.clone();
        refusals.extend(self.named.values().filter_map(|named| named.clone().err()));
        refusals.iter().fold(message, |message, refusal| format!("{message}; {refusal}"))
    }
}

impl Drop for State {
    /// The libraries stay, and another `Vm` may come to use them.
    fn drop(&mut self) {
        crash::forget();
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

fn load(vm: &mut Vm, index: u32) -> Result<()> {
    module(vm, index).map(drop)
}

fn watch_for_crashes(vm: &mut Vm) {
    if state(vm).reports_crashes {
        crash::watch(vm);
    }
}

fn module(vm: &mut Vm, index: u32) -> Result<Module> {
    if !state(vm).units.contains_key(&index) {
        let earlier = if state(vm).interactive { state(vm).loaded.clone() } else { Vec::new() };
        let inherited = Inheritance::of(&vm.image.program, index, &earlier);
        watch_for_crashes(vm);
        let built = build(vm, index, &inherited)?;
        let state = state(vm);
        match built {
            Ok(module) if !inherited.has_copies() => state.loaded.push((index, module)),
            _ => {}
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

/// The library that an extern names, loaded once; or why it does not load.
fn library_of(vm: &mut Vm, index: u32) -> Option<std::result::Result<Named, String>> {
    let external = &vm.image.program.externs[index as usize];
    let (name, script) =
        (external.library.clone()?, vm.image.program.files[usize::from(external.position.file)].name.clone());
    let (named_in, state) = (external.position.file, state(vm));
    let file = match &state.bundle {
        Some(bundle) => bundle.library(named_in, &name),
        None => Named::file(&name, &state.setup.as_ref()?.directory.join(script)),
    };
    let file = file.unwrap_or(name.clone().into());
    Some(state.named.entry(file).or_insert_with_key(|file| Named::load(&name, file)).clone())
}

/// Throws only for a signal.
fn build(vm: &mut Vm, index: u32, inherited: &Inheritance) -> Result<std::result::Result<Module, String>> {
    let Some(setup) = state(vm).setup.clone() else { return Ok(Err("C code is not available here".to_owned())) };
    // The unit may use their symbols.
    state(vm).plugins();
    let Program { files, externs, c_units, .. } = &*vm.image.program;
    let program =
        Program { files: files.clone(), externs: externs.clone(), c_units: c_units.clone(), ..Program::default() };
    let beside = (0..).zip(&program.externs).filter(|it| it.1.position.file == program.c_units[index as usize].file);
    let libraries: Vec<_> =
        beside.filter_map(|(number, external)| Some((number, external, library_of(vm, number)?.ok()?))).collect();

    let (plan, mut signal) =
        (Plan { program: &program, setup: &setup, index, inherited, is_interactive: state(vm).interactive }, Ok(()));
    let loaded = match state(vm).bundle.clone() {
        Some(bundle) => setup.toolchain.load_object("unit", bundle.unit(index)).map_err(Refusal::Compiler),
        None => plan.load(&mut || {
            signal = vm.check_signal();
            signal.is_ok()
        }),
    };
    let module = match signal.map(|()| loaded.map(Module::of_unit))? {
        Ok(Some(module)) => module,
        Ok(None) => return Ok(Err("the C code hides its symbols".to_owned())),
        Err(refusal @ Refusal::Compiler(Failure::NotLoaded(_))) => {
            return Ok(Err(state(vm).with_refusals(plan.message(&refusal))));
        }
        Err(refusal) => return Ok(Err(plan.message(&refusal))),
    };
    // SAFETY: `typed` defines each of these variables with such a type.
    unsafe {
        module.any_symbol(support::POINTER_NAME).inspect(|table| table.cast().write(support::TABLE.as_ptr()));
        for (number, class) in
            (0..program.externs.len() as u32).filter_map(|number| Some((number, program.c_class(number)?)))
        {
            module
                .any_symbol(&typed::block_name(number))
                .inspect(|id| id.cast().write(i64::from(FIRST_PROGRAM_BLOCK + class.block)));
        }
        for (number, external, library) in libraries {
            let pointer = module.any_symbol(&typed::pointer_name(number)).zip(library.hidden_symbol(&external.name));
            pointer.inspect(|(pointer, function)| pointer.cast().write(*function));
        }
        for (name, function) in inherited.pointers() {
            module.any_symbol(&name).inspect(|pointer| pointer.cast().write(function));
        }
    }
    Ok(Ok(module))
}

/// Shows the collector every declared variable that exists, since C code may store to one that Dino has yet to use.
fn root_variables(vm: &mut Vm) {
    for index in 0..vm.image.program.externs.len() as u32 {
        let is_variable = vm.image.program.externs[index as usize].kind == ExternKind::Variable;
        let Some(root) = is_variable.then(|| find(vm, index, SymbolKind::Variable)).flatten() else { continue };
        let root = root.cast().as_ptr();
        if !state(vm).roots.contains(&root) {
            state(vm).roots.push(root);
            // SAFETY: it is a `val_t` that is never unloaded, and C code keeps it well formed.
            unsafe { vm.foreign().add_root(root) };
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
    watch_for_crashes(vm);
    let Some(address) = find(vm, index, kind) else { return Err(not_found(vm, &name, kind)) };
    root_variables(vm);
    let bound = &mut state(vm).bound;
    bound.resize(count, None);
    bound[index as usize] = Some(address);
    Ok(address)
}

/// An extern that names its library is looked for only there.
fn find(vm: &mut Vm, index: u32, kind: SymbolKind) -> Option<NonNull<c_void>> {
    let external = &vm.image.program.externs[index as usize];
    let (name, unit) = (external.name.clone(), unit_beside(vm, external));
    match library_of(vm, index) {
        Some(library) => library.ok()?.module?.symbol(&name, kind),
        None => state(vm).find(&name, kind, unit),
    }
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

/// The wrapper, and whether C may call back during it.
#[cold]
fn bind_typed(vm: &mut Vm, index: u32, unit: u32) -> Result<(DirectExtern, bool)> {
    let module = module(vm, unit)?;
    let (name, count) = (vm.image.program.externs[index as usize].name.clone(), vm.image.program.externs.len());
    let address = match (module.symbol(&typed::wrapper_name(index), SymbolKind::Function), library_of(vm, index)) {
        (_, Some(Err(refusal))) => {
            return Err(vm.raise(Class::Noextern, format_args!("`{name}` is not there: {refusal}")));
        }
        (Some(address), _) => address,
        (None, _) => {
            let needed =
                typed::Needs::of(&vm.image.program, [index]).symbols.into_iter().collect::<Vec<_>>().join("` or `");
            let message = format!("no loaded library defines `{needed}`; name one after `extern`, or with -L");
            let message = state(vm).with_refusals(message);
            return Err(vm.raise(Class::Noextern, message));
        }
    };
    // SAFETY: `typed` wrote it with this type.
    let wrapper = unsafe { std::mem::transmute::<NonNull<c_void>, DirectExtern>(address) };
    let surroundings = state(vm).interactive;
    let surroundings = Surroundings::of(&vm.image.program, surroundings);
    let (is_direct, calls_back) = match &vm.image.program.externs[index as usize].kind {
        ExternKind::Typed { signature, .. } => (surroundings.is_direct(signature), surroundings.calls_back(signature)),
        _ => (true, false),
    };
    vm.foreign().direct[index as usize] = is_direct.then_some(wrapper);
    let unboxed = module.any_symbol(&typed::unboxed_name(index));
    // SAFETY: `typed` defines it as a pointer.
    vm.foreign().unboxed[index as usize] = unboxed.and_then(|pointer| unsafe { pointer.cast().read() });
    state(vm).wrappers.resize(count, None);
    Ok(*state(vm).wrappers[index as usize].insert((wrapper, calls_back)))
}

#[inline]
fn call_typed(vm: &mut Vm, index: u32, unit: u32, arguments: &[Value]) -> Result<Value> {
    let direct = vm.foreign().direct[index as usize].map(|wrapper| (wrapper, false));
    let known = direct.or_else(|| *state(vm).wrappers.get(index as usize)?);
    // SAFETY: the wrapper checks its arguments.
    let result = match known.map_or_else(|| bind_typed(vm, index, unit), Ok)? {
        (wrapper, false) => unsafe { wrapper(vm, arguments.as_ptr(), arguments.len() as i64) },
        (wrapper, true) => unsafe { support::call_with_callbacks(vm, wrapper, arguments) },
    };
    if result.tag() == TAG_THROW { Err(Thrown) } else { Ok(result) }
}

fn call(vm: &mut Vm, index: u32, arguments: &[Value]) -> Result<Value> {
    if let ExternKind::Typed { unit, .. } = vm.image.program.externs[index as usize].kind {
        return call_typed(vm, index, unit, arguments);
    }
    let address = address(vm, index, SymbolKind::Function)?;
    vm.set_running_extern(Some(index));
    // SAFETY: the program's declaration says that the function has this type.
    let result =
        unsafe { call::invoke(vm, std::mem::transmute::<NonNull<c_void>, ExternFunction>(address), arguments) };
    vm.set_running_extern(None);
    result
}

fn get(vm: &mut Vm, index: u32) -> Result<Value> {
    if let ExternKind::Constant { unit, .. } = vm.image.program.externs[index as usize].kind {
        return call_typed(vm, index, unit, &[]);
    }
    // SAFETY: the symbol is a variable of the size of a value.
    let value = unsafe { address(vm, index, SymbolKind::Variable)?.cast::<Value>().read() };
    if value.is_unassigned() {
        let name = vm.image.program.externs[index as usize].name.clone();
        return Err(vm.raise(Class::Accessop, format_args!("`{name}` has no value yet")));
    }
    call::checked(vm, value)
}

fn set(vm: &mut Vm, index: u32, value: Value) -> Result<()> {
    if let Extern { name, kind: ExternKind::Constant { .. }, .. } = &vm.image.program.externs[index as usize] {
        return Err(vm.raise(Class::Immutable, format!("`{name}` is an `extern val` and cannot be assigned")));
    }
    // SAFETY: the symbol is a variable of the size of a value.
    unsafe { address(vm, index, SymbolKind::Variable)?.cast().write(value.plain()) };
    Ok(())
}
