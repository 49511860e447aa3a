//! Splits text into tokens, one at a time. `literal` reads their values.

use super::ast::{BinaryOp, TypeName};

/// How deep interpolated strings may stand in each other's holes.
const MAX_HOLE_DEPTH: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tok {
    End,
    Ident,
    /// Decimal digits that surely fit an int: the common case of `Number`.
    SmallInt,
    Number,
    Char,
    String,
    RawString,
    /// `$"…"` or its raw form, with all its holes.
    Interpolation,
    CCode,
    Stray,
    OpenComment,
    OpenCCode,
    OpenString,
    OpenRawString,

    Binary(BinaryOp),
    AssignWith(BinaryOp),
    Fold(BinaryOp),
    Type(TypeName),
    Assign,
    Increment,
    Decrement,
    AndAnd,
    OrOr,
    Bang,
    Tilde,
    Hash,
    Question,
    Colon,
    Semicolon,
    Comma,
    Dot,
    Ellipsis,
    LeftParen,
    RightParen,
    LeftBracket,
    RightBracket,
    LeftBrace,
    RightBrace,

    Underscore,
    Break,
    Case,
    Catch,
    Continue,
    Else,
    Expose,
    Extern,
    Final,
    For,
    Former,
    Friend,
    If,
    Later,
    New,
    Nil,
    Pmatch,
    Priv,
    Pub,
    Return,
    Rmatch,
    This,
    Throw,
    Try,
    Use,
    Val,
    Var,
    Wait,
}

macro_rules! keywords {
    ($($text:literal => $token:expr,)*) => {
        /// The reserved words.
        pub const KEYWORDS: &[&str] = &[$($text),*];

        #[inline(never)]
        fn word(text: &str) -> Tok {
            match text {
                $($text => $token,)*
                _ => Tok::Ident,
            }
        }
    };
}

keywords! {
    "_" => Tok::Underscore,
    "break" => Tok::Break,
    "case" => Tok::Case,
    "catch" => Tok::Catch,
    "char" => Tok::Type(TypeName::Char),
    "class" => Tok::Type(TypeName::Class),
    "continue" => Tok::Continue,
    "else" => Tok::Else,
    "expose" => Tok::Expose,
    "extern" => Tok::Extern,
    "fiber" => Tok::Type(TypeName::Fiber),
    "final" => Tok::Final,
    "float" => Tok::Type(TypeName::Float),
    "for" => Tok::For,
    "former" => Tok::Former,
    "friend" => Tok::Friend,
    "fun" => Tok::Type(TypeName::Fun),
    "hide" => Tok::Type(TypeName::Hide),
    "hideblock" => Tok::Type(TypeName::HideBlock),
    "if" => Tok::If,
    "in" => Tok::Binary(BinaryOp::In),
    "int" => Tok::Type(TypeName::Int),
    "later" => Tok::Later,
    "long" => Tok::Type(TypeName::Long),
    "new" => Tok::New,
    "nil" => Tok::Nil,
    "obj" => Tok::Type(TypeName::Obj),
    "pmatch" => Tok::Pmatch,
    "priv" => Tok::Priv,
    "pub" => Tok::Pub,
    "return" => Tok::Return,
    "rmatch" => Tok::Rmatch,
    "tab" => Tok::Type(TypeName::Tab),
    "this" => Tok::This,
    "thread" => Tok::Type(TypeName::Thread),
    "throw" => Tok::Throw,
    "try" => Tok::Try,
    "type" => Tok::Type(TypeName::Type),
    "use" => Tok::Use,
    "val" => Tok::Val,
    "var" => Tok::Var,
    "vec" => Tok::Type(TypeName::Vec),
    "wait" => Tok::Wait,
}

/// A token and its byte range in the text. It fits a register, since parsers pass it around all the time.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub struct Token {
    pub start: u32,
    pub kind: Tok,
    /// Its greatest value stands for any greater length.
    length: u16,
}

impl Token {
    #[inline]
    pub fn end(self, text: &str) -> usize {
        #[cold]
        fn measure(text: &str, start: usize) -> usize {
            scan(text, start).2
        }
        let start = self.start as usize;
        start + if self.length < u16::MAX { self.length.into() } else { measure(text, start) }
    }
}

/// For each first byte, one bit for each length that a keyword has.
const KEYWORD_LENGTHS: [u16; 256] = {
    let (mut table, mut index) = ([0; 256], 0);
    while index < KEYWORDS.len() {
        table[KEYWORDS[index].as_bytes()[0] as usize] |= 1 << KEYWORDS[index].len();
        index += 1;
    }
    table
};

const IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

/// Whether the whole text is one name.
pub fn is_name(text: &str) -> bool {
    scan(text, 0) == (Tok::Ident, 0, text.len())
}

/// The first token at or after the offset `start`.
pub fn next_token(text: &str, start: usize) -> Token {
    let (kind, start, length) = scan(text, start);
    Token { kind, start: start as u32, length: length.min(u16::MAX.into()) as u16 }
}

