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
//! Only what is documented here is stable. The hidden modules serve the `dino` command and its tests.

#[doc(hidden)]
pub mod bytecode;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod earley;
#[doc(hidden)]
pub mod encoding;
#[doc(hidden)]
pub mod ffi;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod jit;
#[doc(hidden)]
pub mod lower;
#[doc(hidden)]
pub mod native;
#[doc(hidden)]
pub mod optimize;
#[doc(hidden)]
pub mod prelude;
#[doc(hidden)]
pub mod resolve;
#[doc(hidden)]
pub mod runtime;
#[doc(hidden)]
pub mod stdlib;
#[doc(hidden)]
pub mod syntax;
#[doc(hidden)]
pub mod types;
#[doc(hidden)]
pub mod vm;

#[doc(inline)]
pub use {
    jit::Mode as JitMode,
    native::SaveTemps,
    vm::{Data, Error, Options, Source, run},
};
