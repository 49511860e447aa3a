//! The builtins behind `ieee.d`. A number travels as a long that holds the bits of a quad.

use std::cmp::Ordering;

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, Round};

use super::soft_float::{self, Format, Operation, ROUNDINGS};
use crate::runtime::builtin::Parameter;
use crate::runtime::{Long, Mutator, Result, Text, Value, Vector};

const MOST_INTEGER_BITS: i64 = 1024;

crate::builtins! { Hidden;
    /// `a operator b`, or for `'='` just `a`, rounded to the format; and the flags.
    fn ieee_compute(vm, format: Format, a: Quad, operator: i64, b: Quad, round: Round) -> Vector {
        let operation = match operator as u8 {
            b'+' => Operation::Add(a, b),
            b'-' => Operation::Subtract(a, b),
            b'*' => Operation::Multiply(a, b),
            b'/' => Operation::Divide(a, b),
            _ => Operation::Convert(a),
        };
        number_and_flags(vm, format.compute(operation, round))
    }

    /// Whether `a relation b` holds, and the flags.
    fn ieee_compare(vm, a: Quad, relation: Text, b: Quad) -> Vector {
        let (holds, is_equality): (fn(Ordering) -> bool, _) = match &*relation.utf8() {
            "==" => (Ordering::is_eq, true),
            "!=" => (Ordering::is_ne, true),
            "<" => (Ordering::is_lt, false),
            "<=" => (Ordering::is_le, false),
            ">" => (Ordering::is_gt, false),
            _ => (Ordering::is_ge, false),
        };
        let (order, flags) = soft_float::compare(a, b, is_equality);
        with_flags(vm, order.is_some_and(holds), flags)
    }

    /// The number that `text` starts with, and the flags.
    fn ieee_read(vm, format: Format, text: Text, base: Base, round: Round) -> Vector {
        number_and_flags(vm, format.parse(&text.utf8(), base.0, round))
    }

    /// The text of a number.
    fn ieee_write(vm, format: Format, number: Quad, base: Base) -> Text {
        vm.new_string(&if base.0 == 10 { format.decimal(number) } else { soft_float::binary(number, base.0) })
    }

    /// A signed `max` or `min`, or the number with this text.
    fn ieee_constant(vm, format: Format, name: Text) -> Long {
        let (name, [smallest, _, largest]) = (name.utf8(), format.limits());
        Ok(long(vm, match &*name {
            "+max" => largest,
            "-max" => -largest,
            "+min" => smallest,
            "-min" => -smallest,
            text => format.parse(text, 10, Round::TowardZero).0,
        }))
    }

    /// `normal`, `denormal`, or the text of a number that is neither.
    fn ieee_kind(vm, format: Format, number: Quad) -> Text {
        let [_, smallest_normal, _] = format.limits();
        match number.is_finite_non_zero() {
            true => vm.new_string(if number.abs() < smallest_normal { "denormal" } else { "normal" }),
            false => vm.new_string(&format.decimal(number)),
        }
    }

    /// A float, exactly.
    fn ieee_from_float(vm, number: f64) -> Long {
        Ok(long(vm, soft_float::from_f64(number)))
    }

    /// `number` rounded to a long that fits so many bits, and the flags.
    fn ieee_to_integer(vm, number: Quad, bits: i64, round: Round) -> Vector {
        let (integer, flags) = soft_float::to_integer(number, bits.clamp(1, MOST_INTEGER_BITS) as u32, round);
        let integer = vm.new_long(&integer);
        with_flags(vm, integer, flags)
    }
}

fn long<'gc>(vm: &mut Mutator<'gc>, number: Quad) -> Long<'gc> {
    vm.new_long(&number.to_bits().into())
}

fn with_flags<'gc>(vm: &mut Mutator<'gc>, result: impl Into<Value<'gc>>, flags: u8) -> Result<Vector<'gc>> {
    vm.vector_of(&[result.into(), Value::int(flags.into())])
}

fn number_and_flags<'gc>(vm: &mut Mutator<'gc>, (number, flags): (Quad, u8)) -> Result<Vector<'gc>> {
    let number = long(vm, number);
    with_flags(vm, number, flags)
}

struct Base(u32);

impl<'gc> Parameter<'gc> for Base {
    const WANTED: &'static str = "2, 4, 8, 10 or 16";

    fn convert(_: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        Ok(value.as_int().filter(|base| matches!(base, 2 | 4 | 8 | 10 | 16)).map(|base| Self(base as u32)))
    }
}

impl<'gc> Parameter<'gc> for Format {
    const WANTED: &'static str = "32, 64 or 128";

    fn convert(_: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        Ok(match value.as_int() {
            Some(32) => Some(Self::Single),
            Some(64) => Some(Self::Double),
            Some(128) => Some(Self::Quad),
            _ => None,
        })
    }
}

impl<'gc> Parameter<'gc> for Quad {
    const WANTED: &'static str = "a long of 128 bits";

    fn convert(_: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        Ok(value.as_long().and_then(|long| long.get().to_u128()).map(Self::from_bits))
    }
}

impl<'gc> Parameter<'gc> for Round {
    const WANTED: &'static str = "a rounding mode";

    fn convert(_: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        Ok(value.as_int().and_then(|mode| ROUNDINGS.get(mode as usize).copied()))
    }
}
