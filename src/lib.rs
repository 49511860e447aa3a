//! The Dino scripting language.

#[doc(hidden)]
pub mod earley;
#[doc(hidden)]
pub mod encoding;
#[doc(hidden)]
pub mod native;
#[doc(hidden)]
pub mod syntax;
