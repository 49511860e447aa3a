//! Open files as bytes and as descriptors, whatever their encodings.

use std::os::fd::OwnedFd;

use super::File;
use super::device::Wanted;
use super::input::at_end;
use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::{Mutator, Result, Text, Value};
use crate::stdlib::bytes::Bytes;

/// A parameter that is an open file: a copy of its descriptor, at the position that the program has reached.
pub struct Descriptor(pub OwnedFd);

impl<'gc> Parameter<'gc> for Descriptor {
    const WANTED: &'static str = File::WANTED;

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        let Some(file) = File::convert(vm, value)? else { return Ok(None) };
        let mut stream = file.stream();
        stream.settle(vm)?;
        let copy = stream.descriptor(vm)?.map_or(Err(rustix::io::Errno::BADF.into()), |it| it.try_clone_to_owned());
        copy.map(|copy| Some(Self(copy))).map_err(|error| stream.fail(vm, "pass on", error))
    }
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
        let mut stream = file.stream();
        while let Some(lacking @ 1..) = count.checked_sub(stream.buffered().len())
            && stream.read_more(vm, Wanted::Bytes(lacking))?
        {}
        let bytes = vm.new_latin1(&stream.buffered()[..count.min(stream.buffered().len())])?;
        stream.consume(bytes.len());
        if bytes.is_empty() && count > 0 { Err(at_end(vm, &stream)) } else { Ok(bytes) }
    }

    /// Writes `bytes` to `file` as they are.
    #[addition]
    fn write(vm, file: File, bytes: Bytes) -> () {
        if vm.has_waited() { file.stream().send(vm) } else { file.stream().write_bytes(vm, &bytes) }
    }
}
