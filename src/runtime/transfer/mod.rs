//! Copies values from one heap to another that runs the same program.
//!
//! A [`Parcel`] is plain data that any number of threads may read. It holds the objects that its roots can reach, and
//! of the variables around a function only those that the function's code can come to use.

mod code;
mod pack;
mod unpack;

use std::sync::Arc;

use rug::Integer;

pub use code::outer_assignment;
pub use pack::{Crossing, Packing};
pub use unpack::Unpacker;

use super::layout::Words;
use super::{Mutator, SharedElements, Value};

/// What stands for a hideblock on its way.
pub trait Portable: Send + Sync {
    fn arrive<'gc>(self: Arc<Self>, vm: &mut Mutator<'gc>) -> Value<'gc>;
}

/// A value whose payload, if it points into the heap, is the index of a node.
#[derive(Clone, Copy)]
struct Item(Words);

impl Item {
    const UNASSIGNED: Self = Self(Value::UNASSIGNED.words());

    fn node(self) -> Option<usize> {
        (self.0.tag & 8 != 0).then_some(self.0.bits as usize)
    }
}

enum Node {
    Long(Integer),
    Bytes(Box<[u8]>),
    Chars(Box<[u32]>),
    Ints(Box<[i64]>),
    Floats(Box<[f64]>),
    Bools(Box<[bool]>),
    Shared(SharedElements),
    Values(Box<[Item]>),
    /// Keys and values in turn.
    Table(Box<[Item]>),
    Instance {
        block: u32,
        context: usize,
        slots: Box<[Item]>,
    },
    /// The top level or a space, of which each heap has its own.
    Fixed(u32),
    Hideblock(Arc<dyn Portable>),
}

#[derive(Clone, Copy, Default)]
struct Marks {
    is_frozen: bool,
    is_tuple_part: bool,
}

#[derive(Default)]
pub struct Parcel {
    roots: smallvec::SmallVec<[Item; 1]>,
    nodes: Vec<(Node, Marks)>,
    /// By slot of the top level.
    globals: Vec<(u32, Item)>,
    /// By builtin.
    library_variables: Vec<(u32, Item)>,
    /// A session's program grows. The receiver's must have this many functions.
    functions: usize,
    bytes: usize,
}

impl Parcel {
    pub fn root_count(&self) -> usize {
        self.roots.len()
    }

    /// About how much memory it holds.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
