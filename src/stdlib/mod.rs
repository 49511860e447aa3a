//! The builtins of the standard spaces, and the embedded modules.

mod math;

use crate::runtime::builtin::Builtin;

/// Every builtin.
pub fn builtins() -> Vec<&'static Builtin> {
    [math::BUILTINS].into_iter().flatten().collect()
}
