//! The space `text`. Its results are new, mutable strings.

use std::ops::Range;

use super::search::{Pieces, Search, find_character, substring, without_mark};
use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::{Elements, Mutator, Result, Text, TextBuffer, Vector};

#[inline(always)]
fn has_space_at(string: Text, index: usize) -> bool {
    string.get(index).and_then(|character| char::from_u32(character.bits() as u32)).is_some_and(char::is_whitespace)
}

fn first_not_space(string: Text) -> usize {
    (0..string.len()).find(|&index| !has_space_at(string, index)).unwrap_or(string.len())
}

fn end_without_space(string: Text) -> usize {
    (0..string.len()).rfind(|&index| !has_space_at(string, index)).map_or(0, |last| last + 1)
}

fn has_at<'gc>(string: Text<'gc>, start: usize, part: Text<'gc>) -> bool {
    start + part.len() <= string.len()
        && match (string.elements().part(start..start + part.len()), part.elements()) {
            (Elements::Bytes(found), Elements::Bytes(wanted)) => found == wanted,
            (found, wanted) => found.iter().zip(wanted.iter()).all(|(found, wanted)| found.bits() == wanted.bits()),
        }
}

#[inline]
fn cut<'gc>(
    vm: &mut Mutator<'gc>,
    text: Elements<'_, 'gc>,
    ranges: impl Iterator<Item = Range<usize>>,
) -> Result<Vector<'gc>> {
    let mut pieces = Pieces::default();
    for range in ranges {
        let piece = substring(vm, text, range)?;
        pieces.push(vm, piece)?;
    }
    pieces.to_vector(vm)
}

/// The parts between the separators, each `width` long, that `find` finds.
#[inline]
fn cut_at<'gc>(
    vm: &mut Mutator<'gc>,
    text: Elements<'_, 'gc>,
    width: usize,
    find: impl Fn(usize) -> Option<usize>,
) -> Result<Vector<'gc>> {
    let mut next = Some(0);
    let ranges = std::iter::from_fn(|| {
        let (start, found) = (next?, find(next?));
        next = found.map(|end| end + width);
        Some(start..found.unwrap_or(text.len()))
    });
    cut(vm, text, ranges)
}

/// The place of the first CR or LF at or after `from`, or the length.
#[inline]
fn line_end(text: Elements, from: usize) -> usize {
    match text {
        Elements::Bytes(bytes) => memchr::memchr2(b'\n', b'\r', &bytes[from..]),
        _ => text.part(from..text.len()).iter().position(|character| matches!(character.bits(), 0x0a | 0x0d)),
    }
    .map_or(text.len(), |offset| from + offset)
}

crate::builtins! { Text;
    /// The strings, characters and numbers of `vector`, with `separator` between them.
    #[addition]
    fn join(vm, vector: Strict<Vector>, separator: Text) -> Text {
        let mut out = TextBuffer::default();
        for (index, element) in vector.0.iter().enumerate() {
            if index > 0 {
                out.check_room(vm, separator.len())?;
                out.push_all(separator.elements());
            }
            if !out.push_converted(vm, element)? {
                let message = format!("`join` takes strings, characters and numbers, but element {index} is");
                return Err(vm.refuse(Class::Partype, &message, element));
            }
        }
        out.to_text(vm)
    }

    /// The parts of `string` between the occurrences of `separator`; its characters, if that is empty.
    #[addition]
    fn split(vm, string: Text, separator: Text) -> Vector {
        match (string.elements(), separator.elements()) {
            (text, none) if none.is_empty() => cut(vm, text, (0..text.len()).map(|index| index..index + 1)),
            (text @ Elements::Bytes(_), Elements::Bytes(&[byte])) => {
                cut_at(vm, text, 1, |from| find_character(text, byte.into(), from))
            }
            (text, separator) => {
                let search = Search::new(text, separator);
                cut_at(vm, text, separator.len(), |from| search.find(from))
            }
        }
    }

    /// The lines of `string`, without their endings (LF, CRLF or CR) or a byte-order mark.
    #[addition, frugal]
    fn lines(vm, string: Text) -> Vector {
        let (text, mut start) = (without_mark(string.elements()), 0);
        let code_at = |index| text.get(index).map(|character| character.bits());
        cut(vm, text, std::iter::from_fn(|| {
            let line = (start < text.len()).then(|| start..line_end(text, start))?;
            start = line.end + if code_at(line.end) == Some(0x0d) && code_at(line.end + 1) == Some(0x0a) { 2 } else { 1 };
            Some(line)
        }))
    }

    /// The first index of `part` in `string` that is at least `from`, or -1.
    #[addition, frugal]
    fn find(vm, string: Text, part: Text, from: i64 = 0) -> i64 {
        vm.need_buffers_for(&[part.into()])?;
        Ok(Search::new(string.elements(), part.elements()).find(from.max(0) as usize).map_or(-1, |index| index as i64))
    }

    /// A copy with each occurrence of `old` replaced by `new`.
    #[addition]
    fn replace(vm, string: Text, old: Text, new: Text) -> Text {
        let (search, mut out) = (Search::new(string.elements(), old.elements()), TextBuffer::default());
        let (mut from, mut copied) = (0, 0);
        while let Some(start) = search.find(from) {
            out.push_all(string.elements().part(copied..start));
            out.check_room(vm, new.len())?;
            out.push_all(new.elements());
            (from, copied) = (start + old.len().max(1), start + old.len());
        }
        out.push_all(string.elements().part(copied..string.len()));
        out.to_text(vm)
    }

    /// A copy without the white space at either end.
    #[addition, frugal]
    fn trim(vm, string: Text) -> Vector {
        let start = first_not_space(string);
        substring(vm, string.elements(), start..end_without_space(string).max(start))
    }

    /// A copy without the white space at its start.
    #[addition, frugal]
    fn ltrim(vm, string: Text) -> Vector { substring(vm, string.elements(), first_not_space(string)..string.len()) }

    /// A copy without the white space at its end.
    #[addition, frugal]
    fn rtrim(vm, string: Text) -> Vector { substring(vm, string.elements(), 0..end_without_space(string)) }

    /// Whether `string` starts with `prefix`.
    #[addition, frugal]
    fn starts_with(_vm, string: Text, prefix: Text) -> bool { Ok(has_at(string, 0, prefix)) }

    /// Whether `string` ends with `suffix`.
    #[addition, frugal]
    fn ends_with(_vm, string: Text, suffix: Text) -> bool {
        Ok(has_at(string, string.len().saturating_sub(suffix.len()), suffix))
    }

    /// `count` copies of `string`, end to end.
    #[addition]
    fn repeat(vm, string: Text, count: i64) -> Text {
        let count = if string.is_empty() { 0 } else { count.max(0) as usize };
        TextBuffer::default().check_room(vm, string.len().saturating_mul(count))?;
        match string.elements() {
            Elements::Bytes(bytes) if count <= 16 => {
                let mut out = TextBuffer::default();
                (0..count).for_each(|_| out.push_all(Elements::Bytes(bytes)));
                out.to_text(vm)
            }
            Elements::Bytes(bytes) => vm.new_latin1(&bytes.repeat(count)),
            _ => vm.new_string_of_codes(&string.codes().collect::<Vec<_>>().repeat(count)),
        }
    }
}
