//! Ties the C to the Dino source, for people and for debuggers.

use std::fmt::Write;

use crate::bytecode::{Position, SourceFile};

/// Directives start here, out of the reader's way.
const MARGIN: usize = 104;

pub struct Line {
    pub text: String,
    pub position: Option<Position>,
}

/// With `files`, each source line is quoted above its code, and each line of C has a `#line` that points to it.
pub fn join(lines: &[Line], files: Option<&[SourceFile]>) -> String {
    let (mut c, mut last) = (String::new(), None);
    for line in lines {
        let position = line.position.filter(|position| position.line > 0);
        if let Some((position, file)) = position.and_then(|it| Some((it, files?.get(usize::from(it.file))?))) {
            let previous = last.replace((position.file, position.line));
            // Writing to a string cannot fail.
            if previous != last && line.text.starts_with(' ') {
                let _ = writeln!(c, "    /* {} */", quote(file, position.line));
            }
            let is_same_file = previous.is_some_and(|previous| previous.0 == position.file);
            let name = if is_same_file { String::new() } else { format!(" \"{}\"", escape(&file.name)) };
            let _ = writeln!(c, "{:MARGIN$}#line {}{name}", "", position.line);
        }
        c += &line.text;
        c.push('\n');
    }
    c
}

fn quote(file: &SourceFile, line: u32) -> String {
    let text = file.text.as_deref().and_then(|text| text.lines().nth(line as usize - 1)).unwrap_or_default();
    format!("{}:{line}: {}", comment_text(file.name.rsplit('/').next().unwrap_or_default()), comment_text(text))
}

/// Any text, as the inside of a C string.
fn escape(text: &str) -> String {
    let spell = |byte: u8| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/._- ".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    text.bytes().map(spell).collect()
}

/// Any text, made harmless inside a C comment.
fn comment_text(text: &str) -> String {
    let printable = text.trim().chars().take(140).map(|character| match character {
        ' '..='~' => character,
        _ if character.is_alphanumeric() => character,
        _ => ' ',
    });
    printable.collect::<String>().replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?").replace("??", "? ?")
}
