//! Finds the C compiler and spells its command line, without running it.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::key::KeyBuilder;
use super::{Config, Failure, Key, Unit};

#[derive(Clone, Copy, Debug)]
enum Family {
    Gcc,
    Clang,
}

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(super) struct Compiler {
    program: PathBuf,
    leading_args: Vec<OsString>,
    /// Changes when the compiler is replaced or upgraded.
    pub identity: Key,
}

impl Compiler {
    pub fn find(config: &Config) -> Result<Compiler, Failure> {
        let search = &config.search_path;
        let Some(chosen) = &config.compiler else {
            let found = ["gcc", "clang"].iter().find_map(|name| Compiler::at(name.as_ref(), &[], search));
            return found.ok_or_else(|| Failure::NoCompiler("neither gcc nor clang is on the PATH".to_owned()));
        };
        // A path with spaces in it comes before a command with arguments.
        let found = Compiler::at(chosen, &[], search).or_else(|| {
            let words: Vec<_> = shlex::bytes::split(chosen.as_bytes())?.into_iter().map(OsString::from_vec).collect();
            let (name, args) = words.split_first()?;
            Compiler::at(name, args, search)
        });
        found.ok_or_else(|| Failure::NoCompiler(format!("DINO_CC names {chosen:?}, which is not a program")))
    }

    fn at(name: &OsStr, args: &[OsString], search: &OsStr) -> Option<Compiler> {
        let (program, file) = locate(name, search)?;
        let mut identity = KeyBuilder::default();
        identity.text(&program).file(&file);
        for arg in args {
            identity.text(arg);
            // Behind a launcher such as ccache, the real compiler is an argument.
            if let Some((_, file)) = locate(arg, search) {
                identity.file(&file);
            }
        }
        Some(Compiler { program, leading_args: args.to_vec(), identity: identity.finish() })
    }

    /// Judged by name, following links such as `cc`, since asking the compiler would cost a process.
    fn family(&self) -> Option<Family> {
        let by_name = |path: &Path| match path.file_name()?.to_string_lossy() {
            name if name.contains("clang") => Some(Family::Clang),
            name if name.contains("gcc") => Some(Family::Gcc),
            _ => None,
        };
        fs::canonicalize(&self.program)
            .ok()
            .and_then(|target| by_name(&target))
            .or_else(|| by_name(&self.program))
            .or_else(|| by_name(self.leading_args.first()?.as_ref()))
    }

    /// The program and its arguments. Both paths are absolute, so neither can pass for a flag.
    pub fn command(&self, unit: &Unit, source: &Path, output: &Path) -> Vec<OsString> {
        let mut command = vec![self.program.clone().into_os_string()];
        command.extend_from_slice(&self.leading_args);
        command.extend(["-shared", "-fPIC", "-pipe", "-o"].map(OsString::from));
        command.extend([output, source].map(OsString::from));
        command.extend_from_slice(&unit.flags);
        command.extend_from_slice(match self.family() {
            Some(Family::Gcc) => &unit.gcc_flags,
            Some(Family::Clang) => &unit.clang_flags,
            None => &[],
        });
        command
    }
}

fn locate(name: &OsStr, search: &OsStr) -> Option<(PathBuf, fs::Metadata)> {
    let executable = |path: PathBuf| {
        let file = fs::metadata(&path).ok().filter(|file| file.is_file() && file.mode() & 0o111 != 0)?;
        Some((std::path::absolute(path).ok()?, file))
    };
    if name.as_bytes().contains(&b'/') {
        return executable(name.into());
    }
    // An empty entry would mean the working directory, which nobody chose as a source of compilers.
    let folders = std::env::split_paths(search).filter(|folder| !folder.as_os_str().is_empty());
    folders.map(|folder| folder.join(name)).find_map(executable)
}
