//! The Dino scripting language.

#[doc(hidden)]
pub mod bytecode;
#[doc(hidden)]
pub mod earley;
#[doc(hidden)]
pub mod encoding;
#[doc(hidden)]
pub mod jit;
#[doc(hidden)]
pub mod lower;
#[doc(hidden)]
pub mod native;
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
