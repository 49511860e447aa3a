//! An open file, read and written in characters.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::rc::Rc;

use super::codec::Codec;
use super::handle::{Handle, Origin};
use crate::encoding::Stop;
use crate::prelude::Class;
use crate::runtime::{Elements, Result, TextBuffer, Thrown, Vm};
use crate::stdlib::errors::system_error;

const CHUNK: usize = 1 << 16;
/// The exit status that a shell shows for a command ended by a broken pipe.
const BROKEN_PIPE_STATUS: i32 = 128 + libc::SIGPIPE;

/// The name and the error of a file that could not be written out when it was collected.
pub type LostWrite = Rc<RefCell<Option<(String, io::Error)>>>;

pub struct Stream {
    /// `None` once it is closed.
    handle: Option<Handle>,
    /// As messages show it.
    pub name: String,
    pub codec: Codec,
    /// Characters that were read and not yet taken.
    ahead: VecDeque<u32>,
    /// The bytes on their way in or out.
    bytes: Vec<u8>,
    lost_write: LostWrite,
}

impl Drop for Stream {
    fn drop(&mut self) {
        if matches!(self.origin(), Some(Origin::File | Origin::Pipe))
            && let Err(error) = self.release()
        {
            self.lost_write.borrow_mut().get_or_insert((std::mem::take(&mut self.name), error));
        }
    }
}

impl Stream {
    pub fn new(handle: Option<Handle>, name: String, codec: Codec, lost_write: LostWrite) -> Self {
        Self { handle, name, codec, ahead: VecDeque::new(), bytes: Vec::new(), lost_write }
    }

    /// `None` once it is closed.
    pub fn origin(&self) -> Option<Origin> {
        self.handle.as_ref().map(Handle::origin)
    }

    /// Throws `ebadf` if it is closed.
    #[inline]
    pub fn handle(&self, vm: &mut Vm) -> Result<&Handle> {
        self.handle.as_ref().ok_or_else(|| vm.raise(Class::Ebadf, format_args!("{} has been closed", self.name)))
    }

    #[cold]
    pub fn fail(&self, vm: &mut Vm, action: &str, error: io::Error) -> Thrown {
        if error.kind() == io::ErrorKind::BrokenPipe && matches!(self.origin(), Some(Origin::Output | Origin::Errors)) {
            // With an exit requested, the exception goes to no handler and is not reported.
            vm.request_exit(BROKEN_PIPE_STATUS);
        }
        system_error(vm, format_args!("{action} {}", self.name), error)
    }

    #[inline]
    pub fn write(&mut self, vm: &mut Vm, text: Elements) -> Result<()> {
        let bytes = match text {
            Elements::Bytes(bytes) if self.codec.passes(bytes) => bytes,
            _ => {
                self.bytes.clear();
                self.codec.encode_or_throw(vm, text, &mut self.bytes)?;
                &self.bytes
            }
        };
        self.handle(vm)?.write(bytes).map_err(|error| self.fail(vm, "write to", error))
    }

    pub fn flush(&self, vm: &mut Vm) -> Result<()> {
        self.handle(vm)?.flush().map_err(|error| self.fail(vm, "write to", error))
    }

    fn release(&mut self) -> io::Result<()> {
        let Some(handle) = self.handle.take() else { return Ok(()) };
        let mut ending = Vec::new();
        self.codec.finish(&mut ending);
        handle.write(&ending).and(handle.close())
    }

    pub fn close(&mut self, vm: &mut Vm) -> Result<()> {
        self.handle(vm)?;
        self.ahead.clear();
        self.release().map_err(|error| self.fail(vm, "finish writing to", error))
    }

    pub fn position(&mut self, vm: &mut Vm) -> Result<i64> {
        let position = self.handle(vm)?.position().map_err(|error| self.fail(vm, "tell the position in", error))?;
        Ok(position - self.bytes_ahead())
    }

    fn bytes_ahead(&self) -> i64 {
        if self.ahead.is_empty() { 0 } else { self.bytes.len() as i64 }
    }

    pub fn seek(&mut self, vm: &mut Vm, offset: i64, whence: libc::c_int) -> Result<()> {
        let offset = if whence == libc::SEEK_CUR { offset.saturating_sub(self.bytes_ahead()) } else { offset };
        self.handle(vm)?.seek(offset, whence).map_err(|error| self.fail(vm, "seek in", error))?;
        self.ahead.clear();
        Ok(())
    }

