//! The space `io`.

pub mod codec;
mod command;
mod device;
pub mod input;
pub mod lines;
pub mod output;
pub mod paths;
pub mod raw;
mod scan;
mod stream;

use std::cell::RefCell;
use std::io::{ErrorKind, IsTerminal};
use std::process::Stdio;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use codec::{Codec, CurrentEncoding, SystemText, current_codec};
use command::Command;
use device::{Device, Target};
use rustix::fs::SeekFrom;
use stream::{Leftovers, Stream, send_now};

use super::errors::system_error;
use crate::encoding;
use crate::prelude::Class;
use crate::runtime::builtin::{Parameter, Strict};
use crate::runtime::transfer::Portable;
use crate::runtime::{Instance, Mutator, Opaque, Result, Text, Value, Vector, Wait};
use crate::system::signals;
use crate::system::stdio::{self, Standard};

/// With this many more files open, a collection closes those that the program has dropped.
const OPEN_FILES_PER_COLLECTION: usize = 48;
/// About what a stream and its buffer take.
const STREAM_BYTES: usize = 5000;

const STANDARD_NAMES: [&str; 3] = ["standard input", "standard output", "standard error"];

/// What an instance of the class `file` holds. No Dino code runs while its stream is borrowed.
#[derive(Clone)]
struct File(Rc<RefCell<Stream>>);

impl File {
    #[inline]
    fn stream(&self) -> std::cell::RefMut<'_, Stream> {
        self.0.borrow_mut()
    }

    fn into_instance<'gc>(self, vm: &mut Mutator<'gc>) -> Instance<'gc> {
        let opaque = vm.new_opaque(self, STREAM_BYTES);
        vm.new_standard_instance(Class::File, opaque.into())
    }
}

impl<'gc> Parameter<'gc> for File {
    const WANTED: &'static str = "a file";

    #[inline]
    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        let instance = value.as_instance().filter(|instance| instance.block() == Class::File as u32);
        Ok(instance.and_then(|instance| instance.slots(vm)[0].as_hideblock()?.get().cloned()))
    }
}

#[derive(Default)]
struct Files {
    /// By descriptor.
    standard: [Option<File>; 3],
    /// The others, oldest first. Some may have been closed.
    opened: Rc<Opened>,
    /// How many of those were open when they were last counted.
    counted: usize,
    leftovers: Rc<RefCell<Leftovers>>,
    holds_lines: bool,
}

/// Writes out the thread's files if C code calls `exit`, as the C library does for its own.
#[derive(Default)]
struct ExitGuard(Vec<Weak<Opened>>);

type Opened = RefCell<Vec<Weak<RefCell<Stream>>>>;

impl Drop for ExitGuard {
    fn drop(&mut self) {
        for opened in self.0.iter().filter_map(Weak::upgrade) {
            let streams = opened.try_borrow().map(|streams| streams.clone()).unwrap_or_default();
            streams
                .iter()
                .filter_map(Weak::upgrade)
                .for_each(|it| _ = it.try_borrow_mut().map(|mut it| it.send_without_waiting()));
        }
    }
}

thread_local! {
    static EXIT_GUARD: RefCell<ExitGuard> = RefCell::default();
}

#[inline]
fn standard(vm: &mut Mutator, which: Standard) -> File {
    vm.state::<Files>().standard[which as usize].clone().unwrap_or_else(|| open_standard(vm, which))
}

#[cold]
fn open_standard(vm: &mut Mutator, which: Standard) -> File {
    let name = STANDARD_NAMES[which as usize];
    let sink = [&None, &vm.settings.output, &vm.settings.errors][which as usize].clone();
    let mut device = Device::new(sink.map_or(Target::Standard(which), Target::Sink), which != Standard::Input);
    let (codec, files) = (Codec::new(&CurrentEncoding::default().0).unwrap_or_default(), vm.state::<Files>());
    device.holds_lines = files.holds_lines;
    let stream = Stream::new(device, name.into(), codec, files.leftovers.clone());
    files.standard[which as usize].insert(File(Rc::new(stream.into()))).clone()
}

/// From now on other threads write to the standard streams too, so each gives them whole lines.
pub fn share_standard_streams(vm: &mut Mutator) {
    stdio::expect_threads();
    let files = vm.state::<Files>();
    files.holds_lines = true;
    files.standard.iter().flatten().for_each(|file| file.stream().hold_lines());
}

/// Gives the other threads' streams all that this one has written, even half a line.
pub fn pass_on_output(vm: &mut Mutator) {
    for file in vm.state::<Files>().standard.iter().skip(1).flatten() {
        let _ = file.0.try_borrow_mut().map(|mut stream| stream.pass_on());
    }
}

