//! Register bytecode: what the front end makes and the runtime loads.
//!
//! The instructions are defined in `c_templates/instructions/`. The interpreter and the JIT trust these rules:
//!
//! - **Frames.** Register 0 belongs to the interpreter and is never named. Register 1 holds the function's context,
//!   an instance of [`Function::context`], and is never written. The parameters follow from register 2; those with
//!   defaults arrive unassigned when omitted, and a variadic function's last one is the vector `args`.
//! - **Every register is written before it is read**, on every path, handlers included (`unassign` counts), and
//!   again after a call has destroyed it. Frames are not cleared: the collector scans the live registers only.
//! - **Scope registers** ([`Function::scopes`], and register 1) hold instances of one known block each. Only
//!   `new_instance` and `as_scope` of that block write them; any instruction may read them, which is `this`. Hops and
//!   slots stay within the blocks' parents and sizes, `new_instance` is given the block's parent and at most as many
//!   values as there are parameters and slots, and `closure` is given the function's context.
//! - **Windows** start at register 2 or later, and their arguments lie within the frame.
//! - **Control** never runs off the end. A backward jump goes to a `loop`. The JIT also wants loops to nest, each
//!   to be entered only through its `loop`, and a handler to lie after the code that it guards; it leaves other
//!   functions to the interpreter. A handler starts with `catch`, and `catch` is reached in no other way.
//! - A [`Constant::Function`] and a [`Member::Function`] name a function whose context is the top-level block, and
//!   the member's block, respectively. [`Block::destroy`] is such a member.
//! - [`Instruction::typed`] is set only by type inference.

mod externs;
mod flow;
mod instruction;
mod missing;
mod program;
mod template;
pub mod text;
pub mod verify;

pub use externs::*;
pub use flow::{Flow, Liveness, RegisterSet};
pub use instruction::*;
pub use program::*;
pub use template::*;
