//! Loaded C code, and the symbols in it.
//!
//! Nothing here is ever unloaded: C code may have left a thread, a signal handler or a function pointer behind.

#![allow(unsafe_code)]

use std::error::Error;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use libloading::os::unix::{self, RTLD_GLOBAL, RTLD_LOCAL, RTLD_NOW};

use super::api;
use crate::native;
use crate::runtime::unbranded::Value;

/// What `dladdr1` is asked for, from `dlfcn.h`.
const RTLD_DL_SYMENT: i32 = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SymbolKind {
    Function,
    Variable,
}

type FindSymbol = &'static dyn Fn(&str) -> Option<NonNull<c_void>>;

/// A library that was built with `d_api.h`.
#[derive(Clone, Copy)]
pub struct Module {
    find: FindSymbol,
    /// Where it is mapped.
    base: *mut c_void,
}

impl Module {
    /// Gives the library the table of the header's functions. `None` if it has no use for one.
    fn connect(find: impl Fn(&str) -> Option<NonNull<c_void>> + 'static) -> Option<Self> {
        let find: FindSymbol = Box::leak(Box::new(find));
        let pointer = find(api::POINTER_NAME)?;
        // SAFETY: the header defines the symbol as such a pointer.
        unsafe { pointer.cast().write(api::TABLE.as_ptr()) };
        Some(Self { find, base: describe(pointer)?.0 })
    }

    pub fn of_unit(library: native::Library) -> Option<Self> {
        Self::connect(move |name| library.symbol(name))
    }

    pub fn any_symbol(&self, name: &str) -> Option<NonNull<c_void>> {
        (self.find)(name)
    }

    /// Only its own symbols count: `extern time ();` must not find the C library's `time`.
    pub fn symbol(&self, name: &str, kind: SymbolKind) -> Option<NonNull<c_void>> {
        let address = (self.find)(name)?;
        let (base, symbol) = describe(address)?;
        let is_variable = symbol.is_some_and(|symbol| symbol.st_info & 0xf == elf::abi::STT_OBJECT);
        let fits = match kind {
            SymbolKind::Function => !is_variable,
            SymbolKind::Variable => is_variable && symbol?.st_size == size_of::<Value>() as u64,
        };
        (base == self.base && fits).then_some(address)
    }
}

/// The base of the library that holds `address`, and the symbol there.
fn describe(address: NonNull<c_void>) -> Option<(*mut c_void, Option<libc::Elf64_Sym>)> {
    let (mut info, mut symbol) = (MaybeUninit::uninit(), std::ptr::null_mut());
    // SAFETY: on success `info` is filled in, and `symbol` is null or an entry of a loaded library's table.
    unsafe {
        let is_known = libc::dladdr1(address.as_ptr(), info.as_mut_ptr(), &mut symbol, RTLD_DL_SYMENT) != 0;
        is_known.then(|| (info.assume_init().dli_fbase, symbol.cast::<libc::Elf64_Sym>().as_ref().copied()))
    }
}

fn refusal(name: &Path, error: &libloading::Error) -> String {
    let reason = error.source().map_or_else(|| error.to_string(), ToString::to_string);
    format!("the library {} did not load: {reason}", name.display())
}

/// A library that an `extern` declaration names.
#[derive(Clone, Copy)]
pub struct Named {
    library: &'static unix::Library,
    /// If it was built with the header.
    pub module: Option<Module>,
}

impl Named {
    /// The file that `name` means in the program's file `beside`; or `None` if that is left to the system's search.
    pub fn file(name: &str, beside: &Path) -> Option<PathBuf> {
        let in_folder_of = |script: &Path| script.parent().unwrap_or(Path::new("")).join(name);
        // A script that is installed as a link has its libraries beside the real file.
        let places = [Some(in_folder_of(beside)), beside.canonicalize().ok().map(|real| in_folder_of(&real))];
        places.into_iter().flatten().find(|file| file.exists()).or(name.contains('/').then(|| in_folder_of(beside)))
    }

    /// Its symbols become visible to inline C. The error tells why it did not load.
    pub fn load(name: &str, file: &Path) -> Result<Self, String> {
        // SAFETY: the program asked for this library's code to run.
        let library = unsafe { unix::Library::open(Some(file), RTLD_NOW | RTLD_GLOBAL) };
        let plain = Self {
            library: Box::leak(Box::new(library.map_err(|error| refusal(name.as_ref(), &error))?)),
            module: None,
        };
        Ok(Self { module: Module::connect(move |name| plain.symbol(name)), ..plain })
    }

    fn symbol(self, name: &str) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is only taken as an address.
        NonNull::new(unsafe { self.library.get::<*mut c_void>(name.as_bytes()) }.ok()?.into_raw())
    }

    /// Its symbol, if the linker would take a namesake from a library that was loaded before it.
    pub fn hidden_symbol(self, name: &str) -> Option<NonNull<c_void>> {
        // SAFETY: the symbol is only taken as an address.
        let first = unsafe { unix::Library::this().get::<*mut c_void>(name.as_bytes()) }.ok()?.into_raw();
        self.symbol(name).filter(|own| own.as_ptr() != first)
    }
}

/// The libraries of `-L` and `DINO_EXTERN_LIBS`.
#[derive(Default)]
pub struct Plugins {
    pub modules: Vec<Module>,
    /// Those that were not built with the header. They serve only typed externs and inline C.
    pub plain: Vec<PathBuf>,
    /// Why each of the others did not load.
    pub refusals: Vec<String>,
}

impl Plugins {
    /// A name that is no file under `directory` is left to the system's search.
    pub fn load(named: &[PathBuf], directory: &Path) -> Self {
        let listed = std::env::var_os("DINO_EXTERN_LIBS").unwrap_or_default();
        let listed = std::env::split_paths(&listed);
        let names: Vec<_> = named.iter().cloned().chain(listed).filter(|name| name != Path::new("")).collect();
        let open = |name: &Path, scope| {
            let file = Some(directory.join(name)).filter(|file| file.exists());
            // SAFETY: the user asked for this library's code to run.
            unsafe { unix::Library::open(Some(file.as_deref().unwrap_or(name)), RTLD_NOW | scope) }
        };
        // Each is bound apart first, so that two plugins may use one name for different helpers. Then all become
        // visible to inline C, and to a plugin that needs an earlier one.
        let _apart: Vec<_> = names.iter().map(|name| open(name, RTLD_LOCAL)).collect();
        let mut plugins = Self::default();
        for name in names {
            match open(&name, RTLD_GLOBAL) {
                Ok(library) => {
                    // SAFETY: the symbol is only taken as an address.
                    let find = move |name: &str| unsafe { library.get::<*mut c_void>(name.as_bytes()) }.ok();
                    match Module::connect(move |name| NonNull::new(find(name)?.into_raw())) {
                        Some(module) => plugins.modules.push(module),
                        None => plugins.plain.push(name),
                    }
                }
                Err(error) => plugins.refusals.push(refusal(&name, &error)),
            }
        }
        plugins
    }
}
