//! The words and quoted texts of one line, in both directions.

use std::fmt::Write;
use std::str::FromStr;

/// Each escape letter, and the character that it stands for.
const ESCAPES: [(char, char); 6] = [('n', '\n'), ('t', '\t'), ('r', '\r'), ('\\', '\\'), ('"', '"'), ('\'', '\'')];

pub type Parsed<T> = Result<T, String>;

/// Writes any code points between `quote`s, on one line.
pub fn quoted(quote: char, codes: impl IntoIterator<Item = u32>) -> String {
    let mut text = String::from(quote);
    for code in codes {
        let escape = ESCAPES.iter().find(|(_, meaning)| *meaning as u32 == code);
        match (char::from_u32(code), escape) {
            (Some(other @ ('"' | '\'')), _) if other != quote => text.push(other),
            (_, Some((letter, _))) => text.extend(['\\', *letter]),
            (Some(plain), _) if plain.escape_debug().len() == 1 => text.push(plain),
            _ => write!(text, "\\u{{{code:x}}}").unwrap_or_default(),
        }
    }
    text + quote.encode_utf8(&mut [0; 4])
}

pub fn quoted_text(text: &str) -> String {
    quoted('"', text.chars().map(u32::from))
}

/// The rest of a line. Commas and parentheses are there for the eye and count as spaces; `;` starts a comment.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(&'a str);

fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | '(' | ')')
}

impl<'a> Tokens<'a> {
    pub fn new(line: &'a str) -> Self {
        let rest = line.trim_start_matches(is_space);
        Self(if rest.starts_with(';') { "" } else { rest })
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The next token as it is written, or nothing at the end of the line.
    pub fn peek(&self) -> &'a str {
        let end = match self.0.chars().next() {
            Some(quote @ ('"' | '\'')) => {
                let mut escaped = false;
                let closes = |c: char| {
                    let plain = !escaped;
                    escaped = plain && c == '\\';
                    plain && c == quote
                };
                self.0[1..].find(closes).map(|at| at + 2)
            }
            _ => self.0.find(|c| is_space(c) || c == ';'),
        };
        &self.0[..end.unwrap_or(self.0.len())]
    }

    /// Takes the next token if `convert` can make `what` of it.
    pub fn take<T>(&mut self, what: &str, convert: impl FnOnce(&'a str) -> Option<T>) -> Parsed<T> {
        let token = self.peek();
        if token.is_empty() {
            return Err(format!("expected {what} before the end of the line"));
        }
        let value = convert(token).ok_or_else(|| format!("expected {what}, found `{}`", shown(token)))?;
        *self = Self::new(&self.0[token.len()..]);
        Ok(value)
    }

    pub fn word(&mut self, what: &str) -> Parsed<&'a str> {
        self.take(what, Some)
    }

    pub fn accept(&mut self, word: &str) -> bool {
        self.peek() == word && self.word(word).is_ok()
    }

    pub fn expect(&mut self, word: &str) -> Parsed<()> {
        self.take(&format!("`{word}`"), |token| (token == word).then_some(()))
    }

    pub fn number<T: FromStr>(&mut self) -> Parsed<T> {
        self.take("a number in range", |token| token.parse().ok())
    }

    pub fn text(&mut self) -> Parsed<String> {
        self.take("a quoted text", |token| unquoted('"', token)?.into_iter().map(char::from_u32).collect())
    }

    pub fn finish(&self) -> Parsed<()> {
        if self.is_empty() { Ok(()) } else { Err(format!("unexpected `{}`", shown(self.peek()))) }
    }
}

/// A token as a message may show it.
pub fn shown(token: &str) -> String {
    token.chars().take(60).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c }).collect()
}

pub fn unquoted(quote: char, token: &str) -> Option<Vec<u32>> {
    let mut rest = token.strip_prefix(quote)?.strip_suffix(quote)?.chars();
    let mut codes = Vec::new();
    while let Some(c) = rest.next() {
        if c != '\\' {
            codes.push(c.into());
        } else if let Some(hexadecimal) = rest.as_str().strip_prefix("u{") {
            let (digits, after) = hexadecimal.split_once('}')?;
            codes.push(u32::from_str_radix(digits, 16).ok()?);
            rest = after.chars();
        } else {
            let letter = rest.next()?;
            codes.push(ESCAPES.iter().find(|escape| escape.0 == letter)?.1.into());
        }
    }
    Some(codes)
}
