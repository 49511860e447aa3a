//! The parts of the spaces that are written in Dino.

use super::Space;

/// A file of the library. A program pays for it only if it names something that the file declares.
#[derive(Debug)]
pub struct Source {
    pub space: Space,
    /// What positions in it show as the file's name.
    pub name: &'static str,
    pub text: &'static str,
    /// Its public names. Each such declaration starts a line.
    pub names: &'static [&'static str],
    /// Not in Dino 0.97: see [`super::LibraryName::is_addition`].
    pub is_addition: bool,
}

macro_rules! source {
    ($space:ident, $name:literal) => {
        Source {
            space: Space::$space,
            name: $name,
            text: include_str!(concat!($name, ".d")),
            names: {
                const FOUND: ([&str; MOST_NAMES], usize) = declared_names(include_str!(concat!($name, ".d")));
                FOUND.0.split_at(FOUND.1).0
            },
            is_addition: true,
        }
    };
}

pub static SOURCES: &[Source] = &[
    Source { is_addition: false, ..source!(Lang, "lang") },
    Source { is_addition: false, ..source!(Yaep, "yaep") },
    source!(Lang, "collections"),
    source!(Lang, "queue"),
    source!(Binary, "binary"),
    source!(Csv, "csv"),
    source!(Json, "json"),
    source!(Re, "re"),
    source!(Path, "path"),
    source!(Process, "process"),
    source!(Script, "script"),
    source!(Sync, "sync"),
    source!(Parallel, "parallel"),
];

const MOST_NAMES: usize = 16;

const fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let mut index = 0;
    while index < prefix.len() {
        if index == text.len() || text.as_bytes()[index] != prefix.as_bytes()[index] {
            return None;
        }
        index += 1;
    }
    Some(text.split_at(index).1)
}

/// The name that is declared at the very start of `text`.
const fn declared_name(text: &str) -> Option<&str> {
    const KEYWORDS: [&str; 6] = ["fun ", "class ", "final class ", "val ", "var ", "obj "];
    let mut keyword = 0;
    while keyword < KEYWORDS.len() {
        if let Some(rest) = after(text, KEYWORDS[keyword]) {
            let mut length = 0;
            while rest.as_bytes()[length].is_ascii_alphanumeric() || rest.as_bytes()[length] == b'_' {
                length += 1;
            }
            return Some(rest.split_at(length).0);
        }
        keyword += 1;
    }
    None
}

/// This runs when Dino is built, so that looking a name up reads no source.
const fn declared_names(text: &str) -> ([&str; MOST_NAMES], usize) {
    let (mut names, mut count, mut index) = ([""; MOST_NAMES], 0, 0);
    while index < text.len() {
        if (index == 0 || text.as_bytes()[index - 1] == b'\n')
            && let Some(name) = declared_name(text.split_at(index).1)
        {
            names[count] = name;
            count += 1;
        }
        index += 1;
    }
    (names, count)
}
