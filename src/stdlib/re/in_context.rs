//! The functions of `re` that see all of the subject wherever they start, and that know groups by name.

use std::ops::Range;

use super::pattern::{Behind, Matcher, Pattern};
use super::{Piece, after, groups_of, offsets_of, pieces_of};
use crate::prelude::Class;
use crate::runtime::{Element, Mutator, Result, Table, Text, TextBuffer, Vector, VectorBuilder};
use crate::stdlib::search::{Search, check_pieces, substring};

/// Of the groups that share a name, the last that took part in the match.
fn captured(matcher: &mut Matcher, numbers: &[usize]) -> Option<Range<usize>> {
    numbers.iter().rev().find_map(|&number| matcher.group(number))
}

/// A run of a template's own characters, or the groups that have one name or number.
enum Part {
    Own(Range<usize>),
    Groups(Vec<usize>),
}

/// A template of `gsub`, which may also have `\k<name>`.
fn parts_of<'gc>(vm: &mut Mutator<'gc>, regex: &Pattern<'gc>, template: Text<'gc>) -> Result<Vec<Part>> {
    let (codes, mut parts, mut start, mut index) = (template.codes().collect::<Vec<_>>(), Vec::new(), 0, 0);
    while index <= codes.len() {
        let is_name = codes[index..].starts_with(&[b'\\', b'k', b'<'].map(u32::from));
        if !is_name && index < codes.len() {
            index = codes.len().min(index + if codes[index] == u32::from(b'\\') { 2 } else { 1 });
            continue;
        }
        let plain = vm.new_string_of_codes(&codes[start..index])?;
        parts.extend(pieces_of(plain).into_iter().map(|piece| match piece {
            Piece::Own(run) => Part::Own(start + run.start..start + run.end),
            Piece::Group(number) => Part::Groups(vec![number]),
        }));
        if !is_name {
            break;
        }
        let end = Search::new(template.elements(), crate::runtime::Elements::Bytes(b">")).find(index);
        let name = vm.new_string_of_codes(&codes[index + 3..end.unwrap_or(codes.len())])?;
        let group = regex.names().into_iter().find(|group| group.0 == name.utf8());
        let Some((end, (_, numbers))) = end.zip(group) else {
            return Err(vm.refuse(Class::Invregex, "the regular expression has no group named by", name.into()));
        };
        parts.push(Part::Groups(numbers));
        (start, index) = (end + 1, end + 1);
    }
    Ok(parts)
}

/// A negative count is no limit.
fn limit(count: i64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}

crate::builtins! { Re;
    /// Like `match`, for the first match that starts at or after `from`. With `\G` in front, it must start there.
    #[addition]
    fn search(vm, regex: Pattern, string: Text, from: i64 = 0) -> Option<Vector> {
        regex.find_once(vm, &string, from, offsets_of)
    }

    /// A table of what each `(?<name>…)` holds in the first match (nil if unused), or nil.
    #[addition]
    fn named_groups(vm, regex: Pattern, string: Text, from: i64 = 0) -> Option<Table> {
        regex.find_once(vm, &string, from, |vm, matcher| {
            let table = vm.new_table();
            for (name, numbers) in regex.names() {
                let group = captured(matcher, &numbers).map(|range| substring(vm, string.elements(), range)).transpose()?;
                let name = vm.new_string(&name)?;
                table.insert(vm, name.into(), group.into())?;
            }
            Ok(table)
        })
    }

    /// A regular expression that matches just `string`.
    #[addition]
    fn escape(vm, string: Text) -> Text {
        let mut out = TextBuffer::default();
        for code in string.codes() {
            if u8::try_from(code).is_ok_and(|byte| b"\\^$.|?*+()[]{}-&# \t\n\r\x0b\x0c".contains(&byte)) {
                out.push('\\'.into());
            }
            out.push(code);
        }
        out.to_text(vm)
    }
}

pub mod hidden {
    use super::*;

    crate::builtins! { Hidden;
        /// `re.replace` with a template.
        fn re_replace(vm, regex: Pattern, string: Text, template: Text, count: i64) -> Text {
            let (parts, mut matcher, mut out) = (parts_of(vm, &regex, template)?, regex.matcher(&string), TextBuffer::default());
            let (mut from, mut copied) = (0, 0);
            for _ in 0..limit(count) {
                let Some(found) = matcher.find(vm, from, Behind::Seen)? else { break };
                out.push_all(string.elements().part(copied..found.start));
                for part in &parts {
                    let characters = match part {
                        Part::Own(run) => template.elements().part(run.clone()),
                        Part::Groups(numbers) => string.elements().part(captured(&mut matcher, numbers).unwrap_or_default()),
                    };
                    out.check_room(vm, characters.len())?;
                    out.push_all(characters);
                }
                (from, copied) = (after(&found), found.end);
            }
            out.push_all(string.elements().part(copied..string.len()));
            out.to_text(vm)
        }

        /// The text before the first match, its groups, the text before the next, and so on to the text after the last.
        fn re_cut(vm, regex: Pattern, string: Text, count: i64) -> Vector {
            let (mut matcher, mut pieces) = (regex.matcher(&string), VectorBuilder::with_capacity(vm, Element::Value, 4)?);
            let (mut from, mut copied) = (0, 0);
            for _ in 0..limit(count) {
                let Some(found) = matcher.find(vm, from, Behind::Seen)? else { break };
                check_pieces(vm, pieces.len() * (1 + matcher.group_count()))?;
                for piece in [substring(vm, string.elements(), copied..found.start)?, groups_of(vm, &mut matcher, string)?] {
                    pieces.push(vm, piece.into())?;
                }
                (from, copied) = (after(&found), found.end);
            }
            let rest = substring(vm, string.elements(), copied..string.len())?;
            pieces.push(vm, rest.into()).map(|()| pieces.finish())
        }
    }
}
