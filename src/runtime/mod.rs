//! Values, the heap, fibers, the interpreter's driver and the instructions' slow paths.
//!
//! Each kind of user has its own view of a running program:
//!
//! | User | Type | Can collect |
//! |---|---|---|
//! | builtins and slow paths | [`Mutator`] | no |
//! | the JIT | [`tier::Vm`] | no |
//! | hosts | [`Vm`], and [`Safepoint`] within a run | yes, and so they hold no handles |
//! | the driver, the scheduler and the collector | [`unbranded::Driver`], whose methods are private | yes |
//! | C | [`foreign::Vm`] | when it calls back |
//!
//! The collector runs only at safepoints, which only the driver reaches. A [`Value`] or another handle has the lifetime
//! of its `Mutator`, which ends before the next one. To stay longer it goes through [`Mutator::keep`].

pub mod alarm;
pub mod builtin;
pub mod direct_member;
mod entries;
mod exec;
pub mod feedback;
pub mod foreign;
pub mod format;
mod heap;
pub mod image;
pub mod layout;
mod link;
pub mod members;
mod mutator;
mod objects;
pub mod operators;
pub mod print;
pub mod profile;
pub mod signals;
mod slow;
mod superinstructions;
pub mod tier;
pub mod transfer;
pub mod unbranded;
mod value;
mod vm;

pub use alarm::Wakeup;
pub use exec::{Failure, Finish, MAX_CALL_DEPTH, Place, Result, Thrown, Wait, site};
pub use heap::Kept;
pub use mutator::{Mutator, Settings, Sink, Waker};
pub use objects::*;
pub use operators::convert::Number;
pub use value::{Closure, Value, View};
pub use vm::{CallArguments, Safepoint, Vm};
