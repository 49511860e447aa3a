//! IEEE 754 arithmetic in software, with any rounding mode and the flags that module `ieee` reports.
//!
//! A number of any format is held as a quad, which loses nothing.

use std::cmp::Ordering;
use std::marker::PhantomData;

use rug::Integer;
use rug::ops::Pow;
use rustc_apfloat::ieee::{Double, DoubleS, IeeeFloat, Quad, QuadS, Semantics, SingleS};
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};

pub const INVALID: u8 = 1;
/// The result is a NaN.
pub const RESERVED: u8 = 2;
pub const OVERFLOW: u8 = 4;
/// The result is below the normal range, exactly or not.
pub const UNDERFLOW: u8 = 8;
pub const INEXACT: u8 = 16;
pub const ZERO_DIVISION: u8 = 32;

/// The rounding modes, by their numbers in the module.
pub const ROUNDINGS: [Round; 4] =
    [Round::NearestTiesToEven, Round::TowardNegative, Round::TowardPositive, Round::TowardZero];
/// Exponents in text are cut to this. It is past the range of every format, and within what `rustc_apfloat` reads.
const EXPONENT_LIMIT: i64 = 20_000;

#[derive(Clone, Copy)]
pub enum Format {
    Single,
    Double,
    Quad,
}

/// Something that gives a number.
#[derive(Clone, Copy)]
pub enum Operation<'a> {
    Add(Quad, Quad),
    Subtract(Quad, Quad),
    Multiply(Quad, Quad),
    Divide(Quad, Quad),
    Convert(Quad),
    /// A well-formed decimal or hexadecimal literal.
    Literal(&'a str),
}

/// The precision of `S` with a wider range, which tells overflow from mere rounding to the largest number.
struct Wide<S>(PhantomData<S>);

impl<S: Semantics> Semantics for Wide<S> {
    const BITS: usize = S::PRECISION + Self::EXP_BITS;
    const EXP_BITS: usize = 16;
}

fn convert<A: Semantics, B: Semantics>(number: IeeeFloat<A>, round: Round) -> StatusAnd<IeeeFloat<B>> {
    number.convert_r(round, &mut false)
}

fn exactly<A: Semantics, B: Semantics>(number: IeeeFloat<A>) -> IeeeFloat<B> {
    convert(number, Round::TowardZero).value
}

impl Operation<'_> {
    fn run<S: Semantics>(self, round: Round) -> StatusAnd<IeeeFloat<S>> {
        let narrow = exactly::<QuadS, S>;
        match self {
            Self::Add(a, b) => narrow(a).add_r(narrow(b), round),
            Self::Subtract(a, b) => narrow(a).sub_r(narrow(b), round),
            Self::Multiply(a, b) => narrow(a).mul_r(narrow(b), round),
            Self::Divide(a, b) => narrow(a).div_r(narrow(b), round),
            Self::Convert(a) => convert(a, round),
            Self::Literal(text) => IeeeFloat::from_str_r(text, round).unwrap_or(Status::INVALID_OP.and(IeeeFloat::NAN)),
        }
    }

    fn has_signaling_operand(self) -> bool {
        match self {
            Self::Add(a, b) | Self::Subtract(a, b) | Self::Multiply(a, b) | Self::Divide(a, b) => {
                a.is_signaling() || b.is_signaling()
            }
            Self::Convert(a) => a.is_signaling(),
            Self::Literal(_) => false,
        }
    }

    fn result<S: Semantics>(self, round: Round) -> (Quad, u8) {
        let StatusAnd { status, value } = self.run::<S>(round);
        if value.is_nan() {
            let is_invalid = status.contains(Status::INVALID_OP) || self.has_signaling_operand();
            return (Quad::NAN, RESERVED | flag(is_invalid, INVALID));
        }
        let mut is_inexact = status.contains(Status::INEXACT);
        let mut overflows = false;
        if is_inexact && (value.is_infinite() || value.is_largest()) {
            let wide = self.run::<Wide<S>>(round);
            overflows = wide.value.abs() > exactly(IeeeFloat::<S>::largest());
            is_inexact = wide.status.contains(Status::INEXACT);
        }
        let flags = flag(overflows, OVERFLOW)
            | flag(value.is_denormal() || status.contains(Status::UNDERFLOW), UNDERFLOW)
            | flag(is_inexact, INEXACT)
            | flag(status.contains(Status::DIV_BY_ZERO), ZERO_DIVISION);
        (exactly(value), flags)
    }
}

fn flag(is_set: bool, flag: u8) -> u8 {
    if is_set { flag } else { 0 }
}

impl Format {
    /// The rounded result and its flags.
    pub fn compute(self, operation: Operation, round: Round) -> (Quad, u8) {
        match self {
            Self::Single => operation.result::<SingleS>(round),
            Self::Double => operation.result::<DoubleS>(round),
            Self::Quad => operation.result::<QuadS>(round),
        }
    }

