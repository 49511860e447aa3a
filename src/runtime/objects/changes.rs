//! The two ways in which a builtin writes to a vector.
//!
//! A write may move the elements, so none may happen while they are borrowed, through any handle. A new vector has
//! only one handle, its [`VectorBuilder`]. A change to any other is made once the builtin has returned it.

use std::ops::Range;

use super::{Element, Elements, ElementsMut, Vector};
use crate::runtime::{Mutator, Result, Value};

/// Indexes are within the vector, or for an insertion at its end.
#[must_use]
pub enum Change<'gc> {
    Nothing,
    Set(Vector<'gc>, usize, Value<'gc>),
    Insert(Vector<'gc>, usize, Value<'gc>),
    InsertAll(Vector<'gc>, usize, Vector<'gc>),
    Remove(Vector<'gc>, Range<usize>),
}

/// A change, and the builtin's result unless the change throws.
pub struct Changed<'gc>(Change<'gc>, Value<'gc>);

impl<'gc> Change<'gc> {
    #[inline(always)]
    pub fn giving(self, result: impl Into<Value<'gc>>) -> Changed<'gc> {
        Changed(self, result.into())
    }
}

impl<'gc> Changed<'gc> {
    #[inline(always)]
    pub(in crate::runtime) fn apply(self, vm: &mut Mutator<'gc>) -> Result<Value<'gc>> {
        match self.0 {
            Change::Nothing => Ok(()),
            Change::Set(vector, index, value) => vector.set(vm, index, value),
            Change::Insert(vector, index, value) => vector.insert(vm, index.min(vector.len()), value),
            Change::InsertAll(vector, index, source) => vector.insert_all(vm, index.min(vector.len()), source),
            Change::Remove(vector, range) => {
                assert!(range.start <= range.end && range.end <= vector.len(), "the range is within the vector");
                vector.remove(vm, range)
            }
        }?;
        Ok(self.1)
    }
}

/// A new vector that nothing else can see yet.
pub struct VectorBuilder<'gc>(Vector<'gc>);

impl<'gc> VectorBuilder<'gc> {
    #[inline]
    pub fn with_capacity(vm: &mut Mutator<'gc>, kind: Element, capacity: usize) -> Result<Self> {
        vm.vector_with_capacity(kind, capacity).map(Self)
    }

    #[inline]
    pub fn copy_of(vm: &mut Mutator<'gc>, elements: Elements<'_, 'gc>) -> Result<Self> {
        vm.new_vector(elements).map(Self)
    }

    #[inline]
    pub fn packed_copy_of(vm: &mut Mutator<'gc>, elements: Elements<'_, 'gc>) -> Result<Self> {
        vm.new_packed_vector(elements).map(Self)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<()> {
        self.0.push(vm, value)
    }

    pub fn push_repeated(&mut self, vm: &mut Mutator<'gc>, count: usize, value: Value<'gc>) -> Result<()> {
        self.0.push_repeated(vm, count, value)
    }

    #[inline]
    pub fn elements_mut(&mut self, vm: &mut Mutator<'gc>) -> Result<ElementsMut<'_, 'gc>> {
        self.0.elements_mut(vm, self.0.kind())
    }

    #[inline]
    pub fn finish(self) -> Vector<'gc> {
        self.0
    }
}
