//! Finding and cutting out parts of strings.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::fmt::Display;
use std::ops::Range;

use memchr::memmem::Finder;
use smallvec::SmallVec;

use crate::prelude::Class;
use crate::runtime::{Elements, Mutator, Result, Thrown, Value, Vector};

/// About what a short string and its place in a vector take.
pub const PIECE_BYTES: usize = 64;

/// Separators are mostly near, where a call of `memchr` would cost more than the search.
#[inline(always)]
fn find_byte(bytes: &[u8], byte: u8) -> Option<usize> {
    let (near, far) = bytes.split_at(bytes.len().min(16));
    near.iter().position(|&found| found == byte).or_else(|| Some(near.len() + memchr::memchr(byte, far)?))
}

/// The first place of a character at or after `from`, which is at most the length of `text`.
#[inline]
pub fn find_character(text: Elements, code: u32, from: usize) -> Option<usize> {
    match text {
        Elements::Bytes(bytes) => find_byte(&bytes[from..], u8::try_from(code).ok()?),
        Elements::Chars(codes) => codes[from..].iter().position(|&found| found == code),
        _ => None,
    }
    .map(|offset| from + offset)
}

/// A mutable copy of a part of a string.
#[inline(always)]
pub fn substring<'gc>(vm: &mut Mutator<'gc>, text: Elements<'_, 'gc>, range: Range<usize>) -> Result<Vector<'gc>> {
    match text.part(range) {
        Elements::Bytes(bytes) => Ok(*vm.new_latin1(bytes)?),
        Elements::Chars(codes) => Ok(*vm.new_string_of_codes(codes)?),
        part => vm.new_vector(part),
    }
}

/// Throws `enomem` unless the program may hold so many short strings, which take far more room than their text.
#[inline]
pub fn check_pieces(vm: &mut Mutator, count: usize) -> Result<()> {
    if vm.can_afford(count.saturating_mul(PIECE_BYTES)) {
        return vm.check_signal();
    }
    Err(vm.no_memory(format_args!("{count} values")))
}

/// Strings on their way into a vector, which is then made once, in the right size.
#[derive(Default)]
pub struct Pieces<'gc>(SmallVec<[Value<'gc>; 32]>);

impl<'gc> Pieces<'gc> {
    #[inline(always)]
    pub fn push(&mut self, vm: &mut Mutator<'gc>, piece: Vector<'gc>) -> Result<()> {
        if self.0.spilled() {
            check_pieces(vm, self.0.len())?;
        }
        self.0.push(piece.into());
        Ok(())
    }

    #[inline]
    pub fn to_vector(&self, vm: &mut Mutator<'gc>) -> Result<Vector<'gc>> {
        vm.new_vector(Elements::Values(&self.0))
    }
}

/// Looks for one string in another, in linear time.
pub struct Search<'a, 'gc> {
    text: Elements<'a, 'gc>,
    /// The part, stored as the text is. `None` if it has a character that the text cannot hold.
    part: Option<Cow<'a, [u8]>>,
    finder: OnceCell<Finder<'static>>,
}

impl<'a, 'gc> Search<'a, 'gc> {
    #[inline]
    pub fn new(text: Elements<'a, 'gc>, part: Elements<'a, 'gc>) -> Self {
        let codes = part.iter().map(|character| character.bits() as u32);
        let part = match (text, part) {
            (Elements::Bytes(_), Elements::Bytes(bytes)) => Some(bytes.into()),
            (Elements::Bytes(_), _) => codes.map(|code| u8::try_from(code).ok()).collect(),
            _ => Some(codes.flat_map(u32::to_ne_bytes).collect()),
        };
        Self { text, part, finder: OnceCell::new() }
    }

    #[inline]
    fn find_bytes(&self, bytes: &[u8], part: &[u8]) -> Option<usize> {
        match *part {
            [byte] => find_byte(bytes, byte),
            [first, ..] if bytes.len() < 128 => {
                let starts = &bytes[..(bytes.len() + 1).checked_sub(part.len())?];
                (0..starts.len()).find(|&start| starts[start] == first && bytes[start..].starts_with(part))
            }
            _ => self.finder.get_or_init(|| Finder::new(part).into_owned()).find(bytes),
        }
    }

    /// The first place of the part at or after `from`.
    #[inline]
    pub fn find(&self, from: usize) -> Option<usize> {
        let part = self.part.as_ref()?;
        match self.text {
            Elements::Bytes(bytes) => Some(from + self.find_bytes(bytes.get(from..)?, part)?),
            Elements::Chars(codes) => {
                let mut from = from;
                loop {
                    let offset = self.find_bytes(bytemuck::cast_slice(codes.get(from..)?), part)?;
                    from += offset.div_ceil(4);
                    if offset % 4 == 0 {
                        return Some(from);
                    }
                }
            }
            _ => None,
        }
    }
}

/// Throws `invinput` for a fault at `index` of a text in the notation `format`.
#[cold]
pub fn malformed<'gc>(
    vm: &mut Mutator<'gc>,
    format: &str,
    text: Elements<'_, 'gc>,
    index: usize,
    fault: impl Display,
) -> Thrown {
    malformed_from(vm, format, text, 1, index, fault)
}

/// Like [`malformed`], for a part of a text that starts at `first_line`.
#[cold]
pub fn malformed_from<'gc>(
    vm: &mut Mutator<'gc>,
    format: &str,
    text: Elements<'_, 'gc>,
    first_line: usize,
    index: usize,
    fault: impl Display,
) -> Thrown {
    let (mut line, mut column) = (first_line, 1);
    for (place, character) in text.iter().take(index).enumerate() {
        let is_before_newline = || text.get(place + 1).is_some_and(|next| next.bits() == 0x0a);
        if character.bits() == 0x0a || character.bits() == 0x0d && !is_before_newline() {
            (line, column) = (line + 1, 1);
        } else {
            column += 1;
        }
    }
    vm.raise(Class::Invinput, format_args!("bad {format} at line {line}, column {column}: {fault}"))
}

/// A string without its byte-order mark, if it has one.
pub fn without_mark<'a, 'gc>(text: Elements<'a, 'gc>) -> Elements<'a, 'gc> {
    if let Elements::Chars([0xfeff, rest @ ..]) = text { Elements::Chars(rest) } else { text }
}
