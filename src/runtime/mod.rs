//! Values, the heap, fibers, the interpreter's driver and the instructions' slow paths.
//!
//! Invariant: the collector runs only at safepoints, which only the driver reaches. So a builtin or a slow path may
//! hold [`Value`]s and handles ([`Vector`], [`Table`], ...) freely while it runs, and must not keep one after it
//! returns, except through [`Vm::keep`].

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
mod objects;
pub mod operators;
pub mod print;
pub mod profile;
pub mod signals;
mod slow;
pub mod tier;
#[forbid(unsafe_code)]
pub mod transfer;
mod value;
mod vm;

pub use alarm::Wakeup;
pub use exec::{Failure, Finish, MAX_CALL_DEPTH, Place, Result, Thrown, Wait, site};
pub use heap::Kept;
pub use layout::Value;
pub use objects::*;
pub use operators::convert::Number;
pub use value::{Closure, View};
pub use vm::{Settings, Sink, Vm, Waker};