/// Whether the program may have used a stream.
#[inline]
pub fn has_files(vm: &mut Mutator) -> bool {
    vm.has_state::<Files>()
}

/// Of files, only the standard output and error can go to a worker.
pub(super) fn portable(opaque: Opaque) -> Option<Arc<dyn Portable>> {
    let stream = opaque.get::<File>()?.0.try_borrow().ok()?;
    let is_named = |which: &Standard| stream.is_open() && stream.name == STANDARD_NAMES[*which as usize];
    [Standard::Output, Standard::Errors].into_iter().find(is_named).map(|which| Arc::new(which) as _)
}

impl Portable for Standard {
    fn arrive<'gc>(self: Arc<Self>, vm: &mut Mutator<'gc>) -> Value<'gc> {
        let file = standard(vm, *self);
        vm.new_opaque(file, 0).into()
    }
}

/// Writes out as much of the standard output as can be written now. A failure is reported by a later write or flush.
pub fn send_standard_output(vm: &mut Mutator) {
    if let Ok(mut stream) = standard(vm, Standard::Output).0.try_borrow_mut() {
        while let Err(error) = stream.send_without_waiting()
            && error.kind() == ErrorKind::WouldBlock
            && vm.wait_here(&Wait::default().writable(Standard::Output.descriptor())).is_ok()
        {}
    }
}

fn open_files(vm: &mut Mutator) -> Vec<File> {
    vm.state::<Files>().opened.borrow().iter().rev().filter_map(Weak::upgrade).map(File).collect()
}

/// What the program has written comes before what a command writes, and is there for it to read.
pub fn prepare_for_child(vm: &mut Mutator) {
    if signals::are_ours() {
        // A write to a closed pipe then fails rather than end the process.
        signals::disarm(libc::SIGPIPE);
    }
    flush_all(vm);
}

/// Writes out what can be written without waiting for a command.
pub fn flush_all(vm: &mut Mutator) {
    send_standard_output(vm);
    open_files(vm).iter().for_each(|file| _ = file.0.try_borrow_mut().map(|mut stream| stream.send_without_waiting()));
    let leftovers = &mut *vm.state::<Files>().leftovers.borrow_mut();
    leftovers.pipes.retain_mut(|pipe| send_now(pipe).is_err_and(|error| error.kind() == ErrorKind::WouldBlock));
    leftovers.commands.retain_mut(|command| command.0.is_running());
}

fn adopt<'gc>(vm: &mut Mutator<'gc>, device: Device, command: Option<Command>, name: String) -> Instance<'gc> {
    let codec = current_codec(vm);
    let files = vm.state::<Files>();
    let file = File(Rc::new(Stream::new(device, name, codec, files.leftovers.clone()).into()));
    file.stream().command = command;
    if Rc::weak_count(&files.opened) == 0 {
        EXIT_GUARD.with_borrow_mut(|guard| {
            guard.0.retain(|opened| opened.strong_count() > 0);
            guard.0.push(Rc::downgrade(&files.opened));
        });
    }
    let count = {
        let mut opened = files.opened.borrow_mut();
        opened.retain(|stream| stream.upgrade().is_some_and(|stream| stream.borrow().is_open()));
        opened.push(Rc::downgrade(&file.0));
        opened.len()
    };
    files.counted = files.counted.min(count);
    if count >= files.counted + OPEN_FILES_PER_COLLECTION {
        files.counted = count;
        vm.request_full_collection();
    }
    file.into_instance(vm)
}

/// Runs a shell command, and gives its wait status.
pub fn run_command<'gc>(vm: &mut Mutator<'gc>, line: &SystemText<'gc>) -> Result<std::io::Result<i32>> {
    let started = vm.take_progress().map(Ok).unwrap_or_else(|| {
        prepare_for_child(vm);
        Command::start(line.os_str(), Stdio::inherit(), Stdio::inherit())
    });
    let outcome = started.and_then(|mut command| Ok((command.status()?, command)));
    match outcome {
        // As with C's `system`, Ctrl-C is the command's business.
        Ok((Err(wait), command)) => Err(vm.wait_with(wait.ignoring_interrupts(), command)),
        Ok((Ok(status), _)) => {
            vm.ignore_interrupt();
            Ok(Ok(status))
        }
        Err(error) => Ok(Err(error)),
    }
}

