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

// It is for the heap and the templates' bridge (`runtime`), C, and the files that say so for a system call.
#![deny(unsafe_code)]
#![allow(clippy::wrong_self_convention, reason = "`vm.to_int (value)` converts the value, and may allocate or throw")]

mod bytecode;
mod cli;
mod earley;
#[allow(unsafe_code)]
mod encoding;
#[allow(unsafe_code)]
mod ffi;
mod format;
mod jit;
mod lower;
#[allow(unsafe_code)]
mod native;
mod optimize;
mod prelude;
mod resolve;
#[allow(unsafe_code)]
mod runtime;
mod stdlib;
mod syntax;
mod types;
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

/// For the `dino` command, its tests and its fuzzers. Any release may change it.
#[doc(hidden)]
pub mod internals {
    pub use crate::bytecode::text::print as print_bytecode;
    pub use crate::bytecode::{Opcode, Program};
    pub use crate::cli::main;
    pub use crate::prelude::{CLASSES, Space};
    pub use crate::runtime::alarm::{Alarm, Order};
    pub use crate::stdlib::builtins;
    pub use crate::vm::{Purpose, Session, compile, on_large_stack};
}
