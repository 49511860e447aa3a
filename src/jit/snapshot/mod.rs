//! A copy of the bytecode and the feedback that never changes, so that C can be written on another thread.

mod facts;
mod fingerprint;
mod lessons;
mod names;
mod outline;
mod reader;

use std::sync::Arc;

pub use facts::{Facts, Header, Question};
pub use lessons::{Caution, Lesson, Lessons};
pub use names::{Name, Symbol};
pub use outline::Loop;
pub use reader::Reader;
use serde::{Deserialize, Serialize};

use crate::bytecode::{FunctionId, Position, Program};
use crate::runtime::feedback::Profile;
use crate::runtime::tier::Vm;

/// The most instructions of a function, or of a loop, that is compiled. The compiler's time grows faster than this.
const LARGEST_ROOT: usize = 2500;
const MOST_PARAMETERS: u32 = 100;

/// What becomes one C function: a Dino function, or with `head` one loop of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Root {
    pub function: FunctionId,
    pub head: Option<u32>,
}

impl Root {
    pub fn whole(function: FunctionId) -> Self {
        Self { function, head: None }
    }

    pub fn position(self, program: &Program) -> Position {
        let function = &program.functions[self.function as usize];
        self.head.map_or(function.position, |head| function.code[head as usize].position)
    }

    /// Its instructions.
    pub fn extent(self, facts: &Facts) -> std::ops::Range<u32> {
        match self.head {
            None => 0..facts.program.functions[self.function as usize].code.len() as u32,
            Some(head) => facts.outline(self.function).loop_at(head).map_or(0..0, |found| head..found.last + 1),
        }
    }

    pub fn can_be_compiled(self, facts: &Facts) -> bool {
        facts.outline(self.function).is_structured
            && (1..=LARGEST_ROOT).contains(&self.extent(facts).len())
            && facts.program.functions[self.function as usize].parameters <= MOST_PARAMETERS
    }
}

pub struct Snapshot {
    pub facts: Arc<Facts>,
    /// By function; empty for one that has not run.
    pub profiles: Vec<Profile>,
    pub lessons: Lessons,
    /// Whether C code has called Dino back, so that only the interpreter may call externs.
    pub has_called_back: bool,
}

impl Snapshot {
    pub fn take(facts: Arc<Facts>, vm: &Vm, lessons: Lessons) -> Self {
        let profiles = (0..vm.image.functions.len() as u32).map(|function| vm.profile(function)).collect();
        Self { facts, profiles, lessons, has_called_back: vm.has_called_back() }
    }

    pub fn profile(&self, function: FunctionId) -> &Profile {
        &self.profiles[function as usize]
    }
}
