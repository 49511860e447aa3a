//! The builtins of the standard spaces, and the embedded modules.

mod csv;
pub mod errors;
mod io;
mod json;
mod lang;
mod math;
pub mod modules;
mod re;
mod search;
mod sys;
mod text;
mod yaep;

pub use io::finish;

use crate::runtime::builtin::Builtin;
use crate::runtime::{Element, Result, Vector, Vm};

/// How deep vectors and tables may nest in what `scan` and `json` read or write.
const MAX_NESTING: usize = 10_000;

const GROUPS: &[&[Builtin]] = &[
    lang::BUILTINS,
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
    text::BUILTINS,
    json::BUILTINS,
    csv::BUILTINS,
    yaep::BUILTINS,
];

/// Every builtin.
pub fn builtins() -> Vec<&'static Builtin> {
    GROUPS.iter().copied().flatten().chain(modules::builtins()).collect()
}

/// A mutable vector of immutable strings.
fn strings_from_system(vm: &mut Vm, items: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<Vector> {
    let strings = vm.vector_with_capacity(Element::Value, 0)?;
    for item in items {
        let string = io::codec::from_system(vm, item.as_ref())?;
        strings.push(vm, string.into())?;
    }
    Ok(strings)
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
        let page = include_str!("../../docs/library.md");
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