    /// The smallest positive number, the smallest normal one, and the largest.
    pub fn limits(self) -> [Quad; 3] {
        fn of<S: Semantics>() -> [Quad; 3] {
            [IeeeFloat::<S>::SMALLEST, IeeeFloat::smallest_normalized(), IeeeFloat::largest()].map(exactly)
        }
        match self {
            Self::Single => of::<SingleS>(),
            Self::Double => of::<DoubleS>(),
            Self::Quad => of::<QuadS>(),
        }
    }

    /// Reads the longest start of `text` that is a number in `radix`, which is 10 or a power of two; none is zero.
    pub fn parse(self, text: &str, radix: u32, round: Round) -> (Quad, u8) {
        let text = text.trim_start();
        let specials =
            [("QNaN", Quad::NAN), ("SNaN", Quad::snan(None)), ("+Inf", Quad::INFINITY), ("-Inf", -Quad::INFINITY)];
        if let Some(&(_, special)) = specials.iter().find(|(name, _)| text.starts_with(name)) {
            return (special, 0);
        }
        let (is_negative, text) = split_sign(text);
        let (whole, text) = split_digits(text, radix);
        let (fraction, text) = text.strip_prefix('.').map_or(("", text), |text| split_digits(text, radix));
        let exponent = text.strip_prefix(if radix == 10 { ['e', 'E'] } else { ['p', 'P'] }).map_or(0, |text| {
            let (is_negative, text) = split_sign(text);
            let size = leading_integer(text, 10).to_i32().map_or(i64::from(i32::MAX), i64::from);
            if is_negative { -size } else { size }
        });
        let digits = format!("{whole}{fraction}");
        if radix != 10 {
            let exponent = exponent - fraction.len() as i64 * i64::from(radix.ilog2());
            return self.scaled(is_negative, &leading_integer(&digits, radix), exponent, round);
        }
        let digits = digits.trim_start_matches('0');
        let exponent = (exponent + digits.len() as i64 - fraction.len() as i64).clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT);
        // No halfway point between quads has as many digits, so further ones matter only by not being zero.
        let (kept, dropped) = digits.split_at(digits.len().min(12_000));
        let last = u8::from(dropped.bytes().any(|digit| digit != b'0'));
        let literal = format!("{}0.{kept}{last}e{exponent}", if is_negative { "-" } else { "" });
        self.compute(Operation::Literal(&literal), round)
    }

    /// `magnitude` times two to the `exponent`.
    pub fn scaled(self, is_negative: bool, magnitude: &Integer, exponent: i64, round: Round) -> (Quad, u8) {
        let dropped = magnitude.significant_bits().saturating_sub(Quad::PRECISION as u32 + 4);
        let kept = Integer::from(magnitude >> dropped) | u32::from(!magnitude.is_divisible_2pow(dropped));
        let exponent = (exponent + i64::from(dropped)).clamp(-EXPONENT_LIMIT, EXPONENT_LIMIT);
        let literal = format!("{}0x{kept:x}p{exponent}", if is_negative { "-" } else { "" });
        self.compute(Operation::Literal(&literal), round)
    }

    /// In scientific notation, with enough digits to tell all numbers of the format apart.
    pub fn decimal(self, number: Quad) -> String {
        let count = match self {
            Self::Single => 9,
            Self::Double => 17,
            Self::Quad => 36,
        };
        spell(number, 'e', |significand, exponent| {
            // A power of two below 1 is a power of five over a power of ten, so the expansion is finite.
            let factor = Integer::from(if exponent < 0 { 5 } else { 2 }).pow(exponent.unsigned_abs());
            let exact = significand * factor * Integer::from(10).pow(count);
            let dropped = exact.to_string().len() as u32 - count;
            let unit = Integer::from(10).pow(dropped);
            let (rounded, remainder) = exact.div_rem_round(unit.clone());
            let went_odd_from_halfway = remainder * -2 == unit && rounded.is_odd();
            let mut digits = (rounded - u32::from(went_odd_from_halfway)).to_string();
            let exponent = exponent.min(0) + dropped as i32 - count as i32 + digits.len() as i32 - 1;
            digits.truncate(count as usize);
            (digits, exponent)
        })
    }
}

/// As `1.`, the fraction in `radix` (a power of two) and a binary exponent.
pub fn binary(number: Quad, radix: u32) -> String {
    spell(number, 'p', |significand, exponent| {
        let fraction_bits = significand.significant_bits() - 1;
        let padded = significand << (fraction_bits.next_multiple_of(radix.ilog2()) - fraction_bits);
        (padded.to_string_radix(radix as i32).trim_end_matches('0').to_owned(), exponent + fraction_bits as i32)
    })
}

fn spell(number: Quad, marker: char, digits_and_exponent: impl FnOnce(Integer, i32) -> (String, i32)) -> String {
    let sign = if number.is_negative() { "-" } else { "+" };
    if number.is_nan() {
        return if number.is_signaling() { "SNaN" } else { "QNaN" }.to_owned();
    } else if !number.is_finite_non_zero() {
        return format!("{sign}{}", if number.is_zero() { "0" } else { "Inf" });
    }
    let (significand, exponent) = split(number);
    let (digits, exponent) = digits_and_exponent(significand, exponent);
    let exponent = if exponent == 0 { String::new() } else { format!("{marker}{exponent}") };
    format!("{}{}.{}{exponent}", sign.trim_matches('+'), &digits[..1], &digits[1..])
}

