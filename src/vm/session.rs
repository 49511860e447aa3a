//! A runtime with the library, the JIT and C code attached.

use std::collections::HashSet;

use super::Options;
use crate::bytecode::{FunctionId, Program};
use crate::jit::{Jit, Mode, Report, Siblings};
use crate::native::{Config, Toolchain};
use crate::runtime::{Finish, Settings, Vm};
use crate::stdlib;
use crate::syntax::Diagnostic;

pub struct Session {
    pub vm: Vm,
    pub toolchain: Toolchain,
}

/// Lets the JIT finish its work for the code cache in a detached copy of this executable, after a short run.
///
/// Call it first in `main`. In that copy it does the work and exits. Without this call, no such process is started.
pub fn enable_background_compilation() {
    crate::native::serve(|handover: crate::jit::Handover, toolchain| {
        Vm::new(stdlib::builtins(), Settings::default()).as_tier_sees_it(|vm| handover.fill_cache(vm, toolchain));
    });
}

impl Session {
    /// An `interactive` session can load more code after it has run.
    pub fn new(options: &Options, interactive: bool) -> Self {
        Self::with_settings(options, Settings { interactive, ..Settings::default() })
    }

    /// `settings` has what `options` does not tell.
    pub fn with_settings(options: &Options, settings: Settings) -> Self {
        let interactive = settings.interactive;
        let settings = Settings {
            arguments: options.arguments.clone(),
            gc_stress: options.gc_stress,
            nursery: options.nursery_size,
            memory_limit: options.memory_limit,
            ..settings
        };
        let toolchain = Toolchain::new(Config::from_env().with_save_temps(options.save_temps.clone()));
        let mut vm = Vm::new(stdlib::builtins(), settings);
        crate::ffi::install(&mut vm, &toolchain, &options.libraries, interactive);
        let siblings = Siblings::default();
        if options.jit != Mode::Off {
            vm.set_tier(Box::new(Jit::new(options.jit, toolchain.clone(), options.print_ir).among(siblings.clone())));
        }
        vm.enter(|vm| stdlib::allow_workers(vm, super::workers::factory(options.jit, &toolchain, siblings)));
        Self { vm, toolchain }
    }

    pub fn load(&mut self, program: Program) -> Result<(), Diagnostic> {
        *self.vm.program_mut() = program;
        self.load_additions()
    }

    /// Readies the functions that were appended to the program since the last load.
    fn load_additions(&mut self) -> Result<(), Diagnostic> {
        self.vm.load().map_err(|message| Diagnostic::error(None, message))
    }

    /// Optimizes those functions, and loads them.
    pub fn load_input(&mut self) -> Result<(), Diagnostic> {
        let loaded = self.vm.image().functions.len();
        crate::optimize::additions(self.vm.program_mut(), loaded);
        self.load_additions()
    }

    /// The functions that have run as native code, in whole or in part.
    pub fn native_functions(&mut self) -> HashSet<FunctionId> {
        self.jit_report().native_functions.into_iter().collect()
    }

    pub fn jit_report(&mut self) -> Report {
        self.vm.with_tier(|jit: &mut Jit, vm| jit.report(vm)).unwrap_or_default()
    }

    /// Ends the program: calls the `destroy` functions that are left, and flushes its files. Gives what went wrong.
    pub fn shut_down(&mut self) -> Vec<Finish> {
        let waits = self.vm.has_returned();
        let workers = self.vm.enter(|vm| stdlib::end_workers(vm, waits)).err().map(|_| self.vm.finish_of_error());
        let destroyed = self.vm.destroy_all();
        crate::ffi::finish(&mut self.vm);
        self.vm.with_tier(Jit::finish);
        let unwritten = self.vm.enter(stdlib::finish).err().map(|_| Finish::Failed(self.vm.failure()));
        workers.into_iter().chain(destroyed).chain(unwritten).collect()
    }

    /// For a process about to exit: stops the JIT and its compiler, and leaves the heap to the system.
    pub fn abandon(mut self) {
        self.vm.drop_tier();
        std::mem::forget(self.vm);
    }
}
