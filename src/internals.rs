//! For the `dino` command, its tests and its fuzzers. Any release may change it.

#[cfg(doctest)]
#[doc = include_str!("runtime/misuse.md")]
struct Misuse;

use crate::bytecode::{Opcode, Program, text};
pub use crate::cli::main;
use crate::prelude::{CLASSES, Space};
use crate::runtime::alarm::Order;
/// Only so that `runtime/misuse.md` can name them.
pub use crate::runtime::{Mutator, Value, Vector, Vm};
pub use crate::system::memory::take_over_c_heap;
use crate::vm::{self, Purpose, Session, on_large_stack};
use crate::{Options, Source};

/// Each instruction with the kinds of its operands, and each `$space.name` of the library.
pub fn names_in_bytecode() -> Vec<String> {
    let instructions = Opcode::ALL.iter().map(|opcode| {
        let kinds: Vec<_> = opcode.info().operands.iter().map(|operand| operand.kind).collect();
        format!("{} {kinds:?}", opcode.info().name)
    });
    let builtins = crate::stdlib::builtins().into_iter().map(|builtin| (builtin.info.space, builtin.info.name));
    let library = builtins.chain(CLASSES.iter().map(|class| (class.space, class.name)));
    instructions.chain(library.map(|(space, name)| format!("${}.{name}", space.name()))).collect()
}

/// A program that the compiler, or the verifier of bytecode files, has accepted.
pub struct Compiled(Program);

impl Compiled {
    pub fn new(source: &Source, options: &Options) -> Option<Self> {
        on_large_stack(|| vm::compile(source, options, Purpose::Command)).ok().map(Self)
    }

    /// As `dino -d` prints it.
    pub fn text(&self) -> String {
        text::print(&self.0)
    }

    pub fn has_c(&self) -> bool {
        !self.0.externs.is_empty() || !self.0.c_units.is_empty()
    }

    /// The spaces that it names, and their members but for the classes.
    pub fn library_names(&self) -> impl Iterator<Item = &str> {
        self.0.names.iter().map(String::as_str).filter(|name| {
            let (space, member) = name.split_once('.').unwrap_or((name, ""));
            Space::ALL.iter().any(|known| known.name() == space)
                && !CLASSES.iter().any(|class| class.space.name() == space && class.name == member)
        })
    }

    /// Runs it to its end. `on_start` is given what stops it from another thread.
    pub fn run(self, options: &Options, on_start: impl FnOnce(Box<dyn Fn() + Send>)) {
        on_large_stack(|| {
            let mut session = Session::new(options, false);
            if session.load(self.0).is_ok() {
                let alarm = session.vm.alarm().clone();
                on_start(Box::new(move || alarm.order(Order::Exit(1))));
                session.vm.run();
                session.shut_down();
            }
        });
    }
}
