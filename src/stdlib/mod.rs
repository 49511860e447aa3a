//! The builtins of the standard spaces, and the embedded modules.

mod math;
pub mod modules;
mod yaep;

use crate::runtime::builtin::Builtin;

/// Every builtin.
pub fn builtins() -> Vec<&'static Builtin> {
    [math::BUILTINS, yaep::BUILTINS].into_iter().flatten().chain(modules::builtins()).collect()
}
