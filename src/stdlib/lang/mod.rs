//! The space `lang`. Its functions that call back are in `prelude/lang.d`.

pub mod assertion;
pub mod collections;
pub mod keys;
pub mod objects;
pub mod order;
pub mod reflection;
pub mod vectors;

use std::os::unix::ffi::OsStrExt;

use super::io::codec::from_system;
use crate::runtime::{Table, Value, Vector};

crate::builtins! { Lang;
    /// The program's arguments.
    #[variable, assignable]
    fn argv(vm) -> Vector {
        let arguments = vm.settings.arguments.clone();
        super::strings_from_system(vm, arguments.iter().map(|argument| argument.as_bytes())).map(Vector::frozen)
    }

    /// The environment variables, by name.
    #[variable, assignable]
    fn env(vm) -> Table {
        let table = vm.new_table();
        for (name, value) in std::env::vars_os() {
            let (name, value) = (from_system(vm, name.as_bytes())?, from_system(vm, value.as_bytes())?);
            table.insert(vm, name.into(), value.into())?;
        }
        Value::from(table).freeze();
        Ok(table)
    }

    /// The version of the original implementation that this one matches.
    #[variable]
    fn version(_vm) -> f64 { Ok(0.97) }

    /// The version of the language.
    #[variable]
    fn lang_version(_vm) -> f64 { Ok(0.5) }

    /// The thread that the program started in.
    #[variable]
    fn main_thread(vm) -> Value { Ok(vm.main_thread()) }

    /// The thread that is running.
    #[variable, volatile]
    fn curr_thread(vm) -> Value { Ok(vm.current_thread()) }

    /// Collects garbage now, and gives the number of bytes that new values may take before the next collection.
    #[suspends]
    fn gc(vm) -> usize {
        vm.request_full_collection();
        Ok(vm.nursery_size())
    }

    /// Ends the program with the exit status `code`, or 1 if that is negative.
    #[suspends]
    fn exit(vm, code: i64) -> () {
        vm.request_exit(if code < 0 { 1 } else { code as i32 });
        Ok(())
    }
}
