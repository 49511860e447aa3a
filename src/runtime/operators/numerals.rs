//! Numbers as text.

use std::io::Write;

use rug::Integer;

#[derive(Debug, PartialEq)]
pub enum Numeral {
    Int(i64),
    Long(Integer),
    Float(f64),
    /// An int that needs more than 64 bits.
    TooWide(Integer),
    /// A float that is too large or too small.
    OutOfRange,
}

/// Reads a number written as in a program, with an optional sign and white space around it.
pub fn parse(text: &str) -> Option<Numeral> {
    let text = text.trim_matches(|character: char| character.is_ascii_whitespace() || character == '\x0b');
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    if !unsigned.starts_with('0')
        && let Ok(int) = text.parse()
    {
        return Some(Numeral::Int(int));
    }
    let plain = unsigned.replace('_', "");
    let hexadecimal = plain.strip_prefix("0x").or(plain.strip_prefix("0X"));
    if hexadecimal.is_none() && plain.contains(['.', 'e', 'E']) {
        let magnitude: f64 = plain.parse().ok()?;
        let is_zero =
            || !plain.split(['e', 'E']).next().unwrap_or_default().contains(|digit| ('1'..='9').contains(&digit));
        let value = if text.starts_with('-') { -magnitude } else { magnitude };
        return Some(if magnitude.is_normal() || is_zero() { Numeral::Float(value) } else { Numeral::OutOfRange });
    }
    let (digits, radix) = hexadecimal.map_or((&*plain, if plain.starts_with('0') { 8 } else { 10 }), |rest| (rest, 16));
    let bare = digits.strip_suffix(['l', 'L']).unwrap_or(digits);
    if !bare.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let magnitude = Integer::from_str_radix(bare, radix as i32).ok()?;
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    Some(match value.to_i64() {
        _ if bare.len() < digits.len() => Numeral::Long(value),
        Some(int) => Numeral::Int(int),
        None => Numeral::TooWide(value),
    })
}

/// C's `%.*g`: 17 digits is the string conversion, and 6 what `print` shows.
pub fn write_float(out: &mut Vec<u8>, value: f64, digits: usize) {
    if value.is_nan() {
        // Compilers may flip a NaN's sign, so it is not shown.
        return out.extend_from_slice(b"nan");
    }
    if value.fract() == 0.0 && value != 0.0 && value.abs() < 1e5 {
        return write!(out, "{}", value as i64).unwrap_or_default();
    }
    let mut buffer = [0u8; 48];
    // SAFETY: the format takes an int and a double, and the size is the buffer's.
    let length =
        unsafe { libc::snprintf(buffer.as_mut_ptr().cast(), buffer.len(), c"%.*g".as_ptr(), digits as i32, value) };
    out.extend_from_slice(&buffer[..(length as usize).min(buffer.len() - 1)]);
}
