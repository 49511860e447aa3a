//! The space `io`.

pub mod codec;
mod handle;
pub mod input;
pub mod lines;
pub mod output;
pub mod paths;
pub mod raw;
mod scan;
mod stream;

use std::cell::RefCell;
use std::io::IsTerminal;
use std::rc::{Rc, Weak};

use codec::{Codec, CurrentEncoding, SystemText, current_codec};
pub use handle::handle_broken_pipes;
use handle::{Handle, Origin};
use stream::{LostWrite, Stream};

use super::errors::system_error;
use crate::encoding;
use crate::prelude::Class;
use crate::runtime::builtin::{Parameter, Strict};
use crate::runtime::{Instance, Result, Text, Value, Vector, Vm};

/// With this many more files open, a collection closes those that the program has dropped.
const OPEN_FILES_PER_COLLECTION: usize = 48;
/// About what a stream and its buffer take.
const STREAM_BYTES: usize = 5000;

/// What an instance of the class `file` holds. No Dino code runs while its stream is borrowed.
#[derive(Clone)]
struct File(Rc<RefCell<Stream>>);

impl File {
    #[inline]
    fn stream(&self) -> std::cell::RefMut<'_, Stream> {
        self.0.borrow_mut()
    }

    fn into_instance(self, vm: &mut Vm) -> Instance {
        let opaque = vm.new_opaque(self, STREAM_BYTES);
        vm.new_standard_instance(Class::File, opaque.into())
    }
}

impl Parameter for File {
    const WANTED: &'static str = "a file";

    #[inline]
    fn convert(vm: &mut Vm, value: Value) -> Result<Option<Self>> {
        let instance = value.as_instance().filter(|instance| instance.block() == Class::File as u32);
        Ok(instance.and_then(|instance| instance.slots(vm)[0].as_hideblock()?.get().cloned()))
    }
}

struct Files {
    /// By descriptor.
    standard: [File; 3],
    /// The others, oldest first. Some may have been closed.
    opened: Vec<Weak<RefCell<Stream>>>,
    /// How many of those were open when they were last counted.
    counted: usize,
    lost_write: LostWrite,
}

impl Default for Files {
    fn default() -> Self {
        let (lost_write, encoding) = (LostWrite::default(), CurrentEncoding::default());
        let mut names = ["standard input", "standard output", "standard error"].into_iter();
        let standard = Handle::standard().map(|handle| {
            let (name, codec) = (names.next().unwrap_or_default(), Codec::new(&encoding.0).unwrap_or_default());
            File(Rc::new(Stream::new(handle, name.into(), codec, lost_write.clone()).into()))
        });
        Self { standard, opened: Vec::new(), counted: 0, lost_write }
    }
}

#[inline]
fn standard(vm: &mut Vm, origin: Origin) -> File {
    vm.state::<Files>().standard[origin as usize].clone()
}

fn adopt(vm: &mut Vm, handle: Handle, name: String) -> Instance {
    let codec = current_codec(vm);
    let files = vm.state::<Files>();
    let file = File(Rc::new(Stream::new(Some(handle), name, codec, files.lost_write.clone()).into()));
    files.opened.retain(|stream| stream.upgrade().is_some_and(|stream| stream.borrow().origin().is_some()));
    files.opened.push(Rc::downgrade(&file.0));
    files.counted = files.counted.min(files.opened.len());
    if files.opened.len() >= files.counted + OPEN_FILES_PER_COLLECTION {
        files.counted = files.opened.len();
        vm.request_full_collection();
    }
    file.into_instance(vm)
}

/// Writes out all buffered output at the end of a program, and throws for the first that could not be written.
pub fn finish(vm: &mut Vm) -> Result<()> {
    let files = vm.state::<Files>();
    let (lost_write, standard) = (files.lost_write.take(), files.standard[1..].to_vec());
    let opened: Vec<_> = files.opened.iter().rev().filter_map(Weak::upgrade).map(File).collect();
    let mut failure = lost_write;
    for file in opened.iter().chain(&standard) {
        let stream = file.stream();
        let Some(origin) = stream.origin() else { continue };
        match stream.handle(vm)?.flush() {
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe && origin != Origin::File => {}
            Err(error) => failure = failure.or(Some((stream.name.clone(), error))),
            Ok(()) => {}
        }
    }
    failure.map_or(Ok(()), |(name, error)| Err(system_error(vm, format_args!("write to {name}"), error)))
}

