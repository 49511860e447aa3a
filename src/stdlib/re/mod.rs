//! The space `re`.
//!
//! As in the original, `gmatch`, `gsub` and `split` go on after a match as if the text began there.

mod dialect;
pub mod in_context;
mod linear;
mod pattern;
mod quick;
mod tree;

use std::ops::Range;

use pattern::{Behind, Matcher, Pattern};
use smallvec::SmallVec;

use super::search::{Pieces, substring};
use super::sys::string_variable;
use crate::runtime::{Element, Mutator, Result, Text, TextBuffer, Value, Vector, VectorBuilder};

/// Where the search for the next match starts.
fn after(found: &Range<usize>) -> usize {
    found.end + usize::from(found.is_empty())
}

/// A run of a replacement's own characters, or a group of the match.
enum Piece {
    Own(Range<usize>),
    Group(usize),
}

fn pieces_of(replacement: Text) -> SmallVec<[Piece; 8]> {
    let mut pieces = SmallVec::new();
    let mut characters = replacement.codes().map(|code| u8::try_from(code).unwrap_or_default()).enumerate().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character.1 == b'\\' && matches!(next.1, b'0'..=b'9' | b'&' | b'\\'));
        match (character, escaped, pieces.last_mut()) {
            ((_, b'&'), ..) => pieces.push(Piece::Group(0)),
            (_, Some((_, digit @ b'0'..=b'9')), _) => pieces.push(Piece::Group(usize::from(digit - b'0'))),
            (_, None, Some(Piece::Own(run))) => run.end += 1,
            (_, Some((index, _)), _) | ((index, _), None, _) => pieces.push(Piece::Own(index..index + 1)),
        }
    }
    pieces
}

fn substitute<'gc>(
    vm: &mut Mutator<'gc>,
    regex: &Pattern<'gc>,
    string: Text<'gc>,
    replacement: Text<'gc>,
    is_global: bool,
) -> Result<Text<'gc>> {
    let (mut matcher, pieces, mut out) = (regex.matcher(&string), pieces_of(replacement), TextBuffer::default());
    let (mut from, mut copied) = (0, 0);
    while let Some(found) = matcher.find(vm, from, Behind::Hidden)? {
        out.push_all(string.elements().part(copied..found.start));
        for piece in &pieces {
            let part = match piece {
                Piece::Own(run) => replacement.elements().part(run.clone()),
                Piece::Group(number) => string.elements().part(matcher.group(*number).unwrap_or_default()),
            };
            out.check_room(vm, part.len())?;
            out.push_all(part);
        }
        (from, copied) = (after(&found), found.end);
        if !is_global || from >= string.len() {
            break;
        }
    }
    out.push_all(string.elements().part(copied..string.len()));
    out.to_text(vm)
}

/// The end of the piece that starts at `start`, and the start of the next piece if there is one.
#[inline]
fn next_cut<'gc>(
    vm: &mut Mutator<'gc>,
    matcher: &mut Matcher<'_, 'gc>,
    start: usize,
    length: usize,
) -> Result<(usize, Option<usize>)> {
    let end = match matcher.find(vm, start, Behind::Hidden)? {
        None => length,
        Some(found) if !found.is_empty() => return Ok((found.start, Some(found.end))),
        Some(found) if found.start > start => found.start,
        Some(_) => matcher.find(vm, start + 1, Behind::Seen)?.map_or(length, |next| next.start),
    };
    Ok((end, (end < length).then_some(end)))
}

#[inline]
fn offsets_of<'gc>(vm: &mut Mutator<'gc>, matcher: &mut Matcher<'_, 'gc>) -> Result<Vector<'gc>> {
    let count = matcher.group_count();
    let pair = |number| matcher.group(number).map_or([-1; 2], |group| [group.start as i64, group.end as i64]);
    vm.collect_vector(2 * count, (0..count).flat_map(pair))
}

