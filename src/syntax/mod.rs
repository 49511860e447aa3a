//! Source text to tree.
//!
//! A [`Workspace`] owns everything that a tree points at: the arena, the names and the source files.
//! The grammar recurses at most [`MAX_NESTING`] levels, for which its caller provides the stack.

pub mod ast;
mod decode;
mod diagnostic;
pub mod externs;
mod grammar;
mod habits;
mod include;
mod lexer;
mod literal;
mod names;
mod source;
#[cfg(test)]
mod tests;
mod trivia;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bumpalo::Bump;

pub use decode::encode;
pub use diagnostic::{Diagnostic, Diagnostics, Location, Note, colour_on_stderr};
pub use habits::{habit_hint, member_hint};
pub use include::Included;
pub use lexer::{KEYWORDS, Tok, Token, is_name, next_token};
pub use names::{Names, Symbol};
pub use source::{Pos, SourceFile, Sources};
pub use trivia::{Comment, Gap};

/// The version that `require` checks against.
pub const LANGUAGE_VERSION: f64 = 0.5;

/// How deep statements, brackets and prefix operators may nest.
pub const MAX_NESTING: u32 = 10_000;

/// Where source text comes from and how it is read.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Folders searched by `include`, after the including file's own.
    pub include_paths: Vec<PathBuf>,
    /// Modules that `include` finds when no folder has them: name (without `.d`) and text.
    pub modules: Vec<(&'static str, &'static str)>,
    /// The encoding of files without a coding line. `None` is UTF-8.
    pub encoding: Option<String>,
    /// Whether the last `;` of the input may be left out, as in the REPL.
    pub interactive: bool,
    /// Whether the top-level code returns the value of a final expression statement, as it always does in the REPL.
    pub gives_result: bool,
    /// Whether `include` and `import` read nothing, for a tool that looks at one file alone.
    pub is_alone: bool,
    /// Whether what an unfinished statement lacks is taken to be there, without a word, so that an editor has its tree.
    pub is_lenient: bool,
    /// The texts of files that an editor has not saved, by [`canonical`] path.
    pub unsaved: foldhash::HashMap<PathBuf, Arc<str>>,
}

impl Options {
    /// Adds what `DINO_PATH`, `DINO_HOME` and `DINO_ENCODING` say.
    pub fn with_environment(mut self) -> Self {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        if let Some(paths) = variable("DINO_PATH") {
            self.include_paths.extend(std::env::split_paths(&paths));
        }
        self.include_paths.extend(variable("DINO_HOME").map(|home| Path::new(&home).join("lib")));
        self.encoding = self.encoding.or_else(|| Some(variable("DINO_ENCODING")?.to_string_lossy().into_owned()));
        self
    }
}

/// One spelling for all the paths of a file. A file that does not exist keeps its own.
pub fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// An error at a position, before that is turned into a file, line and column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub pos: Pos,
    pub message: String,
    pub notes: Vec<(Option<Pos>, String)>,
}

impl Problem {
    pub fn new(pos: Pos, message: impl Into<String>) -> Self {
        Self { pos, message: message.into(), notes: Vec::new() }
    }

    /// Adds a note that shows the source at `pos`.
    pub fn note(mut self, pos: Pos, message: impl Into<String>) -> Self {
        self.notes.push((Some(pos), message.into()));
        self
    }

    /// Adds a note without a place.
    pub fn hint(mut self, message: impl Into<String>) -> Self {
        self.notes.push((None, message.into()));
        self
    }
}

/// The result of parsing. Statements with syntax errors are left out of the tree.
#[derive(Debug)]
pub struct Parsed<'a> {
    pub statements: &'a [ast::Stmt<'a>],
    pub problems: Vec<Problem>,
    /// Where the first statement was left out.
    pub first_gap: Option<Pos>,
    /// The only thing wrong is that the text ends too early.
    pub incomplete: bool,
}

/// The owner of trees and of all that they refer to.
#[derive(Default)]
pub struct Workspace {
    pub options: Options,
    pub arena: Bump,
    pub names: Names,
    pub sources: Sources,
}

impl Workspace {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    /// Reads and decodes a program file.
    pub fn load_file(&self, path: &Path) -> Result<&SourceFile, Diagnostic> {
        decode::load(self, path, None)
    }

    /// Decodes a program that is not in a file. Its includes are looked up in the current folder.
    pub fn load_bytes(&self, name: &str, bytes: Vec<u8>) -> Result<&SourceFile, Diagnostic> {
        decode::add(self, name, PathBuf::new(), bytes, None)
    }

    /// The encoding in which the bytes of a source file are read.
    pub fn encoding_of(&self, bytes: &[u8]) -> String {
        decode::declared_encoding(bytes).or_else(|| self.options.encoding.clone()).unwrap_or_else(|| "UTF-8".to_owned())
    }

    /// Registers text that is already decoded.
    pub fn load_text(&self, name: &str, text: &str) -> Result<&SourceFile, Diagnostic> {
        self.sources.add(name, Some(PathBuf::new()), text.to_owned(), None)
    }

    /// Registers a part of the library that is written in Dino.
    pub fn load_embedded(&self, name: &str, text: &str, included_at: Option<Pos>) -> Result<&SourceFile, Diagnostic> {
        self.sources.add(&format!("<{name}>"), None, text.to_owned(), included_at)
    }

    /// Parses a file and those that it includes. `included` holds the files that earlier inputs have read.
    pub fn parse<'a>(&'a self, file: &'a SourceFile, included: &mut Included<'a>) -> Parsed<'a> {
        grammar::program(self, file, included)
    }
}
