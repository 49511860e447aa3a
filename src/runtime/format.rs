//! The formats of `putf` and of `vec (value, format)`.

use super::operators::{convert, numerals};
use super::{Elements, Mutator, Result, Text, TextBuffer, Thrown, Value, View};
use crate::prelude::Class;
use crate::system::c_library::format_float;

/// The greatest width or precision.
const WIDEST: usize = i32::MAX as usize;

/// One `%` conversion.
#[derive(Default)]
struct Conversion {
    alternate: bool,
    zeros: bool,
    left: bool,
    /// What stands before a number that is not negative.
    plus: &'static str,
    width: usize,
    precision: Option<usize>,
    letter: u8,
}

struct Formatter<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    out: &'a mut TextBuffer,
    format: Text<'gc>,
    values: std::slice::Iter<'a, Value<'gc>>,
}

/// `vec (value, format)`.
pub fn format_value<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>, format: Value<'gc>) -> Result<Value<'gc>> {
    if format.is_nil() {
        return convert::to_vector(vm, value);
    }
    if !matches!(value.view(), View::Int(_) | View::Long(_) | View::Float(_) | View::Char(_) | View::Vector(_)) {
        return Err(vm.bad_operand("`vec` with a format", "a number, a character or a string", value));
    }
    let text = format.as_vector().and_then(|vector| vector.as_text(vm));
    let format = text.ok_or_else(|| vm.bad_operand("the format of `vec`", "a string", format))?;
    vm.need_buffers_for(&[format.into()])?;
    let mut out = TextBuffer::default();
    write_formatted(vm, &mut out, format, &[value])?;
    Ok(out.to_text(vm)?.frozen().into())
}

/// Adds what `putf` writes.
pub fn write_formatted<'gc>(
    vm: &mut Mutator<'gc>,
    out: &mut TextBuffer,
    format: Text<'gc>,
    values: &[Value<'gc>],
) -> Result<()> {
    let mut formatter = Formatter { vm, out, format, values: values.iter() };
    match format.elements() {
        Elements::Chars(codes) => formatter.run(codes),
        Elements::Bytes(bytes) => formatter.run(bytes),
        _ => Ok(()),
    }
}

/// Takes the next character if it is an ASCII one that passes `test`.
#[inline]
fn take<T: Copy + Into<u32>>(rest: &mut &[T], test: impl Fn(u8) -> bool) -> Option<u8> {
    let byte = u8::try_from((*rest.first()?).into()).ok().filter(|&byte| test(byte))?;
    *rest = &rest[1..];
    Some(byte)
}

