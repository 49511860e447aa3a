//! What lies between two tokens. The parser passes over it, and the tools that need it read it here.

/// A comment, or a first line that starts with `#!`.
#[derive(Clone, Copy, Debug)]
pub struct Comment<'t> {
    pub text: &'t str,
    /// Its offset in the gap.
    pub start: usize,
    /// How many line breaks come between it and the token or comment before it.
    pub breaks_before: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Gap<'t> {
    pub comments: Vec<Comment<'t>>,
    /// How many line breaks come after the last comment.
    pub breaks_after: usize,
}

impl<'t> Gap<'t> {
    /// `text` is all that the lexer skipped between two tokens.
    pub fn new(text: &'t str) -> Self {
        let (mut gap, mut at) = (Self::default(), 0);
        while let Some(&byte) = text.as_bytes().get(at) {
            let rest = &text[at..];
            at += if let b'/' | b'#' = byte {
                let length = match rest.strip_prefix("/*") {
                    Some(inside) => inside.find("*/").map(|end| end + 4),
                    None => rest.find('\n'),
                };
                let length = length.unwrap_or(rest.len());
                let breaks_before = std::mem::take(&mut gap.breaks_after);
                gap.comments.push(Comment {
                    text: rest[..length].trim_end_matches([' ', '\t', '\r']),
                    start: at,
                    breaks_before,
                });
                length
            } else {
                gap.breaks_after += usize::from(byte == b'\n');
                1
            };
        }
        gap
    }
}
