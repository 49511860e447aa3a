//! The kinds of heap object, each behind a handle. Its lifetime `'gc` ends before the next safepoint.

mod buffer;
mod bytes;
mod changes;
mod cursors;
mod direct;
mod elements;
mod index;
mod instance;
mod joins;
mod long;
mod opaque;
mod storage;
mod table;
mod table_contents;
mod text;
mod text_buffer;
mod tuple;
mod vector;

pub(super) use bytes::{BLOCK, Padded};
pub use changes::{Change, Changed, VectorBuilder};
pub use elements::{Elements, ElementsMut, Packed};
pub use instance::{Instance, Thread};
pub use long::{Long, MAX_LONG_BITS};
pub use opaque::Opaque;
pub use storage::SharedElements;
pub use table::Table;
pub use text::Text;
pub use text_buffer::TextBuffer;
pub(super) use tuple::NO_IDENTITY;
pub use vector::{MAX_VECTOR_LENGTH, Vector};

pub use crate::bytecode::Element;
