//! `@` on strings of bytes, characters below 256 and ints: the usual pieces, which need no conversion.

use smallvec::SmallVec;

use super::{BLOCK, Padded, Vector};
use crate::runtime::Vm;
use crate::runtime::layout::*;

/// Room for an int's digits.
type Digits = [u8; 20 + BLOCK];

/// The bytes of a piece, which `spare` holds unless it is a string.
#[inline(always)]
fn bytes_of(piece: Value, spare: &mut Digits) -> Option<Padded> {
    match piece.tag {
        TAG_VEC => piece.as_vector()?.bytes(),
        TAG_CHAR => {
            spare[0] = u8::try_from(piece.bits).ok()?;
            Some(Padded::within(spare, 1))
        }
        TAG_INT => {
            let mut formatter = itoa::Buffer::new();
            let digits = formatter.format(piece.bits).as_bytes();
            spare[..digits.len()].copy_from_slice(digits);
            Some(Padded::within(spare, digits.len()))
        }
        _ => None,
    }
}

/// Each gives `None`, with nothing changed, for other pieces or for want of memory.
impl Vm {
    /// Only if the result is short, so that it shares nothing with `left`.
    #[inline(always)]
    pub(in crate::runtime) fn join_if_short(&mut self, left: Value, right: Value) -> Option<Vector> {
        let mut spares = [[0; _]; 2];
        let [one, other] = &mut spares;
        let (left, right) = (bytes_of(left, one)?, bytes_of(right, other)?);
        (left.as_slice().len() + right.as_slice().len() < SHORT_STRING as usize)
            .then(|| self.join_short(left, right, FLAG_JOINED))
    }

    /// `pieces` are at least two. A long result may extend the first in place, unless `must_be_short`.
    pub(in crate::runtime) fn join_all(&mut self, pieces: &[Value], must_be_short: bool) -> Option<Vector> {
        let mut spare = [0; _];
        let head = pieces[0].as_vector().filter(|head| head.len() >= SHORT_STRING as usize && head.bytes().is_some());
        if let (Some(head), &[_, only], false) = (head, pieces, must_be_short) {
            return head.joined_to_bytes(self, bytes_of(only, &mut spare)?.as_slice()).ok();
        }
        let rest = &pieces[usize::from(head.is_some())..];
        let mut buffer = [const { std::mem::MaybeUninit::<u8>::uninit() }; SHORT_STRING as usize + BLOCK];
        let mut length = 0;
        for &piece in rest {
            let bytes = bytes_of(piece, &mut spare)?;
            if length + bytes.as_slice().len() >= SHORT_STRING as usize {
                return if must_be_short { None } else { self.join_long(head, rest) };
            }
            // SAFETY: the buffer has room for these bytes, and a block more.
            unsafe { bytes.copy_to(buffer.as_mut_ptr().add(length).cast()) };
            length += bytes.as_slice().len();
        }
        // SAFETY: so many bytes have been written, and a block of the buffer follows them.
        let joined = unsafe { Padded::at(buffer.as_ptr().cast(), length) };
        match head {
            Some(_) if must_be_short => None,
            Some(head) => head.joined_to_bytes(self, joined.as_slice()).ok(),
            None => Some(self.join_short(joined, joined.part(0, 0), FLAG_JOINED)),
        }
    }

    #[inline(never)]
    fn join_long(&mut self, head: Option<Vector>, rest: &[Value]) -> Option<Vector> {
        let mut spares: SmallVec<[Digits; 8]> = rest.iter().map(|_| [0; _]).collect();
        let pieces: SmallVec<[Padded; 8]> =
            rest.iter().zip(&mut spares).map(|(&it, spare)| bytes_of(it, spare)).collect::<Option<_>>()?;
        if let Some(head) = head {
            return pieces.iter().try_fold(head, |joined, piece| joined.joined_to_bytes(self, piece.as_slice()).ok());
        }
        let fill = |mut bytes: &mut [u8]| {
            for piece in pieces.iter().map(Padded::as_slice) {
                bytes.split_off_mut(..piece.len()).unwrap_or_default().copy_from_slice(piece);
            }
        };
        let joined = self.filled_vector(pieces.iter().map(|piece| piece.as_slice().len()).sum(), fill).ok()?;
        joined.0.set_flags(FLAG_JOINED);
        Some(joined)
    }
}