/// The next line of the standard input as it is, for the REPL. It is empty at the end, and stays there unless `takes`.
pub fn raw_input_line(vm: &mut Mutator, takes: bool) -> Result<Vec<u8>> {
    let input = standard(vm, Standard::Input);
    let mut stream = input.stream();
    let length = if stream.is_open() { vm.without_fibers(|vm| stream.buffer_line(vm))? } else { 0 };
    let line = stream.buffered()[..length].to_vec();
    stream.consume(if takes { length } else { 0 });
    Ok(line)
}

/// Writes out all buffered output at the end of a program, and throws for the first that could not be written.
pub fn finish(vm: &mut Mutator) -> Result<()> {
    let mut files = open_files(vm);
    files.extend([Standard::Output, Standard::Errors].map(|which| standard(vm, which)));
    let shared = vm.state::<Files>().leftovers.clone();
    let Leftovers { lost_write, pipes, commands } = shared.take();
    let pipe = |device| File(Rc::new(Stream::new(device, "a pipe".into(), Codec::default(), shared.clone()).into()));
    let mut failure = None;
    for file in files.into_iter().chain(pipes.into_iter().map(pipe)) {
        let mut stream = file.stream();
        // A reader that has gone wanted no more.
        if stream.is_open()
            && stream.flush_here(vm).is_err()
            && !vm.image.is_instance(vm.exception(), Class::Epipe as u32)
        {
            failure = failure.or(Some(vm.exception()));
        }
    }
    vm.cancel_exit();
    // A command whose pipe was collected has had all its input, and may still be writing its results.
    for (mut command, _) in commands.into_iter().filter(|command| command.1) {
        while let Ok(Err(wait)) = command.status() {
            vm.wait_here(&wait)?;
        }
    }
    match (lost_write, failure) {
        (Some((name, error)), _) => Err(system_error(vm, format_args!("write to {name}"), error)),
        (None, failure) => failure.map_or(Ok(()), |exception| Err(vm.throw(exception))),
    }
}

fn codec_named<'gc>(vm: &mut Mutator<'gc>, name: Text<'gc>) -> Result<Codec> {
    Codec::new(&name.utf8()).ok_or_else(|| vm.refuse(Class::Parvalue, "no encoding is named by", name.into()))
}

crate::builtins! { Io;
    /// The standard input.
    #[variable]
    fn stdin(vm) -> Instance { Ok(standard(vm, Standard::Input).into_instance(vm)) }

    /// The standard output.
    #[variable]
    fn stdout(vm) -> Instance { Ok(standard(vm, Standard::Output).into_instance(vm)) }

    /// The standard error output.
    #[variable]
    fn stderr(vm) -> Instance { Ok(standard(vm, Standard::Errors).into_instance(vm)) }

    /// Opens a file in a mode of C's `fopen`, such as "r", "w" or "a".
    fn open(vm, path: SystemText, mode: SystemText) -> Instance {
        let name = path.quoted(vm);
        match Device::open(path.os_str().as_ref(), mode.c_str().to_bytes()) {
            Ok(device) => Ok(adopt(vm, device, None, name)),
            Err(error) => {
                let mode = mode.quoted(vm);
                Err(system_error(vm, format_args!("open {name} in mode {mode}"), error))
            }
        }
    }

    /// Starts a shell command, and gives a pipe from it (mode "r") or to it (mode "w").
    fn popen(vm, command: SystemText, mode: SystemText) -> Instance {
        let name = format!("the pipe of {}", command.quoted(vm));
        prepare_for_child(vm);
        match Command::with_pipe(command.os_str(), mode.c_str().to_bytes()) {
            Ok((command, device)) => Ok(adopt(vm, device, Some(command), name)),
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
            Some('s' | 'S') => SeekFrom::Start(offset as u64),
            Some('c' | 'C') => SeekFrom::Current(offset),
            Some('e' | 'E') => SeekFrom::End(offset),
            _ => return Err(vm.bad_argument("seek", 3, r#""s", "c" or "e""#, whence.into())),
        };
        file.stream().seek(vm, whence)
    }

    /// Whether `file` is a terminal.
    fn isatty(vm, file: File) -> bool { Ok(file.stream().descriptor(vm)?.is_some_and(|it| it.is_terminal())) }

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
    fn get_file_encoding(vm, file: File) -> Vector { Ok(vm.new_string(file.stream().encoding())?.frozen()) }

    /// Sets the encoding in which `file` is read and written from now on.
    fn set_file_encoding(vm, file: Value, name: Text) -> () {
        // The original looks at the name first.
        let codec = codec_named(vm, name)?;
        vm.argument::<File>("set_file_encoding", 1, file)?.stream().set_codec(vm, codec)
    }
}
