//! Typed externs. Each gets a wrapper in C, which converts between Dino's values and the types that the headers give.
//!
//! | Step | File |
//! |---|---|
//! | ask the compiler for the real types | `probe.rs`, `real.rs` |
//! | check each declaration against them, and write its C | `values.rs`, `wrapper.rs`, `callback.rs`, over `typed.h` |
//! | do at run time what the C does not | `support.rs` |

mod callback;
mod probe;
mod real;
pub mod support;
mod values;
mod wrapper;

use std::fmt::Write;

pub use probe::Needs;
use values::Writer;

use crate::bytecode::{CSignature, CType, Extern, ExternKind, Passing, Program};
use crate::native::{Failure, Unit};

/// The file that the compiler's errors in a wrapper name; the line is the extern's index, from 1.
const FILE: &str = "dino-extern";

/// Runs the compiler, and gives the shared object.
pub type Compile<'a> = &'a mut dyn FnMut(Unit) -> Result<Vec<u8>, Failure>;

/// Why a unit cannot be built.
pub enum Refusal {
    Compiler(Failure),
    /// Externs, each with how it disagrees with the headers.
    Declarations(Vec<(u32, String)>),
}

impl Refusal {
    /// The compiler's complaints about a wrapper belong to its declaration.
    pub fn of(program: &Program, failure: Failure) -> Self {
        let faults = errors_in(&failure, FILE).filter_map(|(index, error)| {
            Some((
                index as u32,
                format!("C cannot use `{}` as it is declared: {error}", program.externs.get(index)?.name),
            ))
        });
        let mut faults: Vec<_> = faults.collect();
        faults.dedup_by_key(|fault| fault.0);
        if faults.is_empty() { Self::Compiler(failure) } else { Self::Declarations(faults) }
    }
}

/// The errors that the compiler has found in `file`, each with its line counted from 0.
fn errors_in<'a>(failure: &'a Failure, file: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
    failure.compiler_output().lines().filter_map(move |line| {
        let (number, rest) = line.strip_prefix(file)?.strip_prefix(':')?.split_once(':')?;
        Some((number.parse::<usize>().ok()?.checked_sub(1)?, rest.split_once("error: ")?.1))
    })
}

pub fn wrapper_name(index: u32) -> String {
    format!("dino_typed_{index}")
}

/// The pointer to what native code calls with plain arguments, where the declaration and the prototype allow one.
pub fn unboxed_name(index: u32) -> String {
    format!("dino_typed_{index}_unboxed")
}

/// The pointer through which a wrapper calls a function that the loader may find elsewhere than the linker does.
pub fn pointer_name(index: u32) -> String {
    format!("dino_typed_{index}_target")
}

/// The variable in which the loader puts the run-time id of a class's block.
pub fn block_name(index: u32) -> String {
    format!("dino_typed_{index}_block")
}

fn is_errno(external: &Extern) -> bool {
    external.name == "errno" && matches!(external.kind, ExternKind::Constant { .. })
}

/// What the rest of the program means for each wrapper.
#[derive(Clone, Copy, Debug)]
pub struct Surroundings {
    /// C keeps a callback, so that any function may call it.
    keeps_callbacks: bool,
    reads_errno: bool,
}

impl Surroundings {
    /// A later input of the REPL may declare anything.
    pub fn of(program: &Program, is_interactive: bool) -> Self {
        let keeps = |external: &Extern| matches!(&external.kind, ExternKind::Typed { signature, .. } if signature.parameters.iter().any(|it| it.0 == Passing::Keep));
        Self {
            keeps_callbacks: is_interactive || program.externs.iter().any(keeps),
            reads_errno: is_interactive || program.externs.iter().any(is_errno),
        }
    }

    pub fn calls_back(self, signature: &CSignature) -> bool {
        self.keeps_callbacks || signature.parameters.iter().any(|parameter| matches!(parameter.1, CType::Callback(_)))
    }

    /// Whether the wrapper is a [`DirectExtern`](crate::runtime::foreign::DirectExtern), which changes nothing.
    pub fn is_direct(self, signature: &CSignature) -> bool {
        !self.calls_back(signature) && signature.parameters.iter().all(|parameter| parameter.0 != Passing::Var)
    }
}

/// The wrappers that a unit is to get.
pub struct Request<'a> {
    pub program: &'a Program,
    pub externs: Vec<u32>,
    /// Those whose functions are in another unit.
    pub lent: Vec<u32>,
    pub surroundings: Surroundings,
    /// Whether to refuse what is only wrong if C does what its prototype allows.
    pub is_strict: bool,
}

impl Request<'_> {
    /// All that the wrappers depend on, besides the headers. Positions and blocks are left out, so edits keep it.
    pub fn description(&self) -> String {
        let mut text = format!("{:?} {:?}", self.surroundings, self.lent);
        for index in self.externs.iter().copied().chain(Needs::of(self.program, self.externs.iter().copied()).classes) {
            let Extern { name, library, kind, .. } = &self.program.externs[index as usize];
            let _ = match kind {
                ExternKind::Class { class, .. } => {
                    write!(text, "{index} {name} {:?}", (&class.spelling, &class.fields, &class.free))
                }
                _ => write!(text, "{index} {name} {library:?} {kind:?}"),
            };
        }
        text
    }

    /// Adds the wrappers to `unit`, which has the header and the fragments.
    pub fn add_to(&self, mut unit: Unit, compile: Compile) -> Result<Unit, Refusal> {
        if self.externs.is_empty() {
            return Ok(unit);
        }
        let needs = Needs::of(self.program, self.externs.iter().copied());
        let answers = probe::ask(&unit, &needs.questions, compile)?;
        let (writer, mut faults) = (Writer { request: self, answers: &answers }, Vec::new());
        unit.source += &support::prologue();
        let others = self.externs.iter().filter(|index| !needs.classes.contains(index));
        for &index in needs.classes.iter().chain(others) {
            match writer.external(index) {
                // Each line of it has the one number, so that an error anywhere points at the declaration.
                Ok(text) => {
                    text.lines().for_each(|line| _ = write!(unit.source, "#line {} \"{FILE}\"\n{line}\n", index + 1))
                }
                Err(fault) if fault.is_empty() => {}
                Err(fault) => faults.push((index, fault)),
            }
        }
        if faults.is_empty() { Ok(unit) } else { Err(Refusal::Declarations(faults)) }
    }
}
