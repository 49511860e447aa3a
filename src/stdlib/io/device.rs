//! The bytes of an open file, a pipe or a standard stream, with their buffers.
//!
//! Nothing here waits for a pipe: an operation that cannot go on fails with `WouldBlock`, and has lost nothing.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileExt, FileTypeExt, OpenOptionsExt};
use std::path::Path;

use rustix::event::{PollFd, PollFlags, Timespec};
use rustix::fs::{OFlags, SeekFrom};
use rustix::io::Errno;

use crate::runtime::Sink;
use crate::runtime::alarm::locked;
use crate::system::stdio::Standard;

/// Reads start small, which suits a seek to a short record, and double up to the second size.
const FIRST_READ: usize = 1 << 12;
const LARGEST_READ: usize = 1 << 16;
const FULL_OUTPUT: usize = 1 << 14;

pub enum Target {
    File(fs::File),
    Standard(Standard),
    /// Where a host has sent a standard stream.
    Sink(Sink),
}

/// How much a reader is about to take. Of the standard input, the rest is left to C code.
#[derive(Clone, Copy)]
pub enum Wanted {
    Bytes(usize),
    Line,
}

pub struct Device {
    pub target: Target,
    can_write: bool,
    /// What has been read, of which the first `taken` bytes are used up.
    input: Vec<u8>,
    taken: usize,
    /// While it is set, the used bytes from here on are kept.
    pub mark: Option<usize>,
    /// How many bytes came before those of `input`.
    passed: u64,
    next_read: usize,
    /// What is to be written, of which the first `sent` bytes have been.
    output: Vec<u8>,
    sent: usize,
    /// Whether a standard stream gets only whole lines, because other threads write to it too.
    pub holds_lines: bool,
}

/// Writes from `sent` on. An error other than `WouldBlock` or `Interrupted` is final.
fn write_out(descriptor: BorrowedFd, bytes: &[u8], sent: &mut usize) -> io::Result<()> {
    if *sent < bytes.len() {
        *sent += rustix::io::write(descriptor, &bytes[*sent..])?;
    }
    // The caller looks for a signal, and comes again.
    if *sent < bytes.len() { Err(ErrorKind::Interrupted.into()) } else { Ok(()) }
}

impl Device {
    pub fn new(target: Target, can_write: bool) -> Self {
        let (input, output) = Default::default();
        Self {
            target,
            can_write,
            input,
            taken: 0,
            mark: None,
            passed: 0,
            next_read: FIRST_READ,
            output,
            sent: 0,
            holds_lines: false,
        }
    }

    /// `mode` is as for C's `fopen`.
    pub fn open(path: &Path, mode: &[u8]) -> io::Result<Self> {
        let letters = mode.split(|&letter| letter == b',').next().unwrap_or_default();
        let (mut options, is_both) = (fs::File::options(), letters.contains(&b'+'));
        match letters.first() {
            Some(b'r') => options.read(true).write(is_both),
            Some(b'w') => options.read(is_both).write(true).create(true).truncate(true),
            Some(b'a') => options.read(is_both).append(true).create(true),
            _ => return Err(Errno::INVAL.into()),
        };
        let is_new = letters[0] != b'r' && letters.contains(&b'x');
        let file = options.custom_flags(if is_new { libc::O_EXCL } else { 0 }).open(path)?;
        let kind = file.metadata()?.file_type();
        if kind.is_fifo() || kind.is_char_device() {
            rustix::io::ioctl_fionbio(&file, true)?;
        } else if letters[0] == b'a' && !is_both {
            rustix::fs::seek(&file, SeekFrom::End(0))?;
        }
        let is_terminal = kind.is_char_device() && io::IsTerminal::is_terminal(&file);
        Ok(Self { holds_lines: is_terminal, ..Self::new(Target::File(file), is_both || letters[0] != b'r') })
    }

    pub fn standard(&self) -> Option<Standard> {
        if let Target::Standard(stream) = self.target { Some(stream) } else { None }
    }

