//! Tuples: frozen vectors that are compared by their contents at every depth.
//!
//! A container compares its elements by identity. So each vector within a tuple is a frozen copy that has given up
//! its identity, and two such are the same element if their contents are.

use super::{Elements, Vector};
use crate::prelude::Class;
use crate::runtime::{Mutator, Result, Value, View};

/// The identity that the heap gives to no object.
pub(in crate::runtime) const NO_IDENTITY: u32 = 0xff_ffff;
/// Comparing and hashing recurse this deep.
const MAX_DEPTH: usize = 100;

impl<'gc> Value<'gc> {
    /// The vector, if this is one from within a tuple.
    #[inline]
    pub(in crate::runtime) fn as_tuple_part(self) -> Option<Vector<'gc>> {
        self.as_vector().filter(|vector| vector.0.identity() == NO_IDENTITY)
    }
}

impl<'gc> Mutator<'gc> {
    pub fn new_tuple(&mut self, values: &[Value<'gc>]) -> Result<Vector<'gc>> {
        self.tuple_at_depth(values, 0)
    }

    fn tuple_at_depth(&mut self, values: &[Value<'gc>], depth: usize) -> Result<Vector<'gc>> {
        if depth == MAX_DEPTH {
            return Err(
                self.raise(Class::Parvalue, format_args!("a tuple cannot be nested more than {MAX_DEPTH} deep"))
            );
        }
        if depth > 0 && !self.can_afford(size_of_val(values)) {
            return Err(self.no_memory("a tuple"));
        }
        let parts = values.iter().map(|&value| self.tuple_part(value, depth));
        let parts = parts.collect::<Result<smallvec::SmallVec<[Value; 8]>>>()?;
        Ok(self.vector_of(&parts)?.frozen())
    }

    fn tuple_part(&mut self, value: Value<'gc>, depth: usize) -> Result<Value<'gc>> {
        let copy = match value.view() {
            View::Vector(vector) => match vector.elements() {
                Elements::Values(values) => self.tuple_at_depth(values, depth + 1)?,
                _ if value.as_tuple_part().is_some() => return Ok(value),
                packed => self.new_packed_vector(packed)?.frozen(),
            },
            View::Table(_) => return Err(self.refuse(Class::Partype, "a tuple cannot hold", value)),
            _ => return Ok(value),
        };
        copy.0.set_identity(NO_IDENTITY);
        Ok(copy.into())
    }
}
