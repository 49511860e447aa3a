//! The protocol's positions, which count lines from 0 and columns in UTF-16 units, and its names for files.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::{Value, json};

use crate::syntax::{Pos, SourceFile, next_token};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// A document that is no file gets its URI as a relative path.
pub fn path_of(uri: &str) -> PathBuf {
    let path = uri.strip_prefix("file://").map_or(uri, |rest| rest.strip_prefix("localhost").unwrap_or(rest));
    crate::syntax::canonical(OsString::from_vec(percent_decode_str(path).collect()).as_ref())
}

pub fn uri_of(path: &Path) -> String {
    format!("file://{}", percent_encode(path.as_os_str().as_bytes(), ESCAPED))
}

pub fn utf16_length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// A position past the end of its line, or of the text, stands for that end.
pub fn offset_in(text: &str, position: &Value) -> usize {
    let number = |key: &str| position[key].as_u64().unwrap_or(0) as usize;
    let mut starts = std::iter::once(0).chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
    let start = starts.nth(number("line")).unwrap_or(text.len());
    let (line, mut units) = (text[start..].lines().next().unwrap_or(""), 0);
    let past = line.char_indices().find(|&(_, character)| {
        units += character.len_utf16();
        units > number("character")
    });
    start + past.map_or(line.len(), |found| found.0)
}

pub fn pos_in(file: &SourceFile, position: &Value) -> Pos {
    Pos(file.start.0 + offset_in(&file.text, position) as u32)
}

pub fn offset_of(file: &SourceFile, pos: Pos) -> usize {
    (pos.0 - file.start.0) as usize
}

pub fn position(file: &SourceFile, offset: usize) -> Value {
    let offset = file.text.floor_char_boundary(offset);
    let line = file.line_starts().partition_point(|&start| start as usize <= offset) - 1;
    json!({ "line": line, "character": utf16_length(&file.text[file.line_starts()[line] as usize..offset]) })
}

pub fn range(file: &SourceFile, start: usize, end: usize) -> Value {
    json!({ "start": position(file, start), "end": position(file, end) })
}

/// That of the token at `pos`, up to the end of its line. It is empty if no token starts there.
pub fn token_range(file: &SourceFile, pos: Pos) -> Value {
    let start = file.text.floor_char_boundary(offset_of(file, pos));
    let token = next_token(&file.text, start);
    let word = if token.start as usize == start { &file.text[start..token.end(&file.text)] } else { "" };
    range(file, start, start + word.find('\n').unwrap_or(word.len()))
}
