//! `@` on strings of bytes, characters below 256 and ints: the usual pieces, which need no conversion.
//!
//! Each piece is written straight to its place. Reading bytes back from a buffer that was just filled in small steps
//! would stall the processor.

#![allow(unsafe_code)]

use super::{Element, Vector};
use crate::runtime::layout::*;
use crate::runtime::{Mutator, Value};

/// `None` for any other kind of piece.
#[inline(always)]
fn length_of(piece: Value) -> Option<usize> {
    match piece.tag {
        TAG_VEC => Some(piece.as_vector()?.bytes()?.as_slice().len()),
        TAG_CHAR => (piece.bits < 256).then_some(1),
        TAG_INT => Some(digit_count(piece.bits) + usize::from(piece.bits < 0)),
        _ => None,
    }
}

#[inline(always)]
fn digit_count(int: i64) -> usize {
    (int.unsigned_abs() | 1).ilog10() as usize + 1
}

/// # Safety
/// Each piece has a length, and their sum and a block more may be written at `to`.
#[inline(always)]
unsafe fn write(pieces: &[Value], mut to: *mut u8) {
    for &piece in pieces {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(bytes) = piece.as_vector().and_then(Vector::bytes) {
                bytes.copy_to(to);
                to = to.add(bytes.as_slice().len());
            } else if piece.tag == TAG_CHAR {
                to.write(piece.bits as u8);
                to = to.add(1);
            } else {
                to.write(b'-');
                to = to.add(usize::from(piece.bits < 0));
                let (count, mut rest) = (digit_count(piece.bits), piece.bits.unsigned_abs());
                for place in (0..count).rev() {
                    to.add(place).write(b'0' + (rest % 10) as u8);
                    rest /= 10;
                }
                to = to.add(count);
            }
        }
    }
}

/// [`write`] for pieces that may be long.
///
/// # Safety
/// The same.
#[inline(always)]
unsafe fn write_long(pieces: &[Value], mut to: *mut u8) {
    for &piece in pieces {
        // SAFETY: the caller's promise.
        unsafe {
            match piece.as_vector().and_then(Vector::bytes) {
                Some(bytes) if bytes.as_slice().len() >= SHORT_STRING as usize => {
                    to.copy_from_nonoverlapping(bytes.as_slice().as_ptr(), bytes.as_slice().len());
                }
                _ => write(&[piece], to),
            }
            to = to.add(length_of(piece).unwrap_or(0));
        }
    }
}

#[inline(always)]
fn total_length(pieces: &[Value]) -> Option<usize> {
    pieces.iter().try_fold(0, |total, &piece| Some(total + length_of(piece)?))
}

/// Each gives `None`, with nothing changed, for other pieces or for want of memory.
impl<'gc> Mutator<'gc> {
    /// `pieces` are at least two. A long result may extend the first in place, unless `must_be_short`.
    #[inline(always)]
    pub(in crate::runtime) fn join_all(&mut self, pieces: &[Value<'gc>], must_be_short: bool) -> Option<Vector<'gc>> {
        let length = total_length(pieces)?;
        if length >= SHORT_STRING as usize {
            // SAFETY: that is their length.
            return if must_be_short { None } else { unsafe { self.join_long(pieces, length) } };
        }
        // SAFETY: the string has that length, and is the last thing in the nursery.
        Some(unsafe {
            self.written_string(
                length,
                FLAG_JOINED,
                #[inline(always)]
                |data| write(pieces, data),
            )
        })
    }

    /// # Safety
    /// `length` is the sum of the pieces' lengths.
    #[inline(always)]
    unsafe fn join_long(&mut self, pieces: &[Value<'gc>], length: usize) -> Option<Vector<'gc>> {
        let is_growing = |head: &Vector| head.0.has(FLAG_JOINED) && head.len() >= SHORT_STRING as usize;
        let head = pieces[0].as_vector().filter(is_growing);
        if let Some((head, kept)) = head.map(|head| (head, head.len()))
            && let Some(longer) = head.extension(self, length - kept)
        {
            // SAFETY: the rest of it is for these pieces, and no other vector has elements past its end.
            unsafe { write_long(&pieces[1..], longer.fields().data.cast::<u8>().add(kept)) };
            return Some(longer);
        }
        // SAFETY: the caller's promise.
        unsafe { self.join_in_new_room(pieces, length, head.is_some()) }
    }

    /// # Safety
    /// `length` is the sum of the pieces' lengths.
    #[inline(never)]
    unsafe fn join_in_new_room(
        &mut self,
        pieces: &[Value<'gc>],
        length: usize,
        is_growing: bool,
    ) -> Option<Vector<'gc>> {
        let joined = match is_growing {
            true => self.growing_vector(Element::Byte, length).ok()?,
            false => self.unfilled_vector(Element::Byte, length).ok()?,
        };
        joined.0.set_flags(FLAG_JOINED);
        // SAFETY: it is for these pieces, and has a store of its own or is the last thing in the nursery.
        unsafe { write_long(pieces, joined.fields().data.cast()) };
        Some(joined)
    }
}
