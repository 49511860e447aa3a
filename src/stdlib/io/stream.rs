//! An open file, read and written in characters.
//!
//! An operation that has to wait for a pipe gives the error of [`Mutator::wait`], and has then used up nothing that its next
//! attempt needs.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::os::fd::BorrowedFd;
use std::rc::Rc;

use rustix::fs::SeekFrom;

use super::codec::Codec;
use super::command::Command;
use super::device::{Device, Target, Wanted};
use crate::encoding::Stop;
use crate::prelude::Class;
use crate::runtime::{Elements, Mutator, Result, Text, TextBuffer, Thrown, Wait};
use crate::stdlib::errors::system_error;
use crate::system::stdio::Standard;

/// The exit status that a shell shows for a command ended by a broken pipe.
const BROKEN_PIPE_STATUS: i32 = 128 + libc::SIGPIPE;
/// A value that `scan` has read more of than this is not started again: the whole thread waits for the rest.
const MOST_REREAD: usize = 1 << 20;
/// The memory limit is looked to once so many bytes are buffered.
const MANY_BYTES: usize = 1 << 17;

/// What files that were collected have left undone.
#[derive(Default)]
pub struct Leftovers {
    /// The name and the error of the first that could not be written out.
    pub lost_write: Option<(String, io::Error)>,
    /// Pipes that were too full to take the rest of their output.
    pub pipes: Vec<Device>,
    /// Commands that were running, and whether each is being given input.
    pub commands: Vec<(Command, bool)>,
}

pub struct Stream {
    /// `None` once it is closed.
    device: Option<Device>,
    pub command: Option<Command>,
    /// As messages show it.
    pub name: String,
    codec: Codec,
    /// Whether the codec has yet to learn where in the file it starts.
    is_moved: bool,
    has_written: bool,
    /// Characters that a codec which is not plain has decoded, each with the count of its bytes.
    ahead: VecDeque<(u32, u32)>,
    /// How much of the buffered input, or of `ahead`, is known to hold no newline.
    searched: usize,
    /// Whether `scan` is in the middle of a value, and whether it has met the end, which a terminal gives only once.
    is_scanning: bool,
    has_ended: bool,
    encoded: Vec<u8>,
    leftovers: Rc<RefCell<Leftovers>>,
}

impl Drop for Stream {
    fn drop(&mut self) {
        let result = self.send_without_waiting();
        let leftovers = &mut *self.leftovers.borrow_mut();
        leftovers.commands.extend(self.command.take().map(|command| (command, self.has_written)));
        match result {
            Err(error) if error.kind() == ErrorKind::WouldBlock => leftovers.pipes.extend(self.device.take()),
            Err(error) => _ = leftovers.lost_write.get_or_insert((std::mem::take(&mut self.name), error)),
            Ok(()) => {}
        }
    }
}