/// The kind, start and length of the next token.
#[inline(always)]
fn scan(text: &str, mut start: usize) -> (Tok, usize, usize) {
    let bytes = text.as_bytes();
    let (kind, length) = loop {
        // One space between tokens is so common that it should not cost a turn of the loop.
        start += usize::from(bytes.get(start) == Some(&b' '));
        let rest = &bytes[start..];
        match rest {
            [] => break (Tok::End, 0),
            [b' ' | b'\t'..=b'\r', ..] => start += 1,
            [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => {
                let length = span(rest, |byte| IS_WORD_BYTE[byte as usize]);
                let is_name = !rest[length - 1].is_ascii_lowercase() && length > 1
                    || KEYWORD_LENGTHS[rest[0] as usize] >> length.min(15) & 1 == 0;
                break (if is_name { Tok::Ident } else { word(&text[start..start + length]) }, length);
            }
            [b'0'..=b'9', ..] => break number(rest),
            [b'/', b'/', ..] => start += line_length(rest),
            [b'#', b'!', ..] if start == 0 => start += line_length(rest),
            [b'/', b'*', ..] => match bracketed_length(rest, b"*/") {
                Some(length) => start += length,
                None => break (Tok::OpenComment, rest.len()),
            },
            _ => break symbol(rest),
        }
    };
    (kind, start, length)
}

#[inline]
fn span(bytes: &[u8], accept: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !accept(byte)).unwrap_or(bytes.len())
}

#[inline(never)]
fn line_length(bytes: &[u8]) -> usize {
    memchr::memchr(b'\n', bytes).unwrap_or(bytes.len())
}

/// The length of something between two-byte brackets, these included.
#[inline(never)]
fn bracketed_length(bytes: &[u8], closing: &[u8; 2]) -> Option<usize> {
    memchr::memmem::find(&bytes[2..], closing).map(|at| at + 4)
}

#[inline]
fn number(bytes: &[u8]) -> (Tok, usize) {
    let digits = span(bytes, |byte| byte.is_ascii_digit());
    let goes_on = bytes.get(digits).is_some_and(|&byte| IS_WORD_BYTE[byte as usize] || byte == b'.');
    if !goes_on && digits <= 18 && (bytes[0] != b'0' || digits == 1) {
        (Tok::SmallInt, digits)
    } else {
        (Tok::Number, super::literal::number_length(bytes))
    }
}

#[inline(always)]
fn symbol(bytes: &[u8]) -> (Tok, usize) {
    use BinaryOp::*;
    let operator = |op, length| match bytes.get(length) {
        Some(b'=') => (Tok::AssignWith(op), length + 1),
        _ => (Tok::Binary(op), length),
    };
    let c_code = |closing| bracketed_length(bytes, closing).map_or((Tok::OpenCCode, bytes.len()), |n| (Tok::CCode, n));
    match bytes {
        [b';', ..] => (Tok::Semicolon, 1),
        [b',', ..] => (Tok::Comma, 1),
        [b'(', ..] => (Tok::LeftParen, 1),
        [b')', ..] => (Tok::RightParen, 1),
        [b'[', ..] => (Tok::LeftBracket, 1),
        [b']', ..] => (Tok::RightBracket, 1),
        [b'{', ..] => (Tok::LeftBrace, 1),
        [b'}', ..] => (Tok::RightBrace, 1),
        [b'?', ..] => (Tok::Question, 1),
        [b':', ..] => (Tok::Colon, 1),
        [b'~', ..] => (Tok::Tilde, 1),
        [b'#', ..] => (Tok::Hash, 1),
        [b'=', b'=', b'=', ..] => (Tok::Binary(Identical), 3),
        [b'=', b'=', ..] => (Tok::Binary(Equal), 2),
        [b'=', ..] => (Tok::Assign, 1),
        [b'!', b'=', b'=', ..] => (Tok::Binary(NotIdentical), 3),
        [b'!', b'=', ..] => (Tok::Binary(NotEqual), 2),
        [b'!', ..] => (Tok::Bang, 1),
        [b'+', b'+', ..] => (Tok::Increment, 2),
        [b'+', ..] => operator(Add, 1),
        [b'-', b'-', ..] => (Tok::Decrement, 2),
        [b'-', ..] => operator(Subtract, 1),
        [b'*', ..] => operator(Multiply, 1),
        [b'/', ..] => operator(Divide, 1),
        [b'%', b'{', ..] => c_code(b"%}"),
        [b'%', b'<', ..] => c_code(b"%>"),
        [b'%', ..] => operator(Remainder, 1),
        [b'@', ..] => operator(Concat, 1),
        [b'^', ..] => operator(BitXor, 1),
        [b'&', b'&', ..] => (Tok::AndAnd, 2),
        [b'&', ..] => operator(BitAnd, 1),
        [b'|', b'|', ..] => (Tok::OrOr, 2),
        [b'|', ..] => operator(BitOr, 1),
        [b'<', b'<', ..] => operator(ShiftLeft, 2),
        [b'<', b'=', ..] => (Tok::Binary(LessEqual), 2),
        [b'<', ..] => (Tok::Binary(Less), 1),
        [b'>', b'>', b'>', ..] => operator(ShiftRightLogical, 3),
        [b'>', b'>', ..] => operator(ShiftRight, 2),
        [b'>', b'=', ..] => (Tok::Binary(GreaterEqual), 2),
        [b'>', ..] => (Tok::Binary(Greater), 1),
        [b'.', b'.', b'.', ..] => (Tok::Ellipsis, 3),
        [b'.', b'+', ..] => (Tok::Fold(Add), 2),
        [b'.', b'*', ..] => (Tok::Fold(Multiply), 2),
        [b'.', b'&', ..] => (Tok::Fold(BitAnd), 2),
        [b'.', b'^', ..] => (Tok::Fold(BitXor), 2),
        [b'.', b'|', ..] => (Tok::Fold(BitOr), 2),
        [b'.', b'@', ..] => (Tok::Fold(Concat), 2),
        [b'.', ..] => (Tok::Dot, 1),
        [b'"', ..] => quoted(bytes, Tok::String),
        [b'\'', ..] => quoted(bytes, Tok::Char),
        [b'`', ..] => quoted(bytes, Tok::RawString),
        [b'$', b'"' | b'`', ..] => interpolation(bytes, 0, &mut |_| {}),
        _ => (Tok::Stray, 1 + span(&bytes[1..], |byte| byte & 0xc0 == 0x80)),
    }
}

