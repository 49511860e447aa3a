//! A program's C in compiled form, for an executable that must run with no compiler and no files beside it.

use std::io::Write;
use std::os::fd::IntoRawFd;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::libraries::Named;
use super::{Plan, Setup, externs};
use crate::bytecode::Program;
use crate::native::Toolchain;
use crate::runtime::Vm;
use crate::syntax::Diagnostic;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bundle<'a> {
    /// The shared object of each C unit.
    #[serde(borrow)]
    units: Vec<Object<'a>>,
    libraries: Vec<Library<'a>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Object<'a>(#[serde(borrow)] std::borrow::Cow<'a, [u8]>);

#[derive(Clone, Serialize, Deserialize)]
struct Library<'a> {
    /// The program's file whose externs name it; none for one of `-L`.
    named_in: Option<u16>,
    name: String,
    /// Absent for one that the system is to find.
    #[serde(borrow)]
    object: Option<Object<'a>>,
}

impl Library<'_> {
    /// `file` is where `name` leads, if the system does not search for it.
    fn new(named_in: Option<u16>, name: &str, file: Option<PathBuf>) -> Result<Self, Vec<Diagnostic>> {
        let read = file.filter(|_| Path::new(name).is_relative()).map(std::fs::read).transpose();
        let object =
            read.map_err(|cause| vec![Diagnostic::error(None, format!("cannot read the library `{name}`: {cause}"))])?;
        Ok(Self { named_in, name: name.to_owned(), object: object.map(|bytes| Object(bytes.into())) })
    }

    /// What to give the loader. If no file can be made in memory, the loader reports the library as missing.
    fn path(&self) -> PathBuf {
        let in_memory = |object: &Object| {
            let mut file = memfd::MemfdOptions::new().create("library").ok()?.into_file();
            // The loader tells libraries apart by their paths, so the descriptor stays open.
            file.write_all(&object.0).ok().map(|()| format!("/proc/self/fd/{}", file.into_raw_fd()))
        };
        self.object.as_ref().and_then(in_memory).unwrap_or_else(|| self.name.clone()).into()
    }
}

impl Bundle<'_> {
    /// Compiles the C of `program`, and reads the libraries that it, or `plugins`, name by a relative path.
    pub fn of(program: &Program, toolchain: &Toolchain, plugins: &[PathBuf]) -> Result<Self, Vec<Diagnostic>> {
        let (setup, mut bundle) = (Setup::new(toolchain, plugins), Self::default());
        for index in 0..program.c_units.len() as u32 {
            let plan = Plan { program, setup: &setup, index, inherited: &Default::default(), is_interactive: false };
            bundle.units.push(Object(plan.object(false).map_err(|refusal| plan.diagnostics(&refusal))?.into()));
        }
        for plugin in plugins {
            let (name, is_file) = (plugin.to_string_lossy(), plugin.exists() || plugin.components().count() > 1);
            bundle.libraries.push(Library::new(None, &name, is_file.then(|| plugin.clone()))?);
        }
        for (file, name) in
            program.externs.iter().filter_map(|external| Some((external.position.file, external.library.as_ref()?)))
        {
            if !bundle.libraries.iter().any(|known| known.named_in == Some(file) && known.name == *name) {
                let script = setup.directory.join(&program.files[usize::from(file)].name);
                bundle.libraries.push(Library::new(Some(file), name, Named::file(name, &script))?);
            }
        }
        Ok(bundle)
    }

    /// The names of the libraries that it holds, or of those that it leaves to the system.
    pub fn library_names(&self, is_held: bool) -> Vec<&str> {
        let libraries = self.libraries.iter().filter(|library| library.object.is_some() == is_held);
        let mut names: Vec<_> = libraries.map(|library| library.name.as_str()).collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// What a running program still needs of its bundle.
pub(super) struct Installed {
    units: Vec<Object<'static>>,
    paths: Vec<(u16, String, PathBuf)>,
}

impl Installed {
    pub fn unit(&self, index: u32) -> &[u8] {
        self.units.get(index as usize).map_or(&[], |object| &object.0)
    }

    /// Where the library is that the externs of `file` call `name`.
    pub fn library(&self, file: u16, name: &str) -> Option<PathBuf> {
        self.paths.iter().find(|known| known.0 == file && known.1 == name).map(|known| known.2.clone())
    }
}

impl Bundle<'static> {
    /// Makes `vm` take its C from here.
    pub fn install(self, vm: &mut Vm) {
        let (state, mut paths) = (vm.state::<externs::State>(), Vec::<PathBuf>::new());
        for (index, library) in self.libraries.iter().enumerate() {
            // A library that two files name must be loaded once, or it would have two sets of variables.
            let is_same = |other: &Library| {
                library.object.as_ref().zip(other.object.as_ref()).is_some_and(|(one, other)| one.0 == other.0)
            };
            paths.push(
                self.libraries[..index]
                    .iter()
                    .position(is_same)
                    .map_or_else(|| library.path(), |same| paths[same].clone()),
            );
        }
        let (plugins, named): (Vec<_>, Vec<_>) =
            self.libraries.into_iter().zip(paths).partition(|it| it.0.named_in.is_none());
        if let Some(setup) = &mut state.setup {
            // What lies in the user's folder must not stand in for a library of the system.
            (setup.libraries, setup.directory) = (plugins.into_iter().map(|it| it.1).collect(), "/".into());
        }
        let paths =
            named.into_iter().filter_map(|(library, path)| Some((library.named_in?, library.name, path))).collect();
        state.bundle = Some(std::rc::Rc::new(Installed { units: self.units, paths }));
    }
}
