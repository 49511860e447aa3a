//! What the operators mean, for operands of every type.

pub mod annotations;
pub mod arithmetic;
pub mod containers;
pub mod convert;
pub mod equality;
pub mod interpolation;
pub mod iteration;
pub mod numerals;
pub mod packed;
pub mod slices;