fn groups_of<'gc>(vm: &mut Mutator<'gc>, matcher: &mut Matcher<'_, 'gc>, string: Text<'gc>) -> Result<Vector<'gc>> {
    let (mut groups, mut total) = (VectorBuilder::with_capacity(vm, Element::Value, matcher.group_count())?, 0);
    for number in 0..matcher.group_count() {
        let range = matcher.group(number);
        total += range.as_ref().map_or(0, Range::len);
        TextBuffer::default().check_room(vm, total)?;
        let group = range.map(|range| substring(vm, string.elements(), range)).transpose()?;
        groups.push(vm, Value::from(group))?;
    }
    Ok(groups.finish())
}

crate::builtins! { Re;
    /// The regular expression that `split` uses when it is given none.
    #[variable, assignable]
    fn split_regex(vm) -> Vector { Ok(vm.new_string("[ \t]+")?.frozen()) }

    /// The start and end of the first match and then of each of its groups (-1 if unused), or nil.
    fn r#match(vm, regex: Pattern, string: Text) -> Option<Vector> {
        let mut matcher = regex.matcher(&string);
        let found = matcher.find(vm, 0, Behind::Seen)?;
        found.map(|_| offsets_of(vm, &mut matcher)).transpose()
    }

    /// The start and end of every match, or nil.
    fn gmatch(vm, regex: Pattern, string: Text, overlapping: bool = false) -> Option<Vector> {
        let (mut matcher, mut from) = (regex.matcher(&string), 0);
        let mut offsets = VectorBuilder::with_capacity(vm, Element::Int, 0)?;
        while let Some(found) = matcher.find(vm, from, Behind::Hidden)? {
            offsets.push(vm, found.start.into())?;
            offsets.push(vm, found.end.into())?;
            from = if overlapping { found.start + 1 } else { after(&found) };
            if from >= string.len() {
                break;
            }
        }
        Ok((!offsets.is_empty()).then_some(offsets.finish()))
    }

    /// A copy with the first match replaced. In `replacement`, `&` is the match and `\1` to `\9` are its groups.
    fn sub(vm, regex: Pattern, string: Text, replacement: Text) -> Text { substitute(vm, &regex, string, replacement, false) }

    /// Like `sub`, for every match.
    fn gsub(vm, regex: Pattern, string: Text, replacement: Text) -> Text { substitute(vm, &regex, string, replacement, true) }

    /// The parts of `string` between the matches of `regex`, which by default is `split_regex`.
    fn split(vm, string: Text, regex: Option<Pattern>) -> Vector {
        let regex = match regex {
            Some(regex) => regex,
            None => string_variable(vm, "re.split_regex").and_then(|source| Pattern::new(vm, source))?,
        };
        let (mut matcher, mut next) = (regex.matcher(&string), Some(0));
        let mut pieces = Pieces::default();
        while let Some(start) = next {
            let end;
            (end, next) = next_cut(vm, &mut matcher, start, string.len())?;
            let piece = substring(vm, string.elements(), start..end)?.frozen();
            pieces.push(vm, piece)?;
        }
        pieces.to_vector(vm)
    }

    /// The first match and then each of its groups (nil if unused) as strings, or nil.
    #[addition]
    fn groups(vm, regex: Pattern, string: Text, from: i64 = 0) -> Option<Vector> {
        regex.find_once(vm, &string, from, |vm, matcher| groups_of(vm, matcher, string))
    }

    /// Every match, as a string.
    #[addition]
    fn findall(vm, regex: Pattern, string: Text) -> Vector {
        let (mut matcher, mut from) = (regex.matcher(&string), 0);
        let mut matches = Pieces::default();
        while let Some(found) = matcher.find(vm, from, Behind::Seen)? {
            from = after(&found);
            let piece = substring(vm, string.elements(), found)?;
            matches.push(vm, piece)?;
        }
        matches.to_vector(vm)
    }
}
