//! Open files as bytes and as descriptors, whatever their encodings.

use std::os::fd::OwnedFd;

use super::File;
use super::input::at_end;
use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::{Result, Text, Value, Vm};
use crate::stdlib::bytes::{Bytes, check_room};

/// How much is read between two looks at the memory limit.
const CHUNK: usize = 1 << 20;

/// A parameter that is an open file: a copy of its descriptor, at the position that the program has reached.
pub struct Descriptor(pub OwnedFd);

impl Parameter for Descriptor {
    const WANTED: &'static str = File::WANTED;

    fn convert(vm: &mut Vm, value: Value) -> Result<Option<Self>> {
        let Some(file) = File::convert(vm, value)? else { return Ok(None) };
        let stream = file.stream();
        stream.flush(vm)?;
        let copy = stream.handle(vm)?.descriptor().try_clone_to_owned();
        copy.map(|copy| Some(Self(copy))).map_err(|error| stream.fail(vm, "pass on", error))
    }
}

/// What the program has written must come before what a command writes.
pub fn prepare_for_child(vm: &mut Vm) -> Result<()> {
    super::handle_broken_pipes();
    super::finish(vm)
}

pub mod hidden {
    use super::*;

    crate::builtins! { Hidden;
        /// What messages call `file`.
        fn file_name(vm, file: File) -> Text { vm.new_string(&file.stream().name) }
    }
}

crate::builtins! { Binary;
    /// The next `count` bytes of `file`, or as many as are left. Raises `eof` if none are.
    #[addition]
    fn read(vm, file: File, count: i64) -> Text {
        let count = usize::try_from(count).map_err(|_| vm.refuse(Class::Parvalue, "a count cannot be negative, unlike", count.into()))?;
        let (stream, mut bytes) = (file.stream(), Vec::new());
        while bytes.len() < count {
            let wanted = CHUNK.min(count - bytes.len());
            if stream.handle(vm)?.read(&mut bytes, wanted).map_err(|error| stream.fail(vm, "read", error))? < wanted {
                break;
            }
            check_room(vm, bytes.len())?;
            vm.check_signal()?;
        }
        if bytes.is_empty() && count > 0 { Err(at_end(vm, &stream)) } else { vm.new_latin1(&bytes) }
    }

    /// Writes `bytes` to `file` as they are.
    #[addition]
    fn write(vm, file: File, bytes: Bytes) -> () {
        let stream = file.stream();
        stream.handle(vm)?.write(&bytes).map_err(|error| stream.fail(vm, "write to", error))
    }
}
