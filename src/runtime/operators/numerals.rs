//! Numbers as text.

use rug::Integer;

use crate::system::c_library::format_float;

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
    let is_decimal = unsigned.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    if let Some(float) = text.parse::<f64>().ok().filter(|float| is_decimal && float.is_normal() && text.contains('.'))
    {
        return Some(Numeral::Float(float));
    }
    let plain = unsigned.replace('_', "");
    let hexadecimal = plain.strip_prefix("0x").or(plain.strip_prefix("0X"));
    if hexadecimal.is_none() && plain.contains(['.', 'e', 'E']) {
        let magnitude: f64 = plain.parse().ok()?;
        let is_zero =
            || !plain.split(['e', 'E']).next().unwrap_or_default().contains(|digit| ('1'..='9').contains(&digit));
        let value = if text.starts_with('-') { -magnitude } else { magnitude };
        return Some(if magnitude.is_finite() && magnitude != 0.0 || is_zero() {
            Numeral::Float(value)
        } else {
            Numeral::OutOfRange
        });
    }
    let (digits, radix) = hexadecimal.map_or((&*plain, if plain.starts_with('0') { 8 } else { 10 }), |rest| (rest, 16));
    let bare = digits.strip_suffix(['l', 'L']).unwrap_or(digits);
    if !bare.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let magnitude = Integer::from_str_radix(bare, radix as i32).ok()?;
    // As in a program, hexadecimal and octal digits may set the sign bit.
    let bits = magnitude.to_u64().filter(|_| radix != 10 && bare.len() == digits.len());
    let magnitude = bits.map_or(magnitude, |bits| Integer::from(bits as i64));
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
    if write_without_exponent(out, value, digits) {
        return;
    }
    out.extend_from_slice(format_float(&mut [0; 48], b'g', false, digits, value));
}

/// `magnitude * 10^decimals`, rounded exactly as C does, if that is quick to find.
#[inline]
fn scaled(magnitude: f64, decimals: usize) -> Option<u64> {
    let (bits, power) = (magnitude.to_bits(), 10u128.pow(decimals.min(22) as u32));
    let shift = 1075u32.checked_sub((bits >> 52) as u32).filter(|&shift| shift > 0 && decimals <= 22)?;
    if shift >= 128 {
        return Some(0);
    }
    let product = u128::from(bits & ((1 << 52) - 1) | 1 << 52) * power;
    let (whole, rest, half) = (product >> shift, product & ((1 << shift) - 1), 1 << (shift - 1));
    u64::try_from(whole + u128::from(rest > half || rest == half && whole & 1 == 1)).ok()
}

fn write_scaled(out: &mut Vec<u8>, scaled: u64, decimals: usize) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(scaled).as_bytes();
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(decimals));
    out.extend_from_slice(if whole.is_empty() { b"0" } else { whole });
    if decimals > 0 {
        out.push(b'.');
        out.resize(out.len() + decimals - fraction.len(), b'0');
        out.extend_from_slice(fraction);
    }
}

/// C's `%.*f` for a number without a sign. Tells whether it was an ordinary one; any other is left to the C library.
pub fn write_fixed(out: &mut Vec<u8>, magnitude: f64, decimals: usize) -> bool {
    scaled(magnitude, decimals).map(|scaled| write_scaled(out, scaled, decimals)).is_some()
}

/// C's `%.*g`, where that has no exponent. Tells whether it was so.
fn write_without_exponent(out: &mut Vec<u8>, value: f64, digits: usize) -> bool {
    // No float lies between one of these and the power of ten that it stands for.
    const POWERS: [f64; 20] =
        [1e-4, 1e-3, 1e-2, 1e-1, 1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let passed = if value == 0.0 { 5 } else { POWERS.partition_point(|&power| power <= value.abs()) };
    if passed == 0 || passed == POWERS.len() || passed >= digits + 4 {
        return false;
    }
    let decimals = if value.fract() == 0.0 { 0 } else { digits + 4 - passed };
    let Some(scaled) = scaled(value.abs(), decimals) else { return false };
    out.extend(value.is_sign_negative().then_some(b'-'));
    write_scaled(out, scaled, decimals);
    if decimals > 0 {
        while out.pop_if(|last| *last == b'0').is_some() {}
        out.pop_if(|last| *last == b'.');
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_c(letter: u8, precision: usize, value: f64) -> Vec<u8> {
        format_float(&mut [0; 512], letter, false, precision, value).to_vec()
    }

    #[test]
    fn floats_are_written_as_the_c_library_writes_them() {
        let near_powers = (-8..20).flat_map(|power| {
            let exact: f64 = format!("1e{power}").parse().unwrap();
            [exact.next_down(), exact, exact.next_up(), exact * 0.999_999_5, exact * 2.5]
        });
        let ties = (0..2000).map(|count| f64::from(count) / 64.0);
        let spread = (1..20_000u64)
            .map(|seed| f64::from_bits((990 << 52) + seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) % (100 << 52)));
        for value in near_powers.chain(ties).chain(spread).chain([5e-324, f64::MAX, f64::INFINITY]) {
            for digits in [6, 17] {
                let mut out = Vec::new();
                write_float(&mut out, -value, digits);
                assert_eq!(out, in_c(b'g', digits, -value), "{value:e}");
            }
            for decimals in [0, 1, 2, 9, 22, 23] {
                let mut out = Vec::new();
                assert!(!write_fixed(&mut out, value, decimals) || out == in_c(b'f', decimals, value), "{value:e}");
            }
        }
    }
}
