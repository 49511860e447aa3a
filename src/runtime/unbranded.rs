//! The handles and the [`Mutator`] with the brand `'static`, which promises nothing.
//!
//! They are for the code that answers for its roots itself: the collector, the driver, and the bridges to the
//! templates and to C. What can collect is defined on [`Driver`] alone, so code with a brand of its own cannot call it.

use super::Mutator;

pub type Driver = Mutator<'static>;
pub type Value = super::Value<'static>;
pub type Closure = super::Closure<'static>;
pub type Elements<'a> = super::Elements<'a, 'static>;
pub type Instance = super::Instance<'static>;
pub type Opaque = super::Opaque<'static>;
pub type Table = super::Table<'static>;
pub type Text = super::Text<'static>;
pub type Vector = super::Vector<'static>;
