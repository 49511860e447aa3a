//! Running code: the interpreter's driver, calls, exceptions, fibers, and the way out of native code.

mod bundles;
mod calls;
mod driver;
mod events;
mod exceptions;
mod fibers;
mod origin;
mod ring;
pub mod site;
mod stack;
mod unwind;
mod waiting;

pub use calls::MAX_CALL_DEPTH;
pub(super) use driver::Control;
pub use driver::Finish;
pub use events::Wait;
pub use exceptions::{Failure, Place, Result, Thrown};
pub(super) use fibers::Fibers;
pub(super) use ring::Fiber;
pub(super) use unwind::leave;
