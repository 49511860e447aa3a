//! Values as text.

use super::{Value, Vm};

/// A short account of `value` for a message, such as `the int 5` or `nil`. It never throws.
pub fn describe(vm: &mut Vm, value: Value) -> String {
    format!("a value of type {}", vm.type_of(value).keyword())
}
