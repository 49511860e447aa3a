//! Finds the file that an `include` or an `import` names.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use foldhash::HashMap;

use super::ast::Function;
use super::{Pos, Problem, SourceFile, Workspace, decode};

/// What identifies an included file, however its path is spelled.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    File(PathBuf),
    Module(&'static str),
}

/// The files that earlier inputs of a program have read.
#[derive(Clone, Debug, Default)]
pub struct Included<'a> {
    /// Those inserted into the top level.
    pub(super) files: Vec<Identity>,
    pub(super) modules: HashMap<Identity, &'a Function<'a>>,
}

pub(super) enum Found {
    File(PathBuf),
    Module(&'static str, &'static str),
}

impl Found {
    pub fn identity(&self) -> Identity {
        match self {
            Self::File(path) => Identity::File(super::canonical(path)),
            Self::Module(name, _) => Identity::Module(name),
        }
    }

    /// A fault inside the file is reported there, any other at the `include`.
    pub fn load<'a>(&self, workspace: &'a Workspace, at: Pos) -> Result<&'a SourceFile, Problem> {
        match self {
            Self::File(path) => decode::load(workspace, path, Some(at)),
            Self::Module(name, text) => workspace.load_embedded(name, text, Some(at)),
        }
        .map_err(|error| match error.location {
            Some(location) => Problem::new(at, format!("{location}: {}", error.message)),
            None => Problem::new(at, error.message),
        })
    }
}

/// Looks beside the including file, then in the include paths, then among the embedded modules. Fails with a hint.
pub(super) fn find(workspace: &Workspace, from: &SourceFile, name: &str) -> Result<Found, String> {
    let options = &workspace.options;
    let stem = name.strip_suffix(".d").unwrap_or(name);
    let module = options.modules.iter().find(|module| module.0 == stem).map(|&(name, text)| Found::Module(name, text));
    let module = match module {
        // A user's file never stands in for a part of the library.
        Some(module) if from.is_embedded() => return Ok(module),
        other => other,
    };
    let file_name = encode(&format!("{stem}.d"), options.encoding.as_deref())
        .ok_or("the current encoding cannot spell this file name")?;
    let folders = || from.folder.iter().chain(&options.include_paths);
    let file = folders()
        .map(|folder| folder.join(&file_name))
        .find(|path| path.is_file() || decode::unsaved(workspace, path).is_some());
    file.map(Found::File).or(module).ok_or_else(|| {
        let shown = |folder: &PathBuf| format!("`{}`", folder.join(&file_name).display());
        let tried: Vec<_> = folders().map(shown).collect();
        format!("tried {}; -I and DINO_PATH add folders", tried.join(", "))
    })
}

fn encode(name: &str, encoding: Option<&str>) -> Option<OsString> {
    super::encode(name, encoding.unwrap_or("UTF-8")).map(OsString::from_vec)
}
