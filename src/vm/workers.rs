//! The runtime of a worker: the library and the JIT, and no C code.

use std::sync::Arc;

use crate::jit::{Jit, Mode, Siblings};
use crate::native::Toolchain;
use crate::runtime::{Settings, Vm};
use crate::stdlib::{self, Factory};

struct WithJit(Mode, Toolchain, Siblings);

pub fn factory(mode: Mode, toolchain: &Toolchain, siblings: Siblings) -> Arc<dyn Factory> {
    Arc::new(WithJit(mode, toolchain.clone(), siblings))
}

impl Factory for WithJit {
    fn start(&self, settings: Settings) -> Vm {
        let mut vm = Vm::new(stdlib::builtins(), settings);
        if self.0 != Mode::Off {
            vm.set_tier(Box::new(Jit::new(self.0, self.1.clone(), false).among(self.2.clone())));
        }
        vm
    }

    fn finish(&self, vm: &mut Vm) {
        vm.with_tier(Jit::finish);
    }
}