/// Writes as much as can be written at once.
pub fn send_now(device: &mut Device) -> io::Result<()> {
    loop {
        match device.send() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

impl Stream {
    pub fn new(device: Device, name: String, codec: Codec, leftovers: Rc<RefCell<Leftovers>>) -> Self {
        Self {
            device: Some(device),
            command: None,
            name,
            codec,
            is_moved: true,
            has_written: false,
            ahead: VecDeque::new(),
            searched: 0,
            is_scanning: false,
            has_ended: false,
            encoded: Vec::new(),
            leftovers,
        }
    }

    pub fn is_open(&self) -> bool {
        self.device.is_some()
    }

    pub fn encoding(&self) -> &str {
        &self.codec.name
    }

    /// Throws `ebadf` if it is closed.
    #[inline]
    fn device(&mut self, vm: &mut Mutator) -> Result<&mut Device> {
        self.device.as_mut().ok_or_else(|| vm.raise(Class::Ebadf, format_args!("{} has been closed", self.name)))
    }

    /// None for a standard stream that a host has captured.
    pub fn descriptor(&mut self, vm: &mut Mutator) -> Result<Option<BorrowedFd<'_>>> {
        Ok(self.device(vm)?.descriptor().ok())
    }

    /// Brings the descriptor to where the program stands in the file.
    pub fn settle(&mut self, vm: &mut Mutator) -> Result<()> {
        self.flush(vm)?;
        self.device(vm)?.unread();
        self.searched = 0;
        Ok(())
    }

    pub fn hold_lines(&mut self) {
        self.device.iter_mut().for_each(|device| device.holds_lines = true);
    }

    /// Lets go of half a line that it has held back. A failure is reported by a later write or flush.
    pub fn pass_on(&mut self) {
        self.device.iter_mut().filter(|device| device.has_output()).for_each(|device| _ = device.pass_on(0));
    }

    fn standard(&self) -> Option<Standard> {
        self.device.as_ref()?.standard()
    }

    #[cold]
    pub fn fail(&self, vm: &mut Mutator, action: &str, error: io::Error) -> Thrown {
        if error.kind() == ErrorKind::BrokenPipe && self.standard().is_some() {
            // With an exit requested, the exception goes to no handler and is not reported.
            vm.request_exit(BROKEN_PIPE_STATUS);
        }
        system_error(vm, format_args!("{action} {}", self.name), error)
    }

    /// A byte-order mark belongs at the start of a file, and says how to read and write the rest.
    #[cold]
    fn place_codec(&mut self, vm: &mut Mutator, is_writing: bool) -> Result<()> {
        let head = self.device(vm)?.head(is_writing);
        // After text in another encoding, this one starts afresh.
        self.codec.restart(head.as_deref().filter(|head| !self.has_written || self.codec.is_mark(head)));
        self.is_moved = false;
        Ok(())
    }

    pub fn set_codec(&mut self, vm: &mut Mutator, codec: Codec) -> Result<()> {
        if self.is_open() && !self.codec.is_plain() | !codec.is_plain() {
            self.flush(vm)?;
        }
        (self.codec, self.is_moved, self.searched) = (codec, true, 0);
        Ok(())
    }

    #[inline]
    pub fn write<'gc>(&mut self, vm: &mut Mutator<'gc>, text: Elements<'_, 'gc>) -> Result<()> {
        match text {
            Elements::Bytes(bytes) if self.codec.passes(bytes) => self.write_bytes(vm, bytes),
            _ => self.write_encoded(vm, text),
        }
    }

    fn write_encoded<'gc>(&mut self, vm: &mut Mutator<'gc>, text: Elements<'_, 'gc>) -> Result<()> {
        if self.is_moved && !self.codec.is_plain() {
            self.place_codec(vm, true)?;
        }
        let mut bytes = std::mem::take(&mut self.encoded);
        let result = self.codec.encode_or_throw(vm, text, &mut bytes).and_then(|()| self.write_bytes(vm, &bytes));
        bytes.clear();
        bytes.shrink_to(MANY_BYTES);
        self.encoded = bytes;
        result
    }

    /// If this waits, the bytes are in the buffer, and the next attempt is only to call [`Self::send`].
    #[inline]
    pub fn write_bytes(&mut self, vm: &mut Mutator, bytes: &[u8]) -> Result<()> {
        self.has_written = true;
        match self.device(vm)?.add(bytes) {
            Ok(false) => Ok(()),
            Ok(true) => self.send(vm),
            Err(error) => Err(self.fail(vm, "write to", error)),
        }
    }

    /// A signal loses no output. The standard streams do not wait by fiber, so that they never change an interleaving.
    pub fn send(&mut self, vm: &mut Mutator) -> Result<()> {
        self.send_or_wait(vm, self.standard().is_some())
    }

    fn send_or_wait(&mut self, vm: &mut Mutator, waits_here: bool) -> Result<()> {
        // A command's output comes after what was printed before the command had its input.
        if self.command.is_some() || self.standard() == Some(Standard::Errors) {
            super::send_standard_output(vm);
        }
        loop {
            let device = self.device(vm)?;
            match (device.send(), device.descriptor()) {
                (Ok(()), _) => return Ok(()),
                (Err(error), _) if error.kind() == ErrorKind::Interrupted => vm.check_signal()?,
                (Err(error), Ok(descriptor)) if error.kind() == ErrorKind::WouldBlock => {
                    let wait = Wait::default().writable(descriptor);
                    if waits_here { vm.wait_here(&wait)? } else { return Err(vm.wait(wait)) }
                }
                (Err(error), _) => {
                    device.discard_output();
                    return Err(self.fail(vm, "write to", error));
                }
            }
        }
    }

    /// Takes in what the encoder and the device hold back.
    fn end_text(&mut self) -> io::Result<()> {
        let (Some(device), mut ending) = (&mut self.device, Vec::new()) else { return Ok(()) };
        self.codec.finish(&mut ending);
        if !ending.is_empty() {
            device.add(&ending)?;
        }
        if device.has_output() { device.pass_on(0).map(drop) } else { Ok(()) }
    }

    pub fn flush(&mut self, vm: &mut Mutator) -> Result<()> {
        self.end_text().map_err(|error| self.fail(vm, "write to", error))?;
        self.send(vm)
    }

    /// The same, for a program that is ending.
    pub fn flush_here(&mut self, vm: &mut Mutator) -> Result<()> {
        self.end_text().map_err(|error| self.fail(vm, "write to", error))?;
        self.send_or_wait(vm, true)
    }

    /// What could not be written stays, for a later write or flush to report.
    pub fn send_without_waiting(&mut self) -> io::Result<()> {
        self.end_text()?;
        self.device.as_mut().map_or(Ok(()), send_now)
    }

    /// Waits for the command of a pipe.
    pub fn close(&mut self, vm: &mut Mutator) -> Result<()> {
        if self.is_open() || self.command.is_none() {
            let flushed = self.flush(vm);
            let is_kept =
                flushed.is_err() && (vm.is_about_to_wait() || self.device.as_ref().is_none_or(Device::has_output));
            let Some(device) = self.device.take_if(|_| !is_kept) else { return flushed };
            device.descriptor().into_iter().for_each(|descriptor| vm.forget_descriptor(descriptor));
            self.ahead.clear();
            if let Target::Standard(stream) = device.target {
                stream.close().map_err(|error| self.fail(vm, "close", error))?;
            }
            if flushed.is_err() {
                self.leftovers.borrow_mut().commands.extend(self.command.take().map(|command| (command, true)));
                return flushed;
            }
        }
        if let Some(Ok(Err(wait))) = self.command.as_mut().map(Command::status) {
            return Err(vm.wait(wait));
        }
        self.command = None;
        Ok(())
    }

    fn bytes_ahead(&self) -> i64 {
        self.ahead.iter().map(|character| i64::from(character.1)).sum()
    }

    pub fn position(&mut self, vm: &mut Mutator) -> Result<i64> {
        self.flush(vm)?;
        self.searched = 0;
        let position = self.device(vm)?.position().map_err(|error| self.fail(vm, "tell the position in", error))?;
        Ok(position as i64 - self.bytes_ahead())
    }

    pub fn seek(&mut self, vm: &mut Mutator, mut to: SeekFrom) -> Result<()> {
        self.flush(vm)?;
        if let SeekFrom::Current(offset) = &mut to {
            *offset = offset.saturating_sub(self.bytes_ahead());
        }
        self.device(vm)?.seek(to).map_err(|error| self.fail(vm, "seek in", error))?;
        self.ahead.clear();
        (self.is_moved, self.has_written, self.searched) = (true, false, 0);
        Ok(())
    }

    /// The bytes that have been read and not yet used.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        self.device.as_ref().map_or(&[], Device::buffered)
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.searched = 0;
        self.device.iter_mut().for_each(|device| device.consume(count));
    }

    /// Adds to the buffered bytes, and tells whether there were any more.
    #[inline]
    pub fn read_more(&mut self, vm: &mut Mutator, wanted: Wanted) -> Result<bool> {
        let device = self.device(vm)?;
        if device.has_output() || device.buffered().len() > MANY_BYTES {
            self.send(vm)?;
            TextBuffer::default().check_room(vm, self.buffered().len())?;
            vm.check_signal()?;
        }
        match self.device(vm)?.read_more(wanted) {
            Ok(has_more) => Ok(has_more),
            Err(error) => self.read_again(vm, wanted, error),
        }
    }

    #[cold]
    fn read_again(&mut self, vm: &mut Mutator, wanted: Wanted, mut error: io::Error) -> Result<bool> {
        loop {
            let is_scanning = self.is_scanning;
            let device = self.device(vm)?;
            match (error.kind(), device.descriptor().map(|descriptor| Wait::default().readable(descriptor))) {
                (ErrorKind::Interrupted, _) => vm.check_signal()?,
                (ErrorKind::WouldBlock, Ok(wait)) => {
                    // What has been printed may be the question that this input answers.
                    super::send_standard_output(vm);
                    if !is_scanning || device.rewind(MOST_REREAD) {
                        return Err(vm.wait(wait));
                    } else {
                        vm.wait_here(&wait)?
                    }
                }
                _ => return Err(self.fail(vm, "read", error)),
            }
            error = match self.device(vm)?.read_more(wanted) {
                Ok(has_more) => return Ok(has_more),
                Err(error) => error,
            };
        }
    }

    /// Throws for the bytes at `place` among the buffered ones, and uses up the first `count` of those.
    #[cold]
    fn bad_bytes(&mut self, vm: &mut Mutator, (stop, place): (Stop, usize), count: usize) -> Thrown {
        let (name, encoding) = (&self.name, &self.codec.name);
        let offset = self.device.as_ref().map_or(0, Device::offset) + place as u64;
        let message = match (stop, self.buffered().get(place)) {
            (Stop::Invalid, Some(byte)) => {
                format!("{name} is not in the encoding {encoding}: it has the byte {byte:#04x} at offset {offset}")
            }
            _ => format!("{name} ends in the middle of a character of the encoding {encoding}, at offset {offset}"),
        };
        self.consume(count);
        vm.raise(Class::Syserror, message)
    }

    /// Runs `scan`, which starts again from here if it has to wait.
    #[inline]
    pub fn scanning<T>(&mut self, scan: impl FnOnce(&mut Self) -> T) -> T {
        self.is_scanning = true;
        self.device.iter_mut().filter(|_| self.codec.is_plain() && self.ahead.is_empty()).for_each(Device::set_mark);
        let result = scan(self);
        (self.is_scanning, self.has_ended) = (false, false);
        self.device.iter_mut().for_each(|device| device.mark = None);
        result
    }

    /// The next character, and how many of the buffered bytes it takes if it is not in `ahead`.
    #[inline]
    fn next(&mut self, vm: &mut Mutator) -> Result<Option<(u32, usize)>> {
        match (self.ahead.front(), self.buffered().first()) {
            (Some(&(code, _)), _) => Ok(Some((code, 0))),
            (None, Some(&byte)) if self.codec.passes(&[byte]) => Ok(Some((byte.into(), 1))),
            _ if self.has_ended => Ok(None),
            _ => {
                let next = self.decode_next(vm)?;
                self.has_ended = self.is_scanning && next.is_none();
                Ok(next.map(|(code, count)| (code, if self.codec.is_plain() { count } else { 0 })))
            }
        }
    }

    /// Reads no byte past the first whole character. Unless the codec is plain, that is added to `ahead`.
    fn decode_next(&mut self, vm: &mut Mutator) -> Result<Option<(u32, usize)>> {
        if self.is_moved && !self.codec.is_plain() {
            self.place_codec(vm, false)?;
        }
        let (mut decoded, mut count, mut used) = (TextBuffer::default(), 0, 0);
        while decoded.is_empty() {
            count += 1;
            if count > self.buffered().len() && !self.read_more(vm, Wanted::Bytes(1))? {
                if count > 1 {
                    return Err(self.bad_bytes(vm, (Stop::Incomplete, 0), count - 1));
                }
                self.codec.finish_decoding(&mut decoded);
                break;
            }
            let bytes = self.device.as_ref().map_or(&[][..], |device| &device.buffered()[..count]);
            let whole = match self.codec.decode(bytes, &mut decoded) {
                Ok(()) => count,
                Err((Stop::Incomplete, whole)) => whole,
                Err(fault) => return Err(self.bad_bytes(vm, fault, count)),
            };
            if !self.codec.is_plain() {
                self.device.iter_mut().for_each(|device| device.consume(whole));
                (count, used) = (count - whole, used + whole as u32);
            }
        }
        let mut codes = decoded.elements().iter().map(|character| character.bits() as u32);
        if !self.codec.is_plain() {
            self.ahead.extend(codes.clone().map(|code| (code, std::mem::take(&mut used))));
        }
        Ok(codes.next().map(|code| (code, count)))
    }

    /// The next character, which stays the next.
    #[inline]
    pub fn peek(&mut self, vm: &mut Mutator) -> Result<Option<u32>> {
        Ok(self.next(vm)?.map(|next| next.0))
    }

    #[inline]
    pub fn read_character(&mut self, vm: &mut Mutator) -> Result<Option<u32>> {
        let next = self.next(vm)?;
        self.ahead.pop_front();
        self.consume(next.map_or(0, |next| next.1));
        Ok(next.map(|next| next.0))
    }

    /// The length of the next line among the buffered bytes, with its newline if it has one.
    #[inline]
    pub fn buffer_line(&mut self, vm: &mut Mutator) -> Result<usize> {
        loop {
            if let Some(newline) = memchr::memchr(b'\n', &self.buffered()[self.searched..]) {
                return Ok(self.searched + newline + 1);
            }
            self.searched = self.buffered().len();
            if !self.read_more(vm, Wanted::Line)? {
                return Ok(self.searched);
            }
        }
    }

    /// The next line, without its newline.
    #[inline]
    pub fn read_line<'gc>(&mut self, vm: &mut Mutator<'gc>) -> Result<Option<Text<'gc>>> {
        if !self.ahead.is_empty() || !self.codec.is_plain() {
            return self.read_decoded_line(vm);
        }
        let length = self.buffer_line(vm)?;
        let ending = usize::from(self.buffered()[..length].ends_with(b"\n"));
        (length > 0).then(|| self.take_text(vm, length, ending)).transpose()
    }

    /// The text of the first `count` buffered bytes, less an `ending`. The codec is plain.
    #[inline]
    fn take_text<'gc>(&mut self, vm: &mut Mutator<'gc>, count: usize, ending: usize) -> Result<Text<'gc>> {
        let bytes = self.device.as_ref().map_or(&[][..], |device| &device.buffered()[..count - ending]);
        let text = if self.codec.passes(bytes) {
            vm.new_latin1(bytes)
        } else {
            let mut text = TextBuffer::default();
            if let Err((stop, place)) = self.codec.decode(bytes, &mut text) {
                return Err(self.bad_bytes(vm, (if ending > 0 { Stop::Invalid } else { stop }, place), count));
            }
            text.to_text(vm)
        };
        self.consume(count);
        text
    }

    fn read_decoded_line<'gc>(&mut self, vm: &mut Mutator<'gc>) -> Result<Option<Text<'gc>>> {
        let length = loop {
            if let Some(newline) = self.ahead.range(self.searched..).position(|character| character.0 == 0x0a) {
                break self.searched + newline + 1;
            }
            self.searched = self.ahead.len();
            TextBuffer::default().check_room(vm, 2 * self.ahead.len())?;
            match self.decode_next(vm)? {
                None => break self.ahead.len(),
                // The codec was changed after a character had been looked at.
                Some((code, count)) if self.codec.is_plain() => {
                    self.device.iter_mut().for_each(|device| device.consume(count));
                    self.ahead.push_back((code, count as u32));
                }
                Some(_) => {}
            }
        };
        self.searched = 0;
        let mut line = TextBuffer::default();
        self.ahead.drain(..length).filter(|character| character.0 != 0x0a).for_each(|character| line.push(character.0));
        (length > 0).then(|| line.to_text(vm)).transpose()
    }

    /// All that is left.
    pub fn read_rest<'gc>(&mut self, vm: &mut Mutator<'gc>) -> Result<Text<'gc>> {
        if self.is_moved && !self.codec.is_plain() {
            self.place_codec(vm, false)?;
        }
        while self.read_more(vm, Wanted::Bytes(usize::MAX))? {}
        let count = self.buffered().len();
        let text = if self.ahead.is_empty() && self.codec.is_plain() {
            self.take_text(vm, count, 0)
        } else {
            let mut text = TextBuffer::default();
            self.ahead.drain(..).for_each(|character| text.push(character.0));
            let decoded = self.codec.decode(self.device.as_ref().map_or(&[], Device::buffered), &mut text);
            decoded.map_err(|fault| self.bad_bytes(vm, fault, count))?;
            self.consume(count);
            self.codec.finish_decoding(&mut text);
            text.to_text(vm)
        };
        self.device.iter_mut().for_each(Device::tidy);
        text
    }
}
