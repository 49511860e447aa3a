//! Single functions of C libraries.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_int, c_uint};
use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::ffi::OsStrExt;

use socket2::{SockAddr, Socket};

unsafe extern "C" {
    pub safe fn rand() -> c_int;
    pub safe fn srand(seed: c_uint);
    safe fn tzset();
}

pub fn clear_errno() {
    // SAFETY: it is this thread's.
    unsafe { *libc::__errno_location() = 0 };
}

/// As much as fits in `buffer` of what `printf` writes for `%.*` and `letter`, with the flag `#` if `is_alternate`.
#[inline]
pub fn format_float(buffer: &mut [u8], letter: u8, is_alternate: bool, precision: usize, value: f64) -> &[u8] {
    assert!(b"eEfgG".contains(&letter), "a conversion of floats");
    let format = [b'%', if is_alternate { b'#' } else { b'-' }, b'.', b'*', letter, 0];
    // SAFETY: the format takes an int and a double, and the size is the buffer's.
    let length = unsafe {
        libc::snprintf(buffer.as_mut_ptr().cast(), buffer.len(), format.as_ptr().cast(), precision as c_int, value)
    };
    &buffer[..(length.max(0) as usize).min(buffer.len().saturating_sub(1))]
}

/// A time, taken apart in the zone that `TZ` names.
pub struct LocalTime(libc::tm);

impl LocalTime {
    pub fn at(seconds: i64) -> Option<Self> {
        // Unlike `localtime`, `localtime_r` would not notice that `TZ` has changed.
        tzset();
        // SAFETY: all-zero is a valid `tm`, and both pointers are to locals.
        unsafe {
            let mut parts = std::mem::zeroed();
            libc::localtime_r(&seconds, &mut parts).as_ref().map(|&parts| Self(parts))
        }
    }

    /// Gives the length, which is also 0 for want of room.
    pub fn format(&self, format: &CStr, out: &mut [u8]) -> usize {
        // SAFETY: the size is the buffer's.
        unsafe { libc::strftime(out.as_mut_ptr().cast(), out.len(), format.as_ptr(), &self.0) }
    }
}

/// How often Oniguruma may backtrack in a whole search.
pub fn limit_backtracking(limits: &mut onig::MatchParam, count: u64) {
    // SAFETY: it sets a field of the live `limits`.
    unsafe { onig_sys::onig_set_retry_limit_in_search_of_match_param(limits.as_raw(), count) };
}

/// Up to `length` bytes, and for a datagram its sender.
pub fn receive(socket: &Socket, length: usize) -> io::Result<(Vec<u8>, SockAddr)> {
    let mut bytes = Vec::with_capacity(length);
    let (count, sender) = socket.recv_from(&mut bytes.spare_capacity_mut()[..length])?;
    // SAFETY: the system wrote that many bytes.
    unsafe { bytes.set_len(count) };
    Ok((bytes, sender))
}

/// For `poll` and `epoll` alone, which do no harm to a descriptor that has been closed or reused.
pub fn watched(descriptor: RawFd) -> BorrowedFd<'static> {
    // SAFETY: it is only asked about.
    unsafe { BorrowedFd::borrow_raw(descriptor) }
}

/// The path that this executable was started by.
pub fn launch_path() -> Option<&'static OsStr> {
    // SAFETY: AT_EXECFN is null or a C string that the kernel put on the first stack, which is never freed.
    unsafe {
        let path = libc::getauxval(libc::AT_EXECFN) as *const libc::c_char;
        (!path.is_null()).then(|| OsStr::from_bytes(CStr::from_ptr(path).to_bytes()))
    }
}

#[cfg(target_arch = "x86_64")]
#[allow(unused_unsafe)] // Newer toolchains declare `cpuid` safe.
pub fn cpu_features() -> [u32; 6] {
    use std::arch::x86_64::__cpuid_count;
    // SAFETY: every x86-64 CPU has `cpuid`.
    let (basic, extended) = unsafe { (__cpuid_count(1, 0), __cpuid_count(7, 0)) };
    [basic.eax, basic.ecx, basic.edx, extended.ebx, extended.ecx, extended.edx]
}

#[cfg(not(target_arch = "x86_64"))]
pub fn cpu_features() -> [libc::c_ulong; 2] {
    // SAFETY: `getauxval` accepts any number.
    [libc::AT_HWCAP, libc::AT_HWCAP2].map(|entry| unsafe { libc::getauxval(entry) })
}
