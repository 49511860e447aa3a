//! The constants and structs of `c_templates/layout.h`.

#![allow(dead_code, reason = "C has constants that Rust does not need")]

use super::entries::table::Runtime;
use super::unbranded::Value;

include!(concat!(env!("OUT_DIR"), "/layout.rs"));
