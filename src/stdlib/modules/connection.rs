//! An open socket. Nothing here waits: what cannot be done yet fails with `WouldBlock`.

use std::io;
use std::rc::Rc;

use rustix::io::Errno;
use rustix::net::RecvFlags;
use socket2::Socket;

/// One read gives at most this many bytes, however many were asked for.
pub const LARGEST_READ: usize = 1 << 20;
const LINE_READ: usize = 4096;

pub struct Connection {
    pub socket: Socket,
    /// What a read of lines has taken beyond its line starts at `taken`. There is no newline before `searched`.
    input: Vec<u8>,
    taken: usize,
    searched: usize,
    _counted: Rc<()>,
}

impl Connection {
    pub fn new(socket: Socket, counted: Rc<()>) -> Self {
        Self { socket, input: Vec::new(), taken: 0, searched: 0, _counted: counted }
    }

    pub fn has_input(&self) -> bool {
        self.taken < self.input.len()
    }

    /// Up to `length` of the bytes that have been read ahead.
    pub fn take(&mut self, length: usize) -> &[u8] {
        let start = self.taken;
        self.taken += length.min(self.input.len() - start);
        self.searched = self.searched.max(self.taken);
        &self.input[start..self.taken]
    }

    /// The next line without its `\n` or `\r\n`, or nothing at the end.
    pub fn line(&mut self, longest: usize) -> io::Result<Option<&[u8]>> {
        let end = loop {
            if let Some(offset) = memchr::memchr(b'\n', &self.input[self.searched..]) {
                break self.searched + offset + 1;
            }
            self.input.drain(..self.taken);
            (self.taken, self.searched) = (0, self.input.len());
            if self.input.len() > longest.saturating_add(1) {
                return Err(Errno::MSGSIZE.into());
            }
            self.input.try_reserve(LINE_READ).map_err(|_| Errno::NOMEM)?;
            match rustix::net::recv(&self.socket, rustix::buffer::spare_capacity(&mut self.input), RecvFlags::empty()) {
                Ok((0, _)) if self.input.is_empty() => return Ok(None),
                Ok((0, _)) => break self.input.len(),
                Ok(_) => {}
                Err(error) => {
                    // An idle connection holds no buffer.
                    self.input.shrink_to(2 * self.input.len());
                    return Err(error.into());
                }
            }
        };
        let line = self.take(end - self.taken);
        let line = line.strip_suffix(b"\n").map_or(line, |line| line.strip_suffix(b"\r").unwrap_or(line));
        if line.len() > longest { Err(Errno::MSGSIZE.into()) } else { Ok(Some(line)) }
    }
}
