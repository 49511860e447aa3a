//! Safe interfaces to what the standard library and `rustix` leave to C. Knows nothing of Dino.

pub mod c_library;
pub mod databases;
pub mod memory;
pub mod process;
pub mod signals;
pub mod stack;
pub mod stdio;
