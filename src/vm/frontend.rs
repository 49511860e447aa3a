//! From a program's source to its bytecode.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::Options;
use crate::bytecode::{Program, text};
use crate::lower::{self, Compiler};
use crate::optimize;
use crate::stdlib;
use crate::syntax::{self, Diagnostic, Diagnostics, Location};

/// Where a program comes from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Source {
    /// A source file.
    File(PathBuf),
    /// Source text, as the bytes that a file would hold. Its includes are looked for in the working folder.
    Text(Vec<u8>),
    /// A file written by `dino -d`.
    Bytecode(PathBuf),
}

impl Source {
    /// The program in the file at `path`.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::File(path.into())
    }

    /// The program `text`.
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }
}

/// What is done with the compiled code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Command,
    /// It gives the value of its last expression statement.
    Embedding,
    /// It is one input of many, each of which gives such a value.
    Repl,
}

pub fn compiler(options: &Options, purpose: Purpose) -> Compiler {
    Compiler::new(compiler_options(options, purpose))
}

pub fn compiler_options(options: &Options, purpose: Purpose) -> lower::Options {
    let include_paths = options.include_paths.clone();
    let (interactive, gives_result) = (purpose == Purpose::Repl, purpose == Purpose::Embedding);
    let modules = stdlib::modules::SOURCES.to_vec();
    let syntax =
        syntax::Options { include_paths, modules, interactive, gives_result, ..Default::default() }.with_environment();
    let library = stdlib::builtins().iter().map(|builtin| builtin.info).collect();
    lower::Options { syntax, library, ..Default::default() }
}

pub fn compile(source: &Source, options: &Options, purpose: Purpose) -> Result<Program, Diagnostics> {
    compile_with_warnings(source, options, purpose, &mut Vec::new())
}

pub fn compile_with_warnings(
    source: &Source,
    options: &Options,
    purpose: Purpose,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Program, Diagnostics> {
    let (mut program, mut compiler) = (Program::default(), compiler(options, purpose));
    match source {
        Source::File(path) => compiler.compile_file(path, &mut program)?,
        Source::Text(text) => compiler.compile_bytes("", text.clone(), &mut program)?,
        Source::Bytecode(path) => program = read_bytecode(path)?,
    }
    warnings.extend(compiler.take_warnings());
    drop(compiler);
    match source {
        _ if options.unoptimized => {}
        Source::Bytecode(_) => optimize::infer_types(&mut program),
        _ => optimize::program(&mut program),
    }
    Ok(program)
}

fn read_bytecode(path: &Path) -> Result<Program, Diagnostic> {
    let name = path.to_string_lossy();
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(text::MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Diagnostic::error(None, format!("cannot read `{name}`: {cause}")))?;
    let builtins = stdlib::builtins();
    let find_builtin = |qualified: &str| {
        let (space, name) = qualified.split_once('.')?;
        let mut infos = builtins.iter().map(|builtin| &builtin.info);
        infos.find(|info| info.name == name && info.space.name() == space).map(|info| info.kind)
    };
    text::read(&bytes, &find_builtin).map_err(|refusal| {
        let line = bytes.split(|&byte| byte == b'\n').nth(refusal.line.saturating_sub(1) as usize);
        let line = line.map(String::from_utf8_lossy);
        let column = line.as_ref().map_or(0, |line| line.chars().take_while(char::is_ascii_whitespace).count());
        let location = Location::new(&name, refusal.line, column as u32 + 1, line.as_deref().map(str::trim_end));
        Diagnostic::error(Some(location), refusal.message)
    })
}