fn codec_named(vm: &mut Vm, name: Text) -> Result<Codec> {
    Codec::new(&name.utf8()).ok_or_else(|| vm.refuse(Class::Parvalue, "no encoding is named by", name.into()))
}

crate::builtins! { Io;
    /// The standard input.
    #[variable]
    fn stdin(vm) -> Instance { Ok(standard(vm, Origin::Input).into_instance(vm)) }

    /// The standard output.
    #[variable]
    fn stdout(vm) -> Instance { Ok(standard(vm, Origin::Output).into_instance(vm)) }

    /// The standard error output.
    #[variable]
    fn stderr(vm) -> Instance { Ok(standard(vm, Origin::Errors).into_instance(vm)) }

    /// Opens a file in a mode of C's `fopen`, such as "r", "w" or "a".
    fn open(vm, path: SystemText, mode: SystemText) -> Instance {
        let name = path.quoted(vm);
        match Handle::open(path.c_str(), mode.c_str()) {
            Ok(handle) => Ok(adopt(vm, handle, name)),
            Err(error) => {
                let mode = mode.quoted(vm);
                Err(system_error(vm, format_args!("open {name} in mode {mode}"), error))
            }
        }
    }

    /// Starts a shell command, and gives a pipe from it (mode "r") or to it (mode "w").
    fn popen(vm, command: SystemText, mode: SystemText) -> Instance {
        let name = format!("the pipe of {}", command.quoted(vm));
        handle_broken_pipes();
        match Handle::start(command.c_str(), mode.c_str()) {
            Ok(handle) => Ok(adopt(vm, handle, name)),
            Err(error) => {
                let mode = mode.quoted(vm);
                Err(system_error(vm, format_args!("open {name} in mode {mode}"), error))
            }
        }
    }

    /// Closes a file.
    fn close(vm, file: File) -> () { file.stream().close(vm) }

    /// Closes a pipe, and waits for its command to end.
    fn pclose(vm, file: File) -> () { file.stream().close(vm) }

    /// Writes out what is buffered for `file`.
    fn flush(vm, file: File) -> () { file.stream().flush(vm) }

    /// The position in `file`, in bytes.
    fn tell(vm, file: File) -> i64 { file.stream().position(vm) }

    /// Moves to `offset` bytes from the "start", the "current" position or the "end"; the first letter is enough.
    fn seek(vm, file: File, offset: Value, whence: Text) -> () {
        let number = vm.to_number(offset)?.and_then(|number| Value::from(number).as_int());
        let offset = number.ok_or_else(|| vm.bad_argument("seek", 2, Strict::<i64>::WANTED, offset))?;
        let whence = match whence.codes().next().and_then(char::from_u32) {
            Some('s' | 'S') => libc::SEEK_SET,
            Some('c' | 'C') => libc::SEEK_CUR,
            Some('e' | 'E') => libc::SEEK_END,
            _ => return Err(vm.bad_argument("seek", 3, r#""s", "c" or "e""#, whence.into())),
        };
        file.stream().seek(vm, offset, whence)
    }

    /// Whether `file` is a terminal.
    fn isatty(vm, file: File) -> bool { Ok(file.stream().handle(vm)?.descriptor().is_terminal()) }

    /// The name of the current encoding.
    fn get_encoding(vm) -> Vector {
        let name = vm.state::<CurrentEncoding>().0.clone();
        Ok(vm.new_string(&name)?.frozen())
    }

    /// Sets the encoding of paths, of commands and of the files opened from now on.
    fn set_encoding(vm, name: Text) -> () {
        let codec = codec_named(vm, name)?;
        if encoding::extends_ascii(&codec.name) != Some(true) {
            return Err(vm.refuse(Class::Parvalue, "the current encoding must extend ASCII, unlike", name.into()));
        }
        vm.state::<CurrentEncoding>().0 = codec.name;
        Ok(())
    }

    /// The name of the encoding of `file`.
    fn get_file_encoding(vm, file: File) -> Vector { Ok(vm.new_string(&file.stream().codec.name)?.frozen()) }

    /// Sets the encoding in which `file` is read and written from now on.
    fn set_file_encoding(vm, file: Value, name: Text) -> () {
        // The original looks at the name first.
        let codec = codec_named(vm, name)?;
        vm.argument::<File>("set_file_encoding", 1, file)?.stream().codec = codec;
        Ok(())
    }
}
