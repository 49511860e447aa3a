//! Finding and cutting out parts of strings.

use std::ops::Range;

use crate::prelude::Class;
use crate::runtime::{Elements, Result, Vector, Vm};

/// About what a short string and its place in a vector take.
pub const PIECE_BYTES: usize = 64;

/// The first place of a character at or after `from`, which is at most the length of `text`.
#[inline]
pub fn find_character(text: Elements, code: u32, from: usize) -> Option<usize> {
    match text {
        Elements::Bytes(bytes) => memchr::memchr(u8::try_from(code).ok()?, &bytes[from..]),
        Elements::Chars(codes) => codes[from..].iter().position(|&found| found == code),
        _ => None,
    }
    .map(|offset| from + offset)
}

/// A mutable copy of a part of a string.
#[inline]
pub fn substring(vm: &mut Vm, text: Elements, range: Range<usize>) -> Result<Vector> {
    match text.part(range) {
        Elements::Chars(codes) => Ok(*vm.new_string_of_codes(codes)?),
        part => vm.new_vector(part),
    }
}

/// Throws `enomem` unless the program may hold so many short strings, which take far more room than their text.
#[inline]
pub fn check_pieces(vm: &mut Vm, count: usize) -> Result<()> {
    if vm.can_afford(count.saturating_mul(PIECE_BYTES)) {
        return vm.check_signal();
    }
    Err(vm.raise(Class::Enomem, format_args!("no memory for {count} values")))
}

#[inline]
pub fn push_piece(vm: &mut Vm, pieces: Vector, piece: Vector) -> Result<()> {
    check_pieces(vm, pieces.len())?;
    pieces.push(vm, piece.into())
}
