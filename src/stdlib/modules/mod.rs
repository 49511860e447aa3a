//! The embedded modules: Dino text for `include` to find, over hidden builtins.

mod connection;
mod ieee;
mod mpi;
mod network;
mod socket;
mod soft_float;

use crate::runtime::builtin::{Builtin, Parameter};
use crate::runtime::{Long, Mutator, Result, Value};

/// The name and text of each module.
pub const SOURCES: &[(&str, &str)] = &[
    ("ieee", include_str!("ieee.d")),
    ("ipcerr", include_str!("ipcerr.d")),
    ("mpi", include_str!("mpi.d")),
    ("socket", include_str!("socket.d")),
];

pub(super) fn builtins() -> impl Iterator<Item = &'static Builtin> {
    [BUILTINS, ieee::BUILTINS, mpi::BUILTINS, socket::BUILTINS].into_iter().flatten()
}

crate::builtins! { Hidden;
    /// Whether `value` is a string, with no conversion.
    fn is_text(_vm, value: Value) -> bool {
        Ok(value.as_vector().is_some_and(|vector| vector.is_string()))
    }
}

/// A parameter that is a long.
struct Whole<'gc>(Long<'gc>);

impl<'gc> Parameter<'gc> for Whole<'gc> {
    const WANTED: &'static str = "a long";

    fn convert(_: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        Ok(value.as_long().map(Self))
    }
}
