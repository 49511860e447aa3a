//! The integration tests. They share one binary because linking is slow.

mod scripts;
mod support;
