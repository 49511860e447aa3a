//! The constants and structs of `c_templates/layout.h`, and the table through which C calls the runtime.

#![allow(dead_code, reason = "C has constants that Rust does not need")]

use super::entries::{self, IntoStatus};
use super::{Vm, slow};
use crate::bytecode::Opcode;

include!(concat!(env!("OUT_DIR"), "/layout.rs"));
include!(concat!(env!("OUT_DIR"), "/runtime_table.rs"));
