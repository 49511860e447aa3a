//! The C unit of one source file: the header and the file's fragments. The wrappers of its typed externs follow.

use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::time::Duration;

use super::HEADER;
use super::earlier::Inheritance;
use crate::bytecode::{Extern, Program, SourceFile};
use crate::native::Unit;

/// The standard is named because compilers differ in their default, and C23 refuses much older code.
/// `-Bsymbolic` keeps a function of the fragments from being replaced by its namesake in the C library.
const FLAGS: &[&str] =
    &["-std=gnu17", "-O2", "-fno-strict-aliasing", "-fno-plt", "-fno-semantic-interposition", "-Wl,-Bsymbolic"];
const TIMEOUT: Duration = Duration::from_secs(30);

/// The typed externs that unit `index` wraps, each with its own index.
pub fn typed_externs(program: &Program, index: u32) -> impl Iterator<Item = (u32, &Extern)> {
    let is_ours = move |(_, it): &(u32, &Extern)| it.kind.unit() == Some(index);
    (0..).zip(&program.externs).filter(is_ours)
}

/// The file and line of a unit's first fragment or typed extern.
pub fn start(program: &Program, index: u32) -> (&SourceFile, u32) {
    let unit = &program.c_units[index as usize];
    let first_extern = || Some(typed_externs(program, index).next()?.1.position.line);
    let line = unit.fragments.first().map(|fragment| fragment.0).or_else(first_extern);
    (&program.files[usize::from(unit.file)], line.unwrap_or(1))
}

/// Each fragment of a unit, as unit, line and text.
pub fn fragments(program: &Program, index: u32) -> impl Iterator<Item = (u32, u32, &str)> {
    program.c_units[index as usize].fragments.iter().map(move |(line, text)| (index, *line, text.as_str()))
}

/// `directory` is what relative paths start from.
pub fn assemble(program: &Program, index: u32, directory: &Path, inherited: &Inheritance) -> Unit {
    let file = Path::new(&start(program, index).0.name);
    let texts: Vec<&str> = inherited.fragments(program).chain(fragments(program, index)).map(|it| it.2).collect();
    let mut source = format!("{}#line 1 \"d_api.h\"\n{HEADER}", own_names(&texts));
    let mut has_own_headers = false;
    for (owner, line, text) in inherited.fragments(program).chain(fragments(program, index)) {
        source += &line_directive(Path::new(&start(program, owner).0.name), line);
        for line in text.split('\n') {
            match included(line) {
                // Code that is shared with a plugin asks for the header, which is here already and is no file.
                Some(header) if header.get(1..).is_some_and(|rest| rest.starts_with("d_api.h")) => {}
                header => {
                    has_own_headers |= header.is_some_and(|header| !header.starts_with('<'));
                    source += line;
                }
            }
            source.push('\n');
        }
        // A final backslash would swallow the next line.
        source.push('\n');
    }

    let mut unit = Unit::new(file.file_stem().unwrap_or_default().to_string_lossy(), source, FLAGS);
    let extra_flags = extra_flags();
    // The folder is part of the cache's key, so it is named only when it matters.
    if has_own_headers || !extra_flags.is_empty() {
        let beside_file = Path::new(".").join(file.parent().unwrap_or(Path::new("")));
        unit.flags.extend(["-iquote".into(), beside_file.into(), "-iquote".into(), ".".into()]);
        unit.directory = Some(directory.to_owned());
    }
    unit.flags.extend(extra_flags.into_iter().chain(["-lm".into()]));
    Unit { track_headers: true, timeout: Some(TIMEOUT), ..unit }
}

/// Switches off each optional function of the header that the program has no use for, or declares itself.
fn own_names(fragments: &[&str]) -> String {
    let is_word = |character: char| character.is_alphanumeric() || character == '_';
    let follows_type = |before: &str| {
        let before = before.trim_end_matches([' ', '\t', '\n', '*']);
        let word = &before[before.trim_end_matches(is_word).len()..];
        !["", "return", "else", "do"].contains(&word)
    };
    let is_own = |name: &&str| {
        let mut places = fragments.iter().flat_map(|text| text.match_indices(*name).map(|(at, _)| text.split_at(at)));
        let first = places.find(|(_, rest)| rest[name.len()..].trim_start().starts_with('('));
        first.is_none_or(|(before, _)| follows_type(before))
    };
    let optional = HEADER.lines().filter_map(|line| line.strip_prefix("#ifndef DINO_OWN_"));
    optional.filter(is_own).map(|name| format!("#define DINO_OWN_{name}\n")).collect()
}

/// What follows `#include` on a line.
pub fn included(line: &str) -> Option<&str> {
    Some(line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start())
}

/// Split as a shell would. With a quote left open it stays one word, for the compiler to complain of.
fn extra_flags() -> Vec<OsString> {
    let flags = std::env::var_os("DINO_CFLAGS").unwrap_or_default();
    let words = shlex::bytes::split(flags.as_bytes());
    words.map_or_else(|| vec![flags], |words| words.into_iter().map(OsString::from_vec).collect())
}

/// Every byte of the name that could mean something to C is escaped.
fn line_directive(file: &Path, line: u32) -> String {
    let escaped = |&byte: &u8| match byte {
        b'.' | b'/' | b'_' | b'-' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    let name: String = file.as_os_str().as_bytes().iter().map(escaped).collect();
    format!("#line {} \"{name}\"\n", line.clamp(1, i32::MAX as u32))
}
