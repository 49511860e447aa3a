//! The runtime of a worker: the library and the JIT, and no C code.

use std::sync::Arc;

use crate::jit::{Jit, Mode};
use crate::native::Toolchain;
use crate::runtime::{Settings, Vm};
use crate::stdlib::{self, Factory};

struct WithJit(Mode, Toolchain);

pub fn factory(mode: Mode, toolchain: &Toolchain) -> Arc<dyn Factory> {
    Arc::new(WithJit(mode, toolchain.clone()))
}

impl Factory for WithJit {
    fn start(&self, settings: Settings) -> Vm {
        let mut vm = Vm::new(stdlib::builtins(), settings);
        if self.0 != Mode::Off {
            vm.set_tier(Box::new(Jit::new(self.0, self.1.clone(), false)));
        }
        vm
    }

    fn finish(&self, vm: &mut Vm) {
        vm.with_tier(Jit::finish);
    }
}
