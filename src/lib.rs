//! The Dino scripting language, for Rust programs to embed.
//!
//! [`run`] compiles and runs a program, and gives its result or its error:
//!
//! ```
//! use dino::{Data, Error, Options, Source};
//!
//! let mut options = Options::default();
//! options.arguments = vec!["6".into()];
//! let result = dino::run(&Source::text("int (argv[0]) * 7;"), &options);
//! assert_eq!(result, Ok(Data::Int(42)));
//!
//! let result = dino::run(&Source::text("[1, 2][5];"), &options);
//! assert!(matches!(result, Err(Error::Exception { class, .. }) if class == "indexvalue"));
//! ```
//!
//! An [`Engine`] keeps code loaded, calls it with Rust values, and lets it call Rust.
//!
//! Only what is documented here is stable.

// Each file that needs it says so at its top. `docs/architecture.md` lists them.
#![deny(unsafe_code)]
#![allow(clippy::wrong_self_convention, reason = "`vm.to_int (value)` converts the value, and may allocate or throw")]

mod bytecode;
#[forbid(unsafe_code)]
mod cli;
mod earley;
mod encoding;
mod ffi;
mod format;
#[doc(hidden)]
pub mod internals;
mod jit;
mod lower;
mod native;
mod optimize;
mod prelude;
mod resolve;
mod runtime;
#[forbid(unsafe_code)]
mod stdlib;
mod syntax;
mod system;
mod types;
#[forbid(unsafe_code)]
mod vm;

#[doc(inline)]
pub use {
    jit::Mode as JitMode,
    native::SaveTemps,
    vm::{
        Arguments, Capture, Data, Engine, Error, Function, Interrupter, Options, Parameters, Source,
        enable_background_compilation, run,
    },
};
