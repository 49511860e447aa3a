//! Joins the pieces of an interpolated string.

use super::containers;
use crate::prelude::Class;
use crate::runtime::{Mutator, Result, Value, View};

pub fn join_text<'gc>(vm: &mut Mutator<'gc>, lhs: Value<'gc>, rhs: Value<'gc>) -> Result<Value<'gc>> {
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