impl<'gc> Formatter<'_, 'gc> {
    fn run<T: Copy + Into<u32>>(&mut self, mut rest: &[T]) -> Result<()> {
        while let Some(&character) = rest.split_off_first() {
            if character.into() != u32::from(b'%') || take(&mut rest, |next| next == b'%').is_some() {
                self.out.push(character.into());
            } else if !self.write_plain(&mut rest)? {
                let conversion = self.conversion(&mut rest)?;
                let value = self.next_value()?;
                self.write(conversion, value)?;
            }
        }
        if self.values.len() > 0 { Err(self.fail(Class::Parnumber, "there are too many values for")) } else { Ok(()) }
    }

    /// The commonest conversions, a bare `%d` or `%s` with a value that suits it. Tells whether the next was one.
    #[inline]
    fn write_plain<T: Copy + Into<u32>>(&mut self, rest: &mut &[T]) -> Result<bool> {
        let (Some(&letter), Some(&value)) = (rest.first(), self.values.as_slice().first()) else { return Ok(false) };
        let is_plain = letter.into() == u32::from(b's') || letter.into() == u32::from(b'd') && value.as_int().is_some();
        if !is_plain || !self.out.push_converted(self.vm, value)? {
            return Ok(false);
        }
        self.values.next();
        *rest = &rest[1..];
        Ok(true)
    }

    #[cold]
    fn fail(&mut self, class: Class, message: &str) -> Thrown {
        let format = super::print::brief(self.vm, self.format.into());
        self.vm.raise(class, format_args!("{message} the format {format}"))
    }

    #[inline]
    fn next_value(&mut self) -> Result<Value<'gc>> {
        self.values.next().copied().ok_or_else(|| self.fail(Class::Parnumber, "there are too few values for"))
    }

    /// A width or a precision.
    #[inline]
    fn count<T: Copy + Into<u32>>(&mut self, rest: &mut &[T]) -> Result<i64> {
        let mut count = 0i64;
        if take(rest, |next| next == b'*').is_some() {
            let value = self.next_value()?;
            count = value.as_int().ok_or_else(|| self.vm.refuse(Class::Partype, "`*` needs an int, not", value))?;
        } else {
            while let Some(digit) = take(rest, |next| next.is_ascii_digit()) {
                count = count.saturating_mul(10).saturating_add((digit - b'0').into());
            }
        }
        if count.unsigned_abs() > WIDEST as u64 {
            return Err(self.fail(Class::Invfmt, "a width or precision is too large in"));
        }
        Ok(count)
    }

    #[inline]
    fn conversion<T: Copy + Into<u32>>(&mut self, rest: &mut &[T]) -> Result<Conversion> {
        let mut conversion = Conversion::default();
        while let Some(flag) = take(rest, |next| matches!(next, b'#' | b'0' | b'-' | b' ' | b'+')) {
            match flag {
                b'#' => conversion.alternate = true,
                b'0' => conversion.zeros = true,
                b'-' => conversion.left = true,
                b' ' if conversion.plus != "+" => conversion.plus = " ",
                _ => conversion.plus = "+",
            }
        }
        let width = self.count(rest)?;
        conversion.left |= width < 0;
        conversion.width = width.unsigned_abs() as usize;
        if take(rest, |next| next == b'.').is_some() {
            conversion.precision = Some(self.count(rest)?.max(0) as usize);
        }
        if rest.is_empty() {
            let class = if self.values.len() == 0 { Class::Parnumber } else { Class::Invfmt };
            return Err(self.fail(class, "a conversion is not finished in"));
        }
        conversion.letter = take(rest, |_| true).unwrap_or_default();
        let is_plain = !conversion.alternate && (!conversion.zeros || conversion.left) && conversion.plus.is_empty();
        let is_allowed = match conversion.letter {
            b'd' => !conversion.alternate,
            b'o' | b'x' | b'X' => conversion.plus.is_empty(),
            b'e' | b'E' | b'f' | b'g' | b'G' => true,
            b's' => is_plain,
            b'c' => is_plain && conversion.precision.is_none(),
            b'%' => false,
            _ => return Err(self.fail(Class::Invfmt, "there is an unknown conversion in")),
        };
        if !is_allowed {
            let letter = char::from(conversion.letter);
            return Err(
                self.fail(Class::Invfmt, &format!("`%{letter}` cannot take the flags or precision that it has in"))
            );
        }
        Ok(conversion)
    }

    #[inline]
    fn write(&mut self, conversion: Conversion, value: Value<'gc>) -> Result<()> {
        let precision = if conversion.letter == b's' { None } else { conversion.precision };
        self.out.check_room(self.vm, conversion.width.max(precision.unwrap_or(0)))?;
        let wanted = match (conversion.letter, value.view()) {
            (b'd', View::Int(int)) => {
                return self.integer(conversion, int < 0, itoa::Buffer::new().format(int.unsigned_abs()).as_bytes());
            }
            (b'o' | b'x' | b'X', View::Int(int)) => return self.bits(conversion, int as u64),
            (b'd' | b'o' | b'x' | b'X', View::Long(long)) => {
                self.out.check_room(self.vm, long.get().significant_digits::<u8>() * 3)?;
                let radix = match conversion.letter {
                    b'd' => 10,
                    b'o' => 8,
                    _ => 16,
                };
                let mut digits = long.get().as_abs().to_string_radix(radix);
                if conversion.letter == b'X' {
                    digits.make_ascii_uppercase();
                }
                return self.integer(conversion, *long.get() < 0, digits.as_bytes());
            }
            (b'd' | b'o' | b'x' | b'X', _) => "an int or a long",
            (b'c', View::Char(code)) => return self.padded(&conversion, 1, |out| out.push(code)),
            (b'c', _) => "a character",
            (b's', _) => match self.vm.to_text(value)? {
                Some(text) => {
                    let length = text.len().min(conversion.precision.unwrap_or(usize::MAX));
                    return self.padded(&conversion, length, |out| out.push_all(text.elements().part(0..length)));
                }
                None => "a string",
            },
            (_, View::Float(float)) => return self.float(conversion, float),
            (_, View::Int(_) | View::Long(_)) => "a float (`float (x)` makes one)",
            _ => "a float",
        };
        Err(self.vm.refuse(Class::Partype, &format!("`%{}` needs {wanted}, not", char::from(conversion.letter)), value))
    }

    #[inline]
    fn padded(&mut self, conversion: &Conversion, length: usize, write: impl FnOnce(&mut TextBuffer)) -> Result<()> {
        self.out.check_room(self.vm, length)?;
        let padding = conversion.width.saturating_sub(length);
        self.out.push_repeated(b' ', if conversion.left { 0 } else { padding });
        write(self.out);
        self.out.push_repeated(b' ', if conversion.left { padding } else { 0 });
        Ok(())
    }

    /// Writes `digits`, with zeros before them to make at least `least`.
    #[inline]
    fn number(&mut self, conversion: &Conversion, [sign, base]: [&str; 2], digits: &[u8], least: usize) -> Result<()> {
        let prefix = sign.len() + base.len();
        let filled = if conversion.zeros && !conversion.left { conversion.width.saturating_sub(prefix) } else { 0 };
        let length = digits.len().max(least).max(filled);
        self.padded(conversion, prefix + length, |out| {
            sign.bytes().chain(base.bytes()).for_each(|byte| out.tail().push(byte));
            out.push_repeated(b'0', length - digits.len());
            out.tail().extend_from_slice(digits);
        })
    }

    #[inline]
    fn bits(&mut self, conversion: Conversion, mut bits: u64) -> Result<()> {
        let alphabet = if conversion.letter == b'X' { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        let step = if conversion.letter == b'o' { 3 } else { 4 };
        let (mut digits, mut start) = ([0; 22], 22);
        while start == 22 || bits != 0 {
            start -= 1;
            digits[start] = alphabet[(bits & ((1 << step) - 1)) as usize];
            bits >>= step;
        }
        self.integer(conversion, false, &digits[start..])
    }

    #[inline]
    fn integer(&mut self, mut conversion: Conversion, is_negative: bool, digits: &[u8]) -> Result<()> {
        let digits = if digits == b"0" { &[] } else { digits };
        let mut least = conversion.precision.unwrap_or(1);
        let mut base = "";
        match conversion.letter {
            _ if !conversion.alternate => {}
            b'o' => least = least.max(digits.len() + 1),
            _ if digits.is_empty() => {}
            b'x' => base = "0x",
            _ => base = "0X",
        }
        conversion.zeros &= conversion.precision.is_none();
        self.number(&conversion, [if is_negative { "-" } else { conversion.plus }, base], digits, least)
    }

    fn float(&mut self, mut conversion: Conversion, value: f64) -> Result<()> {
        // Compilers may flip a NaN's sign, so it is not shown.
        let sign = if value.is_sign_negative() && !value.is_nan() { "-" } else { conversion.plus };
        let precision = conversion.precision.unwrap_or(6);
        if conversion.letter == b'f'
            && !conversion.alternate
            && conversion.width == 0
            && sign.is_empty()
            && numerals::write_fixed(self.out.tail(), value.abs(), precision)
        {
            return Ok(());
        }
        let mut digits = Vec::with_capacity(32);
        match (conversion.letter, conversion.alternate) {
            (b'f', false) if numerals::write_fixed(&mut digits, value.abs(), precision) => {}
            (b'g', false) if (1..=17).contains(&precision) => {
                numerals::write_float(&mut digits, value.abs(), precision)
            }
            _ => digits = in_c(&conversion, value.abs(), precision),
        }
        conversion.zeros &= value.is_finite();
        self.number(&conversion, [sign, ""], &digits, 0)
    }
}

/// What the C library makes of `magnitude`, with no width.
fn in_c(conversion: &Conversion, magnitude: f64, precision: usize) -> Vec<u8> {
    // Past this many digits a float has only zeros, which C would need several times their size to make.
    const EXACT: usize = 1100;
    let mut digits = vec![0u8; precision.min(EXACT) + 320];
    let length =
        format_float(&mut digits, conversion.letter, conversion.alternate, precision.min(EXACT), magnitude).len();
    digits.truncate(length);
    if magnitude.is_finite() && (conversion.alternate || !conversion.letter.eq_ignore_ascii_case(&b'g')) {
        let end = digits.iter().position(|digit| digit.eq_ignore_ascii_case(&b'e')).unwrap_or(digits.len());
        digits.splice(end..end, std::iter::repeat_n(b'0', precision.saturating_sub(EXACT)));
    }
    digits
}
