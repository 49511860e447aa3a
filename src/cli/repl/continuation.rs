//! Whether an input goes on in the next line.

use crate::syntax::ast::StmtKind;
use crate::syntax::{Included, Options, Parsed, Workspace};

fn ask_parser(text: &str, question: impl FnOnce(Parsed) -> bool) -> bool {
    let workspace = Workspace::new(Options { interactive: true, ..Options::default() });
    workspace.load_text("", text).is_ok_and(|file| question(workspace.parse(file, &mut Included::default())))
}

/// Whether `text` cannot be run as it stands, but more lines may complete it.
pub fn is_unfinished(text: &str) -> bool {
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
