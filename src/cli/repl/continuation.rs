//! Whether an input goes on in the next line.

use crate::syntax::ast::StmtKind;
use crate::syntax::{Included, Options, Parsed, Workspace};

fn ask_parser(text: &str, question: impl FnOnce(Parsed) -> bool) -> bool {
    let workspace = Workspace::new(Options { interactive: true, ..Options::default() });
    workspace.load_text("", text).is_ok_and(|file| question(workspace.parse(file, &mut Included::default())))
}

/// The lines of one input. The parser reads them all each time that it is asked, so once there are many, it is asked
/// only where the input could end, and whenever their number has doubled.
#[derive(Default)]
pub struct Lines {
    text: String,
    count: usize,
    open_brackets: isize,
    /// What ends the comment, the raw string or the C code that is open.
    awaited: Option<&'static str>,
    /// Whether the last token may be the last of an input.
    may_end: bool,
}

impl Lines {
    /// `line` has its ending.
    pub fn add(&mut self, line: &str) {
        self.text += line;
        self.count += 1;
        let mut rest = line;
        while let Some(next) = rest.chars().next() {
            if let Some(ending) = self.awaited {
                let Some((_, after)) = rest.split_once(ending) else { return };
                (rest, self.awaited) = (after, None);
                continue;
            }
            let opened =
                [("/*", "*/"), ("//", "\n"), ("%{", "%}"), ("`", "`")].into_iter().find(|it| rest.starts_with(it.0));
            if let Some((opening, ending)) = opened {
                (rest, self.awaited) = (&rest[opening.len()..], Some(ending));
                self.may_end |= next != '/';
                continue;
            }
            rest = &rest[next.len_utf8()..];
            match next {
                '(' | '[' | '{' => self.open_brackets += 1,
                ')' | ']' | '}' => self.open_brackets -= 1,
                '"' | '\'' => {
                    let mut is_escaped = false;
                    let closes = |it| {
                        let was_escaped = is_escaped;
                        is_escaped = it == '\\' && !was_escaped;
                        it == next && !was_escaped
                    };
                    rest = rest.split_once(closes).map_or("", |parts| parts.1);
                }
                _ if next.is_whitespace() => continue,
                _ => {}
            }
            self.may_end = !",*/%@&|^=<>?:.".contains(next)
                && (!"+-".contains(next) || line[..line.len() - rest.len() - 1].ends_with(next));
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_long(&self) -> bool {
        self.count > 64
    }

    pub fn is_unfinished(&self) -> bool {
        let is_open = self.open_brackets > 0 || self.awaited.is_some() || !self.may_end;
        self.is_long() && is_open && !self.count.is_power_of_two() || is_unfinished(&self.text)
    }
}

/// Whether `text` cannot be run as it stands, but more lines may complete it.
fn is_unfinished(text: &str) -> bool {
    let lacks_body = |parsed: &Parsed| {
        let last = parsed.statements.last().map(|statement| &statement.kind);
        matches!(last, Some(StmtKind::Function(function)) if function.body.is_none()) && accepts(text, "{}")
    };
    ask_parser(text, |parsed| parsed.incomplete || lacks_body(&parsed))
}

/// Whether `text` ends in a statement that a line which starts with `else` or `catch` would extend.
pub fn is_extensible(text: &str) -> bool {
    accepts(text, "else;") || accepts(text, "catch (except) {}")
}

pub fn is_extension(line: &str) -> bool {
    matches!(line.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next(), Some("else" | "catch"))
}

fn accepts(text: &str, sequel: &str) -> bool {
    ask_parser(&format!("{text}\n{sequel}"), |parsed| parsed.problems.is_empty())
}
