//! C code in a Dino program: inline C, externs, plugins, and what `d_api.h` lets that code do.
//!
//! C code is trusted like any native code: it can crash the process. What it does through the header as documented
//! cannot.

mod api;
mod call;
mod earlier;
mod externs;
mod legacy;
mod libraries;
mod plain;
mod typed;
mod unit;

use std::path::PathBuf;

use crate::bytecode::Program;
use crate::native::Toolchain;
use crate::runtime::Vm;
use crate::runtime::foreign::Hooks;
use crate::syntax::{Diagnostic, Location};

/// The text of `d_api.h`.
pub const HEADER: &str = include_str!("d_api.h");

/// Where a program's C code comes from.
#[derive(Clone)]
struct Setup {
    toolchain: Toolchain,
    /// Those of `-L`; `DINO_EXTERN_LIBS` is read when one is first needed.
    libraries: Vec<PathBuf>,
    /// What relative paths start from, wherever the program goes later.
    directory: PathBuf,
}

impl Setup {
    fn new(toolchain: &Toolchain, libraries: &[PathBuf]) -> Self {
        let directory = std::env::current_dir().unwrap_or_default();
        Self { toolchain: toolchain.clone(), libraries: libraries.to_vec(), directory }
    }
}

/// Lets `vm` run C code, with `libraries` searched for externs. Loads and compiles nothing yet.
pub fn install(vm: &mut Vm, toolchain: &Toolchain, libraries: &[PathBuf], interactive: bool) {
    externs::state(vm).interactive = interactive;
    externs::state(vm).setup = Some(Setup::new(toolchain, libraries));
    vm.foreign.hooks = Hooks { load: externs::load, call: externs::call, get: externs::get, set: externs::set };
}

/// Loads the libraries now, and says why for each that does not load. A program runs on without those.
pub fn load_libraries(vm: &mut Vm) -> Vec<String> {
    externs::state(vm).plugins().refusals.clone()
}

/// Compiles all the C of `program` and runs none of it, for `--check`.
pub fn check(program: &Program, toolchain: &Toolchain) -> Vec<Diagnostic> {
    let setup = Setup::new(toolchain, &[]);
    let check_unit = |index: u32| {
        let failure =
            toolchain.check(unit::assemble(program, index, &setup.directory, &[], &Default::default())).err()?;
        let (file, line) = unit::start(program, index);
        let text = file.text.as_deref().and_then(|text| text.lines().nth(line.saturating_sub(1) as usize));
        let location = Location::new(&file.name, line, 1, text);
        Some(Diagnostic::error(Some(location), unit::explain(program, index, &failure)))
    };
    (0..program.c_units.len() as u32).filter_map(check_unit).collect()
}
