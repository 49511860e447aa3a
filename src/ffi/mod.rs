//! C code in a Dino program: inline C, externs, plugins, and what `d_api.h` lets that code do.
//!
//! C code is trusted like any native code: it can crash the process. What it does through the header as documented
//! cannot.

mod api;
mod bundle;
mod call;
mod compile;
mod crash;
mod earlier;
mod externs;
mod legacy;
mod libraries;
mod plain;
mod pointer;
mod typed;
mod unit;
mod views;

use std::path::PathBuf;

pub use self::bundle::Bundle;
use self::compile::Plan;
use crate::bytecode::Program;
use crate::native::Toolchain;
use crate::runtime::Vm;
use crate::syntax::Diagnostic;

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
    vm.state::<externs::State>().interactive = interactive;
    vm.state::<externs::State>().setup = Some(Setup::new(toolchain, libraries));
    externs::install(vm);
}

/// Loads the libraries now, and says why for each that does not load. A program runs on without those.
pub fn load_libraries(vm: &mut Vm) -> Vec<String> {
    vm.state::<externs::State>().plugins().refusals.clone()
}

/// Compiles all the C of `program` and runs none of it, for `--check`.
pub fn check(program: &Program, toolchain: &Toolchain) -> Vec<Diagnostic> {
    let setup = Setup::new(toolchain, &[]);
    let check_unit = |index: u32| {
        let plan = Plan { program, setup: &setup, index, inherited: &Default::default(), is_interactive: false };
        plan.object(true).err().map(|refusal| plan.diagnostics(&refusal))
    };
    (0..program.c_units.len() as u32).filter_map(check_unit).flatten().collect()
}

/// Makes a crash in the program's C code flush the output and name its place. This takes over signals of the process.
pub fn report_crashes(vm: &mut Vm) {
    vm.state::<externs::State>().reports_crashes = true;
}

/// Frees the pointers that the program still owns, as its end does.
pub fn finish(vm: &mut Vm) {
    pointer::free_all(vm);
}
