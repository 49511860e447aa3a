//! The standard streams, whose buffers in the C library Dino shares with inline C and with other threads.
//!
//! The C library drops what it has buffered when a write is interrupted or would block. So its buffer only holds the
//! output, which keeps that in order with C's own, and the writing is done here.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::signals;

/// How glibc's `FILE` starts. Its `getc_unlocked` and `putc_unlocked` compile these fields into programs, so they
/// never move.
#[repr(C)]
struct File {
    flags: c_int,
    read_next: *mut u8,
    read_end: *mut u8,
    read_start: *mut u8,
    write_start: *mut u8,
    write_next: *mut u8,
    write_end: *mut u8,
}

unsafe extern "C" {
    static stdin: *mut File;
    static stdout: *mut File;
    static stderr: *mut File;
    fn flockfile(file: *mut File);
    fn funlockfile(file: *mut File);
}

/// By descriptor: output that has left the C library's buffer and is not yet written.
static BACKLOGS: [Mutex<Vec<u8>>; 3] = [const { Mutex::new(Vec::new()) }; 3];
static HAS_BACKLOG: AtomicBool = AtomicBool::new(false);
static HAS_WORKERS: AtomicBool = AtomicBool::new(false);

/// Called before a second thread of the `dino` command may use the streams. In any other process, one always may.
pub fn expect_threads() {
    HAS_WORKERS.store(true, Relaxed);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standard {
    Input,
    Output,
    Errors,
}

/// A stream that no other thread uses meanwhile.
pub struct Locked {
    stream: Standard,
    pub backlog: MutexGuard<'static, Vec<u8>>,
}

impl Drop for Locked {
    fn drop(&mut self) {
        if self.stream == Standard::Output {
            HAS_BACKLOG.store(!self.backlog.is_empty(), Relaxed);
        }
        // SAFETY: `lock` took it.
        unsafe { funlockfile(self.stream.file()) }
    }
}

impl Standard {
    #[inline]
    fn file(self) -> *mut File {
        // SAFETY: the C library sets these before `main`, and nothing here closes them.
        unsafe { [stdin, stdout, stderr][self as usize] }
    }

    pub fn descriptor(self) -> BorrowedFd<'static> {
        [rustix::stdio::stdin(), rustix::stdio::stdout(), rustix::stdio::stderr()][self as usize]
    }

    pub fn lock(self) -> Locked {
        let backlog = BACKLOGS[self as usize].lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the stream is open.
        unsafe { flockfile(self.file()) };
        Locked { stream: self, backlog }
    }

    /// Whether only this thread uses the streams, so that they need no lock.
    #[inline]
    fn is_private() -> bool {
        signals::are_ours() && !HAS_WORKERS.load(Relaxed)
    }

    /// Tells whether `bytes` have gone into the buffer.
    #[inline]
    pub fn add_quickly(self, bytes: &[u8]) -> bool {
        // SAFETY: no other thread uses it.
        Self::is_private() && !HAS_BACKLOG.load(Relaxed) && unsafe { self.add(bytes) }
    }

    /// # Safety
    /// No other thread uses the stream.
    #[inline]
    unsafe fn add(self, bytes: &[u8]) -> bool {
        let file = unsafe { &mut *self.file() };
        // A stream that is not fully buffered never has room.
        let fits = bytes.len() < (file.write_end as usize).saturating_sub(file.write_next as usize);
        if fits {
            unsafe { file.write_next.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            file.write_next = file.write_next.wrapping_add(bytes.len());
        }
        fits
    }

    /// Moves to `out` as many of the bytes that have been read ahead as `wanted` says. Tells whether there were any.
    #[inline]
    pub fn take_read_ahead(self, out: &mut Vec<u8>, wanted: impl FnOnce(&[u8]) -> usize) -> bool {
        let _lock = (!Self::is_private()).then(|| self.lock());
        // SAFETY: no other thread uses it; this does what so many calls of `getc_unlocked` would.
        unsafe {
            let file = &mut *self.file();
            let length = (file.read_end as usize).saturating_sub(file.read_next as usize);
            if length > 0 {
                let ahead = std::slice::from_raw_parts(file.read_next, length);
                let taken = &ahead[..wanted(ahead)];
                out.extend_from_slice(taken);
                file.read_next = file.read_next.add(taken.len());
            }
            length > 0
        }
    }

    /// Has the C library read once, which may block. Gives the first byte, or nothing at the end of the input.
    pub fn read_ahead(self) -> io::Result<Option<u8>> {
        let file = self.file().cast();
        // SAFETY: the stream is open, and these take its lock.
        unsafe {
            libc::clearerr(file);
            match u8::try_from(libc::fgetc(file)) {
                Ok(byte) => Ok(Some(byte)),
                Err(_) if libc::ferror(file) == 0 => Ok(None),
                Err(_) => Err(io::Error::last_os_error()),
            }
        }
    }

    /// Moves the input's descriptor back to the first byte that has not been taken, if it can be moved.
    pub fn unread(self) {
        // SAFETY: the stream is open.
        unsafe { libc::fflush(self.file().cast()) };
    }

    /// C code may still use the stream, and the next file opened must not take its descriptor.
    pub fn close(self) -> io::Result<()> {
        let null = std::fs::File::options().read(true).write(true).open("/dev/null")?;
        Ok([rustix::stdio::dup2_stdin, rustix::stdio::dup2_stdout, rustix::stdio::dup2_stderr][self as usize](&null)?)
    }
}

impl Locked {
    /// Puts `bytes` after all the output so far. Tells whether it is time to write the backlog.
    pub fn add(&mut self, mut bytes: &[u8]) -> bool {
        let file = self.stream.file();
        // SAFETY: the stream is open and locked.
        unsafe {
            // The first byte makes the C library set up its buffer. A newline would make it write to a terminal.
            if let (Standard::Output, true, [first, rest @ ..]) = (self.stream, (*file).write_start.is_null(), bytes)
                && *first != b'\n'
                && self.backlog.is_empty()
                && libc::fputc((*first).into(), file.cast()) >= 0
            {
                bytes = rest;
            }
            if self.backlog.is_empty() && self.stream.add(bytes) {
                return false;
            }
        }
        self.empty_buffer();
        self.backlog.extend_from_slice(bytes);
        true
    }

    /// Moves what the C library has buffered to the backlog.
    pub fn empty_buffer(&mut self) {
        // SAFETY: the stream is open and locked, and these bytes are its unwritten output.
        unsafe {
            let file = &mut *self.stream.file();
            if file.write_next > file.write_start {
                let length = file.write_next as usize - file.write_start as usize;
                self.backlog.extend_from_slice(std::slice::from_raw_parts(file.write_start, length));
                file.write_next = file.write_start;
            }
        }
    }
}
