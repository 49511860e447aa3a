//! Wires the front end, the runtime, the library and the JIT together.

mod api;
mod data;
mod engine;
mod frontend;
mod options;
pub mod report;
mod session;
mod workers;

pub use api::{Error, run};
pub use data::Data;
pub use engine::{Arguments, Capture, Engine, Function, Interrupter, Parameters};
pub use frontend::{Purpose, Source, compile, compile_with_warnings, compiler, compiler_options};
pub use options::Options;
pub use session::{Session, enable_background_compilation};

pub use crate::system::stack::on_large_stack;
