//! The builtins of the standard spaces, and the embedded modules.

mod binary;
mod bytes;
pub mod coverage;
mod csv;
pub mod debugging;
pub mod errors;
mod io;
mod json;
mod lang;
mod math;
pub mod modules;
mod options;
mod parallel;
mod path;
mod process;
mod re;
mod script;
mod search;
mod sync;
mod sys;
mod text;
mod time;
mod toml;
mod unicode;
mod yaep;

pub use io::{
    finish, flush_all, has_files, pass_on_output, raw_input_line, send_standard_output, share_standard_streams,
};
pub use parallel::{Factory, allow_workers, cancel_workers, end_workers};

use std::cell::{RefCell, RefMut};

use crate::prelude::Class;
use crate::runtime::builtin::Builtin;
use crate::runtime::{Element, Mutator, Opaque, Result, Vector, VectorBuilder};

/// How deep vectors and tables may nest in what `scan` and `json` read or write.
const MAX_NESTING: usize = 10_000;

const GROUPS: &[&[Builtin]] = &[
    lang::BUILTINS,
    lang::assertion::BUILTINS,
    lang::assertion::hidden::BUILTINS,
    coverage::BUILTINS,
    debugging::BUILTINS,
    lang::objects::BUILTINS,
    lang::objects::hidden::BUILTINS,
    lang::order::BUILTINS,
    lang::reflection::BUILTINS,
    lang::vectors::BUILTINS,
    io::BUILTINS,
    io::input::BUILTINS,
    io::lines::BUILTINS,
    io::output::BUILTINS,
    io::paths::BUILTINS,
    math::BUILTINS,
    sys::BUILTINS,
    re::BUILTINS,
    re::in_context::BUILTINS,
    re::in_context::hidden::BUILTINS,
    text::BUILTINS,
    json::BUILTINS,
    csv::BUILTINS,
    csv::stream::BUILTINS,
    json::hidden::BUILTINS,
    io::raw::hidden::BUILTINS,
    yaep::BUILTINS,
    lang::collections::BUILTINS,
    lang::keys::BUILTINS,
    bytes::BUILTINS,
    unicode::BUILTINS,
    toml::BUILTINS,
    binary::BUILTINS,
    binary::hidden::BUILTINS,
    binary::pack::BUILTINS,
    io::raw::BUILTINS,
    path::BUILTINS,
    path::files::BUILTINS,
    path::walk::BUILTINS,
    path::walk::hidden::BUILTINS,
    process::BUILTINS,
    time::BUILTINS,
    sync::BUILTINS,
    sync::channel::BUILTINS,
    parallel::BUILTINS,
    script::BUILTINS,
    script::arguments::BUILTINS,
    script::progress::BUILTINS,
];

/// Every builtin.
pub fn builtins() -> Vec<&'static Builtin> {
    let mut all = Vec::with_capacity(512);
    GROUPS.iter().for_each(|&group| all.extend(group));
    all.extend(modules::builtins());
    all
}

/// A mutable vector of immutable strings.
fn strings_from_system<'gc>(
    vm: &mut Mutator<'gc>,
    items: impl IntoIterator<Item = impl AsRef<[u8]>>,
) -> Result<Vector<'gc>> {
    let mut strings = VectorBuilder::with_capacity(vm, Element::Value, 0)?;
    for item in items {
        let string = io::codec::from_system(vm, item.as_ref())?;
        strings.push(vm, string.into())?;
    }
    Ok(strings.finish())
}

/// What an object of the library's Dino code keeps in a hideblock. No Dino code runs while it is borrowed.
#[inline]
fn state_of<'a, 'gc, T: 'static>(vm: &mut Mutator<'gc>, state: &'a Opaque<'gc>) -> Result<RefMut<'a, T>> {
    let state = state.get::<RefCell<T>>().map(RefCell::borrow_mut);
    state.ok_or_else(|| vm.raise(Class::Partype, "the hideblock belongs to something else"))
}

/// Runs one level of a recursion that [`MAX_NESTING`] bounds, however little of the stack is left.
#[inline]
fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, level)
}

#[cfg(test)]
mod tests {
    use crate::prelude::{CLASSES, Space};

    #[test]
    fn the_reference_agrees_with_the_definitions() {
        let page = concat!(
            include_str!("../../docs/library.md"),
            include_str!("../../docs/data.md"),
            include_str!("../../docs/scripts.md"),
            include_str!("../../docs/time.md"),
            include_str!("../../docs/concurrency.md"),
        );
        for info in super::builtins().iter().map(|builtin| builtin.info).filter(|info| info.space != Space::Hidden) {
            let row = page.lines().find(|row| row.ends_with(&format!("| {} |", info.doc)));
            let is_right =
                |row: &str| row.starts_with(&format!("| `{}", info.name)) && row.contains('†') == info.is_addition;
            assert!(row.is_some_and(is_right), "`{}`: {}", info.name, info.doc);
        }
        for class in CLASSES {
            assert!(page.contains(&format!("{}`", class.name)), "`{}`", class.name);
        }
    }
}
