//! The formats of `putf` and of `vec (value, format)`.

use super::{Result, Value, Vm};
use crate::prelude::Class;

/// `vec (value, format)`.
pub fn format_value(vm: &mut Vm, _value: Value, format: Value) -> Result<Value> {
    Err(vm.refuse(Class::Invfmt, "cannot use the format", format))
}
