//! From the bytes of a source file to its text.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use nom::Parser;
use nom::bytes::complete::{tag, take_until, take_while1};
use nom::character::complete::space0;
use nom::sequence::preceded;

use super::{Diagnostic, Location, Pos, SourceFile, Workspace};
use crate::encoding::{self, Converter};

/// The most source text that one program may have.
pub(super) const MAX_SOURCE_BYTES: usize = 1 << 30;

pub(super) fn too_large(name: &str) -> Diagnostic {
    Diagnostic::error(None, format!("`{name}` takes the program past the limit of 1 GiB of source text"))
}

pub(super) fn load<'a>(
    workspace: &'a Workspace,
    path: &Path,
    included_at: Option<Pos>,
) -> Result<&'a SourceFile, Diagnostic> {
    let (name, folder) = (path.to_string_lossy(), path.parent().unwrap_or(Path::new("")).to_owned());
    if let Some(text) = unsaved(workspace, path) {
        return workspace.sources.add(&name, Some(folder), text.to_owned(), included_at);
    }
    let unreadable = |error| Diagnostic::error(None, format!("cannot read `{name}`: {error}"));
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len() as usize;
    if size >= MAX_SOURCE_BYTES {
        return Err(too_large(&name));
    }
    let mut bytes = Vec::with_capacity(size + 1);
    file.take(MAX_SOURCE_BYTES as u64).read_to_end(&mut bytes).map_err(unreadable)?;
    add(workspace, &name, folder, bytes, included_at)
}

pub(super) fn unsaved<'a>(workspace: &'a Workspace, path: &Path) -> Option<&'a str> {
    let unsaved = Some(&workspace.options.unsaved).filter(|unsaved| !unsaved.is_empty())?;
    unsaved.get(&super::canonical(path)).map(|text| &**text)
}

pub(super) fn add<'a>(
    workspace: &'a Workspace,
    name: &str,
    folder: PathBuf,
    bytes: Vec<u8>,
    included_at: Option<Pos>,
) -> Result<&'a SourceFile, Diagnostic> {
    let encoding = workspace.encoding_of(&bytes);
    let text = decode(bytes, &encoding).map_err(|(before, message)| {
        let line = before.rsplit('\n').next().unwrap_or("");
        let (number, column) = (before.matches('\n').count() + 1, line.chars().count() + 1);
        Diagnostic::error(Some(Location::new(name, number as u32, column as u32, Some(line))), message)
    })?;
    workspace.sources.add(name, Some(folder), text, included_at)
}

/// The name in `-*- coding: NAME -*-` on one of the first two lines.
pub(super) fn declared_encoding(bytes: &[u8]) -> Option<String> {
    fn declaration(line: &[u8]) -> nom::IResult<&[u8], &[u8]> {
        let name = take_while1(|byte: u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(&byte));
        preceded((take_until("-*-"), take_until("coding:"), tag("coding:"), space0), name).parse(line)
    }
    let (_, name) = bytes.split(|&byte| byte == b'\n').take(2).find_map(|line| declaration(line).ok())?;
    Some(String::from_utf8_lossy(name).trim_end_matches('-').to_owned())
}

/// On failure, returns the text before the fault and a message.
fn decode(bytes: Vec<u8>, name: &str) -> Result<String, (String, String)> {
    let invalid = |before: &[u8]| {
        let advice = "save it as UTF-8, or name its encoding in a first line like `// -*- coding: latin1 -*-`";
        (String::from_utf8_lossy(before).into_owned(), format!("the file is not valid {name}; {advice}"))
    };
    if encoding::is_raw(name) {
        return Ok(bytes.into_iter().map(char::from).collect());
    }
    let utf8 = if encoding::is_utf8(name) {
        bytes
    } else {
        let Some(mut converter) = Converter::new(name, "UTF-8") else {
            return Err((String::new(), format!("unknown encoding `{name}`")));
        };
        if encoding::extends_ascii(name) != Some(true) {
            return Err((String::new(), format!("a program cannot be in `{name}`, which does not extend ASCII")));
        }
        let mut converted = Vec::new();
        converter.convert(&bytes, &mut converted).map_err(|_| invalid(&converted))?;
        converter.finish(&mut converted);
        converted
    };
    String::from_utf8(utf8).map_err(|error| invalid(&error.as_bytes()[..error.utf8_error().valid_up_to()]))
}

/// The opposite of decoding. Fails if the encoding lacks one of the characters.
pub fn encode(text: &str, name: &str) -> Option<Vec<u8>> {
    if encoding::is_utf8(name) {
        return Some(text.into());
    } else if encoding::is_raw(name) {
        return text.chars().map(|character| u8::try_from(character).ok()).collect();
    }
    let (mut converter, mut bytes) = (Converter::new("UTF-8", name)?, Vec::new());
    converter.convert(text.as_bytes(), &mut bytes).ok()?;
    converter.finish(&mut bytes);
    Some(bytes)
}