/// The magnitude of a finite number other than zero, as an integer and a power of two.
fn split(number: Quad) -> (Integer, i32) {
    let exponent = number.ilogb() - (Quad::PRECISION as i32 - 1);
    (number.abs().scalbn(-exponent).to_u128(128).value.into(), exponent)
}

/// Rounds to a signed integer of so many bits. One that does not fit is invalid, and gives the nearest that does.
pub fn to_integer(number: Quad, bits: u32, round: Round) -> (Integer, u8) {
    if number.is_nan() {
        return (Integer::new(), INVALID | RESERVED);
    }
    let StatusAnd { status, value: rounded } = number.round_to_integral(round);
    let bound = Integer::from(1) << (bits - 1);
    let magnitude = match rounded.is_finite_non_zero().then(|| split(rounded)) {
        Some((significand, exponent)) => significand << exponent,
        None if rounded.is_zero() => Integer::new(),
        None => Integer::from(&bound + 1),
    };
    let exact = if rounded.is_negative() { -magnitude } else { magnitude };
    match exact.signed_bits() <= bits {
        true => (exact, flag(status.contains(Status::INEXACT), INEXACT)),
        false => (if rounded.is_negative() { -bound } else { bound - 1 }, INVALID),
    }
}

pub fn from_f64(number: f64) -> Quad {
    exactly(Double::from_bits(number.to_bits().into()))
}

/// The order, if there is one, and the flags. A test for equality takes a quiet NaN without complaint.
pub fn compare(a: Quad, b: Quad, is_equality: bool) -> (Option<Ordering>, u8) {
    let order = a.partial_cmp(&b);
    (order, flag(a.is_signaling() || b.is_signaling() || order.is_none() && !is_equality, INVALID))
}

pub fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()))
}

/// The value of the digits that `text` starts with; none is zero.
pub fn leading_integer(text: &str, radix: u32) -> Integer {
    Integer::from_str_radix(split_digits(text, radix).0, radix as i32).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEAREST: Round = Round::NearestTiesToEven;

    fn read(format: Format, text: &str, round: Round) -> (String, u8) {
        let (number, flags) = format.parse(text, 10, round);
        (format.decimal(number), flags)
    }

    #[test]
    fn doubles_print_and_read_as_the_hardware_ones_do() {
        let mut bits = 1_u64;
        for _ in 0..500 {
            bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let number = f64::from_bits(bits);
            if number.is_finite() {
                let text = format!("{number:.16e}");
                assert_eq!(Format::Double.decimal(from_f64(number)), text.strip_suffix("e0").unwrap_or(&text));
                assert_eq!(Format::Double.parse(&text, 10, NEAREST).0, from_f64(number));
                for radix in [2, 4, 8, 16] {
                    assert_eq!(
                        Format::Double.parse(&binary(from_f64(number), radix), radix, NEAREST).0,
                        from_f64(number)
                    );
                }
            }
        }
    }

    #[test]
    fn reports_overflow_and_underflow_in_every_rounding() {
        assert_eq!(read(Format::Single, "1e39", NEAREST), ("+Inf".into(), OVERFLOW | INEXACT));
        assert_eq!(read(Format::Single, "1e39", Round::TowardZero), ("3.40282347e38".into(), OVERFLOW | INEXACT));
        assert_eq!(read(Format::Single, "1e-46", NEAREST), ("+0".into(), UNDERFLOW | INEXACT));
        assert_eq!(read(Format::Quad, "-1e99999999999999999999", NEAREST).0, "-Inf");
        assert_eq!(read(Format::Quad, "1e-99999999999999999999", NEAREST).0, "+0");
        let [smallest, _, largest] = Format::Quad.limits();
        assert_eq!(Format::Quad.compute(Operation::Add(largest, largest), NEAREST), (Quad::INFINITY, OVERFLOW));
        assert_eq!(Format::Quad.compute(Operation::Add(smallest, smallest), NEAREST).1, UNDERFLOW);
    }

    #[test]
    fn a_distant_digit_breaks_a_tie() {
        let halfway = format!("16777217.{}", "0".repeat(50_000));
        assert_eq!(read(Format::Single, &halfway, NEAREST).0, "1.67772160e7");
        assert_eq!(read(Format::Single, &(halfway + "1"), NEAREST).0, "1.67772180e7");
    }

    #[test]
    fn integers_round_and_saturate() {
        let byte = |number| to_integer(from_f64(number), 8, NEAREST);
        assert_eq!([byte(2.5), byte(-128.0), byte(0.0)], [(2.into(), INEXACT), ((-128).into(), 0), (0.into(), 0)]);
        assert_eq!([byte(128.0), byte(f64::NEG_INFINITY)], [(127.into(), INVALID), ((-128).into(), INVALID)]);
    }
}