#[inline(never)]
fn quoted(bytes: &[u8], kind: Tok) -> (Tok, usize) {
    let mut at = 1;
    loop {
        match (kind, &bytes[at..]) {
            (Tok::RawString, []) => return (Tok::OpenRawString, at),
            (Tok::String | Tok::Char, [] | [b'\n', ..]) => return (Tok::OpenString, at),
            (Tok::RawString, [b'`', b'`', ..]) | (Tok::String | Tok::Char, [b'\\', _, ..]) => at += 2,
            (_, [byte, ..]) if *byte == bytes[0] => return (kind, at + 1),
            _ => at += 1,
        }
    }
}

/// A `{value}` or `{value:%format}` of an interpolated string, by offsets in the token.
#[derive(Clone, Copy)]
pub struct Hole {
    pub open: usize,
    /// The `:` before the format.
    pub colon: Option<usize>,
    pub close: usize,
}

/// The holes of a [`Tok::Interpolation`].
pub fn holes(token: &str) -> Vec<Hole> {
    let mut holes = Vec::new();
    interpolation(token.as_bytes(), 0, &mut |hole| holes.push(hole));
    holes
}

#[inline(never)]
fn interpolation(bytes: &[u8], depth: u32, found: &mut dyn FnMut(Hole)) -> (Tok, usize) {
    let (is_raw, mut at) = (bytes[1] == b'`', 2);
    loop {
        match &bytes[at..] {
            [] if is_raw => return (Tok::OpenRawString, at),
            [] => return (Tok::OpenString, at),
            [b'\n', ..] if !is_raw => return (Tok::OpenString, at),
            [b'\\', _, ..] if !is_raw => at += 2,
            [b'`', b'`', ..] if is_raw => at += 2,
            [b'{', b'{', ..] => at += 2,
            [b'{', ..] => match hole(bytes, at, depth) {
                Some(hole) => {
                    found(hole);
                    at = hole.close + 1;
                }
                None => return (Tok::OpenString, at + line_length(&bytes[at..])),
            },
            [byte, ..] if *byte == bytes[1] => return (Tok::Interpolation, at + 1),
            _ => at += 1,
        }
    }
}

/// The hole that starts at `open`, if it ends on the same line.
fn hole(bytes: &[u8], open: usize, depth: u32) -> Option<Hole> {
    let (mut at, mut braces) = (open + 1, 0u32);
    loop {
        let rest = &bytes[at..];
        let (kind, length) = match rest {
            [] | [b'\n', ..] => return None,
            [b'}', ..] if braces == 0 => return Some(Hole { open, colon: None, close: at }),
            [b':', b'%', ..] if braces == 0 => {
                let close = at + span(rest, |byte| !matches!(byte, b'}' | b'\n') && byte != bytes[1]);
                return (bytes.get(close) == Some(&b'}')).then_some(Hole { open, colon: Some(at), close });
            }
            [b'$', b'"' | b'`', ..] if depth >= MAX_HOLE_DEPTH => return None,
            [b'$', b'"' | b'`', ..] => interpolation(rest, depth + 1, &mut |_| {}),
            [b'"' | b'\'' | b'`' | b'{' | b'}', ..] => symbol(rest),
            _ => (Tok::Stray, 1),
        };
        match kind {
            Tok::OpenString | Tok::OpenRawString => return None,
            Tok::LeftBrace => braces += 1,
            Tok::RightBrace => braces -= 1,
            _ => {}
        }
        at += length;
    }
}