    pub fn descriptor(&self) -> io::Result<BorrowedFd<'_>> {
        match &self.target {
            Target::File(file) => Ok(file.as_fd()),
            Target::Standard(stream) => Ok(stream.descriptor()),
            Target::Sink(_) => Err(Errno::BADF.into()),
        }
    }

    /// The bytes that have been read and not yet used.
    #[inline]
    pub fn buffered(&self) -> &[u8] {
        &self.input[self.taken..]
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.taken += count;
    }

    /// How many bytes have been used since the start, or the last seek.
    pub fn offset(&self) -> u64 {
        self.passed + self.taken as u64
    }

    pub fn set_mark(&mut self) {
        self.mark = Some(self.taken);
    }

    /// Makes the bytes from the mark unused again, unless there are more than `most`. Tells whether it has.
    pub fn rewind(&mut self, most: usize) -> bool {
        self.mark.take().filter(|mark| self.taken - mark <= most).map(|mark| self.taken = mark).is_some()
    }

    /// Frees the room of the bytes that are used up.
    #[inline]
    pub fn tidy(&mut self) {
        let used = self.mark.unwrap_or(self.taken);
        if used > 0 && used >= self.input.len() / 2 {
            self.input.drain(..used);
            (self.passed, self.taken, self.mark) = (self.passed + used as u64, self.taken - used, self.mark.map(|_| 0));
            if self.input.capacity() > 4 * LARGEST_READ.max(self.input.len()) {
                self.input.shrink_to_fit();
            }
        }
    }

    /// Adds to [`Self::buffered`], and tells whether there was anything to add. A file may have grown by the next call.
    #[inline]
    pub fn read_more(&mut self, wanted: Wanted) -> io::Result<bool> {
        self.tidy();
        let part = |ahead: &[u8]| match wanted {
            Wanted::Bytes(count) => count.min(ahead.len()),
            Wanted::Line => memchr::memchr(b'\n', ahead).map_or(ahead.len(), |newline| newline + 1),
        };
        match self.target {
            Target::Standard(stream @ Standard::Input) if stream.take_read_ahead(&mut self.input, part) => Ok(true),
            _ => self.read_from_system(),
        }
    }

    fn read_from_system(&mut self) -> io::Result<bool> {
        match self.target {
            Target::Standard(stream @ Standard::Input) => {
                // Other processes share the descriptor, so it cannot be made non-blocking.
                let mut asked = [PollFd::from_borrowed_fd(stream.descriptor(), PollFlags::IN)];
                if rustix::event::poll(&mut asked, Some(&Timespec::default()))? == 0 {
                    return Err(ErrorKind::WouldBlock.into());
                }
                Ok(stream.read_ahead()?.map(|byte| self.input.push(byte)).is_some())
            }
            Target::File(ref file) => {
                self.input.try_reserve(self.next_read).map_err(|_| Errno::NOMEM)?;
                self.next_read = LARGEST_READ.min(2 * self.next_read);
                Ok(rustix::io::read(file, rustix::buffer::spare_capacity(&mut self.input))? > 0)
            }
            _ => Err(Errno::BADF.into()),
        }
    }

    /// Moves the descriptor back to the first unused byte, if it can be moved.
    pub fn unread(&mut self) {
        self.standard().filter(|&stream| stream == Standard::Input).inspect(|stream| stream.unread());
        let back = SeekFrom::Current(-(self.buffered().len() as i64));
        if !self.buffered().is_empty() && self.descriptor().is_ok_and(|it| rustix::fs::seek(it, back).is_ok()) {
            self.input.truncate(self.taken);
        }
    }

    /// Adds to the output, and tells whether it is time to [`Self::send`] that.
    #[inline]
    pub fn add(&mut self, bytes: &[u8]) -> io::Result<bool> {
        match self.target {
            Target::Standard(stream @ Standard::Output) if !self.holds_lines && stream.add_quickly(bytes) => {
                return Ok(false);
            }
            _ if !self.can_write => return Err(Errno::BADF.into()),
            Target::File(_) if !self.buffered().is_empty() => self.unread(),
            _ => {}
        }
        self.output.extend_from_slice(bytes);
        match self.target {
            Target::File(_) => Ok(self.output.len() >= FULL_OUTPUT || self.holds_lines && bytes.contains(&b'\n')),
            _ if !self.holds_lines || self.output.len() >= 64 * FULL_OUTPUT => self.pass_on(0),
            _ => memchr::memrchr(b'\n', bytes).map_or(Ok(false), |newline| self.pass_on(bytes.len() - newline - 1)),
        }
    }

    /// Gives all the output but for `held` bytes to the stream that other threads share.
    pub fn pass_on(&mut self, held: usize) -> io::Result<bool> {
        let passed = &self.output[..self.output.len() - held];
        let is_due = match &self.target {
            Target::Standard(stream) => Ok(stream.lock().add(passed)),
            Target::Sink(sink) => locked(&sink.0).write_all(passed).map(|()| false),
            Target::File(_) => return Ok(true),
        };
        self.output.drain(..self.output.len() - held);
        self.output.shrink_to(4 * FULL_OUTPUT);
        is_due
    }

    #[inline]
    pub fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    /// Writes what is buffered, but for a line that is held back. What could not be written stays.
    pub fn send(&mut self) -> io::Result<()> {
        match &self.target {
            Target::File(file) => {
                write_out(file.as_fd(), &self.output, &mut self.sent)?;
                self.discard_output();
                Ok(())
            }
            Target::Standard(Standard::Input) => Ok(()),
            Target::Standard(stream) => {
                let (mut shared, mut sent) = (stream.lock(), 0);
                shared.empty_buffer();
                let result = write_out(stream.descriptor(), &shared.backlog, &mut sent);
                shared.backlog.drain(..sent);
                if result.is_ok() {
                    shared.backlog.shrink_to(4 * FULL_OUTPUT);
                }
                result
            }
            Target::Sink(sink) => locked(&sink.0).flush(),
        }
    }

    /// Forgets the output, when its loss has been reported.
    pub fn discard_output(&mut self) {
        self.output.clear();
        self.output.shrink_to(4 * FULL_OUTPUT);
        self.sent = 0;
        self.standard().inspect(|stream| stream.lock().backlog.clear());
    }

    /// There is no output to send.
    pub fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.unread();
        self.passed = rustix::fs::seek(self.descriptor()?, to)?;
        self.input.clear();
        (self.taken, self.next_read) = (0, FIRST_READ);
        Ok(self.passed)
    }

    /// There is no output to send.
    pub fn position(&mut self) -> io::Result<u64> {
        if self.standard().is_some() {
            self.unread();
        }
        Ok(rustix::fs::tell(self.descriptor()?)?.saturating_sub(self.buffered().len() as u64))
    }

    /// The first bytes of the file, unless the next read or write is at its start, or it is a stream.
    pub fn head(&mut self, is_writing: bool) -> Option<Vec<u8>> {
        let position = self.position().ok()?;
        let descriptor = self.descriptor().ok()?;
        let appends = is_writing && rustix::fs::fcntl_getfl(descriptor).ok()?.contains(OFlags::APPEND);
        if (if appends { rustix::fs::fstat(descriptor).ok()?.st_size as u64 } else { position }) == 0 {
            return None;
        }
        // The descriptor itself may be open only for writing.
        let again = fs::File::open(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&descriptor)));
        let mut head = [0; 4];
        let length = again.and_then(|file| file.read_at(&mut head, 0)).unwrap_or(0);
        Some(head[..length].into())
    }
}
