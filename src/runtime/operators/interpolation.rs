//! Joins the pieces of an interpolated string.

use super::containers;
use crate::prelude::Class;
use crate::runtime::{Result, Value, View, Vm};

pub fn join_text(vm: &mut Vm, lhs: Value, rhs: Value) -> Result<Value> {
    for piece in [lhs, rhs] {
        let is_text = match piece.view() {
            View::Vector(vector) => vector.is_string(),
            view => matches!(view, View::Int(_) | View::Long(_) | View::Float(_) | View::Char(_)),
        };
        if !is_text {
            let message = "`$\"…\"` takes strings, characters and numbers (`sprint (x)` spells any value), not";
            return Err(vm.refuse(Class::Partype, message, piece));
        }
    }
    containers::concat(vm, lhs, rhs).inspect(|joined| joined.freeze())
}
