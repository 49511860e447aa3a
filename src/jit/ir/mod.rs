//! The JIT's intermediate form: SSA, with parameters on blocks.
//!
//! - Blocks are numbered in a topological order: only the back edge of a loop goes to a block that is not later.
//! - A block with more than one predecessor is reached only by jumps, so no edge is critical.
//! - A value whose [`Type`] tells its whole tag is unboxed. Boxing is implicit; unboxing is a check.
//! - A check gives its operand back as a new value, which whatever relies on the check uses. So a pass that keeps
//!   definitions before uses keeps loads behind their checks.
//! - A node that can fail has an exit, the checkpoint from which the interpreter goes on; or else it is the last of
//!   its block, which ends in [`End::Try`].
//!
//! [`verify`] checks these rules, and [`print`] shows a graph.

mod cfg;
mod effects;
mod graph;
mod op;
mod primitive;
mod print;
mod tidy;
mod types;
mod verify;

pub use cfg::{Cfg, NaturalLoop};
pub use effects::{Heap, Nature};
pub use graph::{BlockId, End, Graph, LoopEntry, Val};
pub use op::{Const, FrameState, Join, Key, MemberUse, Op, Place, Shape, StateFrame};
pub use primitive::Primitive;
pub use print::print;
pub use types::{Type, function_tag, instance_tag};
pub use verify::verify;