    #[cold]
    fn bad_bytes(&self, vm: &mut Vm, stop: Stop, offset: usize) -> Thrown {
        let (name, encoding) = (&self.name, &self.codec.name);
        let message = match (stop, self.bytes.get(offset)) {
            (Stop::Invalid, Some(byte)) => {
                format!("{name} is not in the encoding {encoding}: it has the byte {byte:#04x}")
            }
            _ => format!("{name} ends in the middle of a character of the encoding {encoding}"),
        };
        vm.raise(Class::Syserror, message)
    }

    /// The next character, which stays the next.
    #[inline]
    pub fn peek(&mut self, vm: &mut Vm) -> Result<Option<u32>> {
        if self.ahead.is_empty() {
            self.bytes.clear();
            self.read_ahead(vm)?;
        }
        Ok(self.ahead.front().copied())
    }

    #[inline]
    pub fn read_character(&mut self, vm: &mut Vm) -> Result<Option<u32>> {
        self.peek(vm).map(|_| self.ahead.pop_front())
    }

    /// Reads no byte past the first whole character.
    #[inline]
    fn read_ahead(&mut self, vm: &mut Vm) -> Result<()> {
        while self.ahead.is_empty() {
            let Some(byte) = self.handle(vm)?.read_byte().map_err(|error| self.fail(vm, "read", error))? else {
                return if self.bytes.is_empty() { Ok(()) } else { Err(self.bad_bytes(vm, Stop::Incomplete, 0)) };
            };
            self.bytes.push(byte);
            if self.codec.passes(&self.bytes) {
                self.ahead.push_back(byte.into());
                break;
            }
            let mut decoded = TextBuffer::default();
            match self.codec.decode(&self.bytes, &mut decoded) {
                Ok(()) if decoded.is_empty() => self.bytes.clear(),
                Ok(()) => self.ahead.extend(decoded.elements().iter().map(|character| character.bits as u32)),
                Err((Stop::Incomplete, used)) => drop(self.bytes.drain(..used)),
                Err((stop, offset)) => return Err(self.bad_bytes(vm, stop, offset)),
            }
        }
        Ok(())
    }

    /// Gives the next line to `use_line`, if all of it is buffered and needs no decoding.
    #[inline]
    pub fn take_buffered_line<T>(&mut self, use_line: impl FnOnce(&[u8]) -> T) -> Option<T> {
        self.handle.as_mut().filter(|_| self.ahead.is_empty())?.take_buffered(|buffered| {
            let line = &buffered[..memchr::memchr(b'\n', buffered)?];
            self.codec.passes(line).then(|| (use_line(line), line.len() + 1))
        })
    }

    /// Adds a line to `out`, without its newline. Tells whether there was one.
    #[inline]
    pub fn read_line(&mut self, vm: &mut Vm, out: &mut TextBuffer) -> Result<bool> {
        while !self.ahead.is_empty() || !self.codec.is_plain() {
            match self.read_character(vm)? {
                None => return Ok(!out.is_empty()),
                Some(0x0a) => return Ok(true),
                Some(code) => out.push(code),
            }
            out.check_room(vm, 0)?;
        }
        self.bytes.clear();
        let ended = loop {
            let Some(handle) = &self.handle else { return self.handle(vm).map(|_| false) };
            let count = handle.read_toward_newline(&mut self.bytes).map_err(|error| self.fail(vm, "read", error))?;
            if count == 0 || self.bytes.pop_if(|last| *last == b'\n').is_some() {
                break count > 0;
            }
            out.check_room(vm, self.bytes.len())?;
            vm.check_signal()?;
        };
        if self.codec.passes(&self.bytes) {
            out.tail().extend_from_slice(&self.bytes);
        } else {
            self.codec
                .decode(&self.bytes, out)
                .map_err(|(stop, offset)| self.bad_bytes(vm, if ended { Stop::Invalid } else { stop }, offset))?;
        }
        Ok(ended || !out.is_empty())
    }

    /// Adds all that is left to `out`.
    pub fn read_rest(&mut self, vm: &mut Vm, out: &mut TextBuffer) -> Result<()> {
        self.ahead.drain(..).for_each(|code| out.push(code));
        self.bytes.clear();
        loop {
            let Some(handle) = &self.handle else { return self.handle(vm).map(drop) };
            let count = handle.read(&mut self.bytes, CHUNK).map_err(|error| self.fail(vm, "read", error))?;
            out.check_room(vm, count)?;
            vm.check_signal()?;
            match self.codec.decode(&self.bytes, out) {
                Ok(()) if count < CHUNK => return Ok(()),
                Ok(()) => self.bytes.clear(),
                Err((Stop::Incomplete, used)) if count == CHUNK => drop(self.bytes.drain(..used)),
                Err((stop, offset)) => return Err(self.bad_bytes(vm, stop, offset)),
            }
        }
    }
}
