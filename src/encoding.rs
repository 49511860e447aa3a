//! Conversion between character encodings, through the C library's iconv.

#![allow(unsafe_code)]

use std::ffi::CString;
use std::{io, ptr};

/// Why a conversion stopped before the end of its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The next bytes are not a character, or the target encoding lacks that character.
    Invalid,
    /// The input ends in the middle of a character.
    Incomplete,
}

/// A failed conversion. The output holds everything before `offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConversionError {
    pub stop: Stop,
    /// How many input bytes were converted.
    pub offset: usize,
}

/// Converts from one encoding to another, keeping shift state between calls.
#[derive(Debug)]
pub struct Converter {
    /// Invariant: an open descriptor that only this value uses.
    descriptor: libc::iconv_t,
}

impl Converter {
    /// Returns `None` if iconv does not know one of the names.
    pub fn new(from: &str, to: &str) -> Option<Self> {
        let (from, to) = (CString::new(from).ok()?, CString::new(to).ok()?);
        // SAFETY: both names are NUL-terminated.
        let descriptor = unsafe { libc::iconv_open(to.as_ptr(), from.as_ptr()) };
        (descriptor as isize != -1).then(|| Self { descriptor })
    }

    /// Appends the conversion of `input` to `output`.
    pub fn convert(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), ConversionError> {
        let mut source = input.as_ptr().cast_mut().cast::<libc::c_char>();
        let mut remaining = input.len();
        while remaining > 0 {
            output.reserve(remaining + 32);
            let spare = output.spare_capacity_mut();
            let (mut target, mut room) = (spare.as_mut_ptr().cast::<libc::c_char>(), spare.len());
            // SAFETY: each pointer comes with the length of its buffer, and iconv never writes to its input.
            let status = unsafe { libc::iconv(self.descriptor, &mut source, &mut remaining, &mut target, &mut room) };
            let errno = io::Error::last_os_error().raw_os_error();
            // SAFETY: iconv filled the spare capacity up to the last `room` bytes.
            unsafe { output.set_len(output.capacity() - room) };
            if status == usize::MAX && errno != Some(libc::E2BIG) {
                let stop = if errno == Some(libc::EINVAL) { Stop::Incomplete } else { Stop::Invalid };
                return Err(ConversionError { stop, offset: input.len() - remaining });
            }
        }
        Ok(())
    }

    /// Appends whatever the converter still holds back, and returns it to its initial state.
    pub fn finish(&mut self, output: &mut Vec<u8>) {
        let mut buffer = [0u8; 64];
        let (mut target, mut room) = (buffer.as_mut_ptr().cast::<libc::c_char>(), buffer.len());
        // SAFETY: a null input asks for the reset sequence, of which at most `room` bytes are written.
        unsafe { libc::iconv(self.descriptor, ptr::null_mut(), ptr::null_mut(), &mut target, &mut room) };
        output.extend_from_slice(&buffer[..buffer.len() - room]);
    }
}

impl Drop for Converter {
    fn drop(&mut self) {
        // SAFETY: the descriptor is open and is not used again.
        unsafe { libc::iconv_close(self.descriptor) };
    }
}

/// Whether `name` is a spelling of UTF-8.
pub fn is_utf8(name: &str) -> bool {
    name.eq_ignore_ascii_case("UTF-8") || name.eq_ignore_ascii_case("UTF8")
}

/// Whether `name` is `RAW`, Dino's own encoding in which each byte is the character with that code.
pub fn is_raw(name: &str) -> bool {
    name.eq_ignore_ascii_case("RAW")
}

/// Whether the encoding writes ASCII letters, digits and white space as ASCII does. `None` if it is unknown.
pub fn extends_ascii(name: &str) -> Option<bool> {
    const SAMPLE: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 \t\n\r";
    if is_utf8(name) || is_raw(name) {
        return Some(true);
    }
    let mut encoded = Vec::new();
    Some(Converter::new("UTF-8", name)?.convert(SAMPLE, &mut encoded).is_ok() && encoded == SAMPLE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn converts_and_reports_where_it_stopped() {
        let mut output = Vec::new();
        Converter::new("KOI8-R", "UTF-8").unwrap().convert(&[0xe2; 100], &mut output).unwrap();
        assert_eq!(output, "Б".repeat(100).as_bytes());

        let mut to_koi8 = Converter::new("UTF-8", "KOI8-R").unwrap();
        let error = |stop, offset| Err(ConversionError { stop, offset });
        assert_eq!(to_koi8.convert("a日".as_bytes(), &mut output), error(Stop::Invalid, 1));
        assert_eq!(to_koi8.convert(b"ab\xd0", &mut output), error(Stop::Incomplete, 2));
    }

    #[test]
    fn tells_ascii_supersets() {
        assert_eq!(extends_ascii("KOI8-R"), Some(true));
        assert_eq!(extends_ascii("UTF-16"), Some(false));
        assert_eq!(extends_ascii("no such thing"), None);
    }
}
