//! The formatter. It walks the tree and the tokens in step, and chooses only the space between the tokens.
//!
//! So no token or comment can be lost or changed, and the result is compared with the source to be sure of that.

mod expression;
mod statement;
mod writer;

use self::writer::Writer;
use crate::syntax::{Diagnostic, Diagnostics, Gap, Included, Options, SourceFile, Tok, Workspace, next_token};

const BYTE_ORDER_MARK: &str = "\u{feff}";

fn workspace() -> Workspace {
    Workspace::new(Options { is_alone: true, ..Options::default() }.with_environment())
}

/// Formats the bytes of a source file. Its encoding, its byte-order mark and its kind of line end stay.
pub fn format_bytes(name: &str, bytes: &[u8]) -> Result<Vec<u8>, Diagnostics> {
    let workspace = workspace();
    let text = format_file(&workspace, workspace.load_bytes(name, bytes.to_vec())?, bytes)?;
    let unfit = || Diagnostic::error(None, format!("`{name}` cannot be written in its own encoding")).into();
    crate::syntax::encode(&text, &workspace.encoding_of(bytes)).ok_or_else(unfit)
}

/// The same for text that is already decoded.
pub fn format_text(name: &str, text: &str) -> Result<String, Diagnostics> {
    let workspace = workspace();
    format_file(&workspace, workspace.load_text(name, text)?, text.as_bytes())
}

fn format_file<'a>(workspace: &'a Workspace, file: &'a SourceFile, original: &[u8]) -> Result<String, Diagnostics> {
    let parsed = workspace.parse(file, &mut Included::default());
    if !parsed.problems.is_empty() {
        let errors = parsed.problems.into_iter().map(|problem| workspace.sources.diagnostic(problem)).collect();
        return Err(Diagnostics { errors, incomplete: parsed.incomplete });
    }
    let arena = pretty::Arena::new();
    let mut writer = Writer::new(&arena, file);
    writer.file(parsed.statements);
    let mut text = writer.render();
    if !words(&text).eq(words(&file.text)) {
        return Err(Diagnostic::error(None, format!("`{}` cannot be formatted without changing it", file.name)).into());
    }
    if memchr::memchr(b'\n', original).is_some_and(|first| original[..first].ends_with(b"\r")) {
        text = text.replace('\n', "\r\n");
    }
    if original.starts_with(BYTE_ORDER_MARK.as_bytes()) {
        text.insert_str(0, BYTE_ORDER_MARK);
    }
    Ok(text)
}

/// The tokens and the comments.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let steps = std::iter::successors(Some((0, next_token(text, 0))), |&(_, token)| {
        (token.kind != Tok::End).then(|| (token.end(text), next_token(text, token.end(text))))
    });
    steps.flat_map(|(end, token)| {
        let comments = Gap::new(&text[end..token.start as usize]).comments.into_iter().map(|comment| comment.text);
        comments.chain([&text[token.start as usize..token.end(text)]])
    })
}
