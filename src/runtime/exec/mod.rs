//! Running code: the interpreter's driver, calls, exceptions, fibers, and the way out of native code.

mod calls;
mod driver;
mod exceptions;
mod fibers;
mod origin;
mod ring;
pub mod site;
mod stack;
mod unwind;

pub use calls::MAX_CALL_DEPTH;
pub(super) use driver::Control;
pub use driver::Finish;
pub use exceptions::{Failure, Place, Result, Thrown};
pub(super) use fibers::Fibers;
pub(super) use ring::Fiber;
pub(super) use unwind::leave_with;
