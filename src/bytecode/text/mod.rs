//! The text form of a [`Program`], as `-d` prints it and `-i` reads it. `docs/bytecode.md` describes the format.
//!
//! Instructions are spelled from the opcode table, so a new one needs nothing here. A file from any earlier release
//! must still read: when an instruction is renamed or changed, the parser has to go on accepting its old form.

mod externs;
mod parse;
mod print;
#[cfg(test)]
mod tests;
mod token;

use std::fmt;

pub use print::print;

use super::verify::{FindBuiltin, verify};
use super::{FunctionKind, Hint, Program};

/// The version that is written, and the newest that is read.
pub const FORMAT_VERSION: u32 = 2;
/// The largest file that is read.
pub const MAX_FILE_BYTES: usize = 256 << 20;

const FUNCTION_KINDS: [(&str, FunctionKind); 4] = [
    ("fun", FunctionKind::Function),
    ("class", FunctionKind::Class),
    ("fiber", FunctionKind::Fiber),
    ("main", FunctionKind::Main),
];
const HINTS: [(&str, Hint); 3] = [("!jit", Hint::Jit), ("!inline", Hint::Inline), ("!pure", Hint::Pure)];

/// Why a bytecode file is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// Counted from 1.
    pub line: u32,
    pub message: String,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Refusal {}

/// Parses and verifies a bytecode file. No instruction of the result is `typed`: type inference must run again.
pub fn read(file: &[u8], find_builtin: FindBuiltin) -> Result<Program, Refusal> {
    if file.len() > MAX_FILE_BYTES {
        return Err(Refusal { line: 1, message: format!("the file is larger than {} MB", MAX_FILE_BYTES >> 20) });
    }
    let text = str::from_utf8(file).map_err(|error| Refusal {
        line: 1 + memchr::memchr_iter(b'\n', &file[..error.valid_up_to()]).count() as u32,
        message: "a bytecode file is UTF-8 text, and this is not".to_owned(),
    })?;
    let (mut program, version, lines) = parse::parse(text.strip_prefix('\u{feff}').unwrap_or(text))?;
    verify(&program, find_builtin)
        .map_err(|violation| Refusal { line: lines.of(violation.place), message: violation.message })?;
    if version == 1 {
        program.functions.iter_mut().for_each(super::Function::note_missing_classes);
    }
    Ok(program)
}
