//! The values of numbers, characters and strings.

use bumpalo::Bump;
use bumpalo::collections::Vec;
use nom::branch::alt;
use nom::bytes::complete::{tag, tag_no_case, take_while, take_while_m_n};
use nom::character::complete::{anychar, char, none_of, one_of};
use nom::combinator::{map_opt, opt, recognize};
use nom::sequence::preceded;
use nom::{IResult, Parser};

use super::ast::{ExprKind, LongLiteral};

/// The greatest code that a character may have.
const MAX_CHARACTER: u32 = i32::MAX as u32;

/// The length of the number at the start of `bytes`, which may yet turn out to be malformed.
#[inline(never)]
pub fn number_length(bytes: &[u8]) -> usize {
    fn number(input: &[u8]) -> IResult<&[u8], &[u8]> {
        let decimal = || take_while(|byte: u8| byte.is_ascii_digit() || byte == b'_');
        let hexadecimal = (tag_no_case("0x"), take_while(|byte: u8| byte.is_ascii_hexdigit() || byte == b'_'));
        let fraction = opt((char('.'), decimal()));
        let exponent = opt((one_of("eE"), opt(one_of("+-")), decimal()));
        let whole = alt((recognize(hexadecimal), decimal()));
        recognize((whole, fraction, exponent, opt(one_of("lL")))).parse(input)
    }
    number(bytes).map_or(1, |(_, text)| text.len())
}

pub fn number<'a>(text: &str, arena: &'a Bump) -> Result<ExprKind<'a>, &'static str> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let (text, is_long) = text.strip_suffix('l').map_or((text.as_str(), false), |digits| (digits, true));
    let (digits, radix) = match text.strip_prefix("0x") {
        Some("") => return Err("`0x` must be followed by hexadecimal digits"),
        Some(digits) if digits.contains('.') => return Err("a float must be written in decimal"),
        Some(digits) => (digits, 16),
        None if text.contains(['.', 'e']) && is_long => return Err("a float cannot have the suffix `l`"),
        None if text.contains(['.', 'e']) => return float(text).map(ExprKind::Float),
        None if text.starts_with('0') => (text, 8),
        None => (text, 10),
    };
    if !digits.chars().all(|digit| digit.is_digit(radix)) {
        return Err("a number that starts with 0 is octal, and cannot have the digits 8 and 9");
    }
    if is_long {
        return Ok(ExprKind::Long(arena.alloc(LongLiteral { digits: arena.alloc_str(digits), radix })));
    }
    // Hexadecimal and octal numbers may set the sign bit.
    let value = if radix == 10 { digits.parse() } else { u64::from_str_radix(digits, radix).map(|bits| bits as i64) };
    value.map(ExprKind::Int).map_err(|_| "this number is too large for an int; the suffix `l` makes it a long")
}

fn float(text: &str) -> Result<f64, &'static str> {
    let value: f64 = text.parse().map_err(|_| "the exponent has no digits")?;
    let is_zero = || !text.bytes().take_while(|&byte| byte != b'e').any(|byte| matches!(byte, b'1'..=b'9'));
    if value.is_infinite() {
        Err("this number is too large for a float")
    } else if value == 0.0 && !is_zero() {
        Err("this number is too small for a float")
    } else {
        Ok(value)
    }
}

fn escape(input: &str) -> IResult<&str, u32> {
    let code = |least, most, radix| {
        let digits = take_while_m_n(least, most, move |digit: char| digit.is_digit(radix));
        map_opt(digits, move |digits| u32::from_str_radix(digits, radix).ok().filter(|&code| code <= MAX_CHARACTER))
    };
    let named = none_of("xuU").map(|letter| match letter {
        'a' => 7,
        'b' => 8,
        'f' => 12,
        'n' => 10,
        'r' => 13,
        't' => 9,
        'v' => 11,
        other => other as u32,
    });
    let hexadecimal = |letter, length| preceded(char(letter), code(length, length, 16));
    alt((code(1, 3, 8), hexadecimal('x', 2), hexadecimal('u', 4), hexadecimal('U', 8), named)).parse(input)
}

/// The characters of a quoted token. On failure, returns the offset of the bad escape.
pub fn characters<'a>(token: &str, arena: &'a Bump) -> Result<&'a [u32], usize> {
    unescape(&token[1..token.len() - 1], token.starts_with('`'), false, arena).map_err(|offset| offset + 1)
}

/// The characters that stand between quotes. With `doubles_braces`, `{{` and `}}` are one brace, and a lone one fails.
pub fn unescape<'a>(text: &str, is_raw: bool, doubles_braces: bool, arena: &'a Bump) -> Result<&'a [u32], usize> {
    let mut rest = text;
    let mut codes = Vec::with_capacity_in(rest.len(), arena);
    while !rest.is_empty() {
        let step: IResult<&str, Option<u32>> = if doubles_braces && rest.starts_with(['{', '}']) {
            alt((tag("{{").map(|_| '{'), tag("}}").map(|_| '}'))).map(|brace| Some(brace as u32)).parse(rest)
        } else if is_raw {
            alt((tag("``").map(|_| '`'), anychar)).map(|plain| Some(plain as u32)).parse(rest)
        } else {
            let plain = none_of("\\").map(|plain| Some(plain as u32));
            alt((plain, tag("\\\n").map(|_| None), preceded(char('\\'), escape).map(Some))).parse(rest)
        };
        let (after, code) = step.map_err(|_| text.len() - rest.len())?;
        codes.extend(code);
        rest = after;
    }
    Ok(codes.into_bump_slice())
}
