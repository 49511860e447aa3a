//! The C library's `FILE`, which extensions share with Dino code, behind a safe interface.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::io::{Error, Result};
use std::os::fd::BorrowedFd;
use std::ptr::NonNull;

use libc::FILE;

use crate::stdlib::errors::checked;

// Only the thread that runs Dino code uses these streams, so they need no lock.
unsafe extern "C" {
    static stdin: *mut FILE;
    static stdout: *mut FILE;
    static stderr: *mut FILE;
    fn fwrite_unlocked(data: *const c_void, size: usize, count: usize, file: *mut FILE) -> usize;
    fn fread_unlocked(data: *mut c_void, size: usize, count: usize, file: *mut FILE) -> usize;
    fn fgets_unlocked(data: *mut c_char, size: c_int, file: *mut FILE) -> *mut c_char;
    fn getc_unlocked(file: *mut FILE) -> c_int;
    fn ferror_unlocked(file: *mut FILE) -> c_int;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Input,
    Output,
    Errors,
    File,
    Pipe,
}

/// Invariant: `file` is open, and came from `origin`. Dropping a handle leaves it open.
pub struct Handle {
    file: NonNull<FILE>,
    origin: Origin,
}

impl Handle {
    fn new(file: *mut FILE, origin: Origin) -> Result<Self> {
        NonNull::new(file).map(|file| Self { file, origin }).ok_or_else(Error::last_os_error)
    }

    /// Standard input, output and error.
    pub fn standard() -> [Option<Self>; 3] {
        // SAFETY: the C library sets these before `main`, and `close` never frees them.
        unsafe { [(stdin, Origin::Input), (stdout, Origin::Output), (stderr, Origin::Errors)] }
            .map(|(file, origin)| Self::new(file, origin).ok())
    }

    pub fn open(path: &CStr, mode: &CStr) -> Result<Self> {
        // After a comma the C library would read a request for a stream of wide characters.
        let letters = mode.to_bytes().split(|&letter| letter == b',').next().unwrap_or_default();
        let mode = [letters, b"e\0"].concat();
        // SAFETY: both end in NUL.
        Self::new(unsafe { libc::fopen(path.as_ptr(), mode.as_ptr().cast()) }, Origin::File)
    }

    pub fn start(command: &CStr, mode: &CStr) -> Result<Self> {
        // SAFETY: both end in NUL.
        Self::new(unsafe { libc::popen(command.as_ptr(), mode.as_ptr()) }, Origin::Pipe)
    }

    pub fn origin(&self) -> Origin {
        self.origin
    }

    pub fn descriptor(&self) -> BorrowedFd<'_> {
        // SAFETY: the invariant.
        unsafe { BorrowedFd::borrow_raw(libc::fileno(self.file.as_ptr())) }
    }

    /// After a transfer that came up short: the error, or nothing at the end of the file.
    #[cold]
    fn take_error(&self) -> Result<()> {
        let error = Error::last_os_error();
        // SAFETY: the invariant.
        unsafe {
            if ferror_unlocked(self.file.as_ptr()) == 0 {
                return Ok(());
            }
            libc::clearerr(self.file.as_ptr());
        }
        Err(error)
    }

    #[inline]
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        // SAFETY: the invariant, and a slice's length.
        let written = unsafe { fwrite_unlocked(bytes.as_ptr().cast(), 1, bytes.len(), self.file.as_ptr()) };
        if written < bytes.len() { self.take_error() } else { Ok(()) }
    }

    pub fn flush(&self) -> Result<()> {
        // SAFETY: the invariant.
        if unsafe { libc::fflush(self.file.as_ptr()) } == 0 { Ok(()) } else { self.take_error() }
    }

    #[inline]
    pub fn read_byte(&self) -> Result<Option<u8>> {
        // SAFETY: the invariant.
        match u8::try_from(unsafe { getc_unlocked(self.file.as_ptr()) }) {
            Ok(byte) => Ok(Some(byte)),
            Err(_) => self.take_error().map(|()| None),
        }
    }

    /// Shows `take` the bytes that the C library has read ahead. It may use some, and tells how many.
    #[inline]
    pub fn take_buffered<T>(&mut self, take: impl FnOnce(&[u8]) -> Option<(T, usize)>) -> Option<T> {
        /// How glibc's `FILE` starts. Its `getc_unlocked` macro compiles these fields into programs, so they never move.
        #[repr(C)]
        struct Start {
            flags: c_int,
            next: *const u8,
            end: *const u8,
        }
        let file = cfg!(target_env = "gnu").then_some(self.file.as_ptr().cast::<Start>())?;
        // SAFETY: the invariant; this does what so many calls of that macro would.
        unsafe {
            let length = ((*file).end as usize).checked_sub((*file).next as usize).filter(|&length| length > 0)?;
            let (taken, count) = take(std::slice::from_raw_parts((*file).next, length))?;
            (*file).next = (*file).next.add(count.min(length));
            Some(taken)
        }
    }

    /// Adds up to `most` bytes to `out`, and tells how many. Fewer means the end of the file.
    pub fn read(&self, out: &mut Vec<u8>, most: usize) -> Result<usize> {
        out.reserve(most);
        // SAFETY: the invariant; it writes no more than was reserved, and tells how much.
        let count = unsafe {
            let count = fread_unlocked(out.spare_capacity_mut().as_mut_ptr().cast(), 1, most, self.file.as_ptr());
            out.set_len(out.len() + count);
            count
        };
        if count < most { self.take_error().map(|()| count) } else { Ok(count) }
    }

    /// Adds the next piece of a line to `out`, with its newline if that is reached, and tells how long it is.
    ///
    /// `getline` would take any amount of memory for an endless line.
    #[inline]
    pub fn read_toward_newline(&self, out: &mut Vec<u8>) -> Result<usize> {
        // A line may hold NULs, so the one that `fgets` adds is told by being the last.
        let mut piece = [u8::MAX; 256];
        // SAFETY: the invariant, and the array's size.
        if unsafe { fgets_unlocked(piece.as_mut_ptr().cast(), piece.len() as c_int, self.file.as_ptr()) }.is_null() {
            return self.take_error().map(|()| 0);
        }
        let length = memchr::memrchr(0, &piece).unwrap_or(0);
        out.extend_from_slice(&piece[..length]);
        Ok(length)
    }

    pub fn position(&self) -> Result<i64> {
        // SAFETY: the invariant.
        checked(unsafe { libc::ftello(self.file.as_ptr()) })
    }

    pub fn seek(&self, offset: i64, whence: c_int) -> Result<()> {
        // SAFETY: the invariant.
        checked(unsafe { libc::fseeko(self.file.as_ptr(), offset, whence) }).map(drop)
    }

    /// For a pipe, waits for its command.
    pub fn close(self) -> Result<()> {
        let flushed = self.flush();
        // SAFETY: the invariant; the handle is used up.
        let status = unsafe {
            match self.origin {
                Origin::File => libc::fclose(self.file.as_ptr()),
                Origin::Pipe => libc::pclose(self.file.as_ptr()),
                // C code may still use the stream, and the next file opened must not take its descriptor.
                _ => std::fs::File::options().read(true).write(true).open("/dev/null").map_or(0, |null| {
                    libc::dup2(std::os::fd::AsRawFd::as_raw_fd(&null), libc::fileno(self.file.as_ptr()))
                }),
            }
        };
        flushed.and(checked(status).map(drop))
    }
}

/// Makes a write to a closed pipe fail rather than end the process.
pub fn handle_broken_pipes() {
    crate::runtime::signals::disarm(libc::SIGPIPE);
}
