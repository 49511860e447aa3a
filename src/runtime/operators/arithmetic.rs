//! Arithmetic, bit operators and ordering, for operands that are not slices.

use std::cmp::Ordering;

use rug::{Assign, Integer};

use crate::prelude::Class;
use crate::runtime::layout::*;
use crate::runtime::{MAX_LONG_BITS, Mutator, Number, Result, Thrown, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl Arithmetic {
    fn symbol(self) -> &'static str {
        ["`+`", "`-`", "`*`", "`/`", "`%`"][self as usize]
    }

    /// `None` for a division by zero, or one that overflows.
    #[inline]
    pub fn on_ints(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => Some(left.wrapping_add(right)),
            Self::Sub => Some(left.wrapping_sub(right)),
            Self::Mul => Some(left.wrapping_mul(right)),
            Self::Div => left.checked_div(right),
            Self::Rem => left.checked_rem(right),
        }
    }

    #[inline]
    pub fn on_floats(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Sub => left - right,
            Self::Mul => left * right,
            Self::Div => left / right,
            Self::Rem => left % right,
        }
    }

    pub fn apply<'gc>(self, vm: &mut Mutator<'gc>, left: Value<'gc>, right: Value<'gc>) -> Result<Value<'gc>> {
        match (vm.number_operand(left, self.symbol())?, vm.number_operand(right, self.symbol())?) {
            (Number::Int(left), Number::Int(right)) => {
                self.on_ints(left, right).map(Value::int).ok_or_else(|| bad_division(vm, right == 0))
            }
            (Number::Long(left), Number::Long(right)) => self.on_longs(vm, &left.get(), &right.get()),
            (Number::Long(left), Number::Int(right)) => self.on_longs(vm, &left.get(), &small(right)),
            (Number::Int(left), Number::Long(right)) => self.on_longs(vm, &small(left), &right.get()),
            (left, right) => Ok(self.on_floats(left.to_f64(), right.to_f64()).into()),
        }
    }

    fn on_longs<'gc>(self, vm: &mut Mutator<'gc>, left: &Integer, right: &Integer) -> Result<Value<'gc>> {
        let bits = |long: &Integer| long.as_limbs().len() as u64 * 64;
        if matches!(self, Self::Div | Self::Rem) && *right == 0 {
            return Err(bad_division(vm, true));
        }
        if self == Self::Mul && bits(left) + bits(right) > MAX_LONG_BITS {
            return Err(vm.raise(Class::Enomem, format_args!("a long cannot have more than {MAX_LONG_BITS} bits")));
        }
        // GMP aborts if it finds no memory, and works in several times the size of its result.
        if !vm.can_afford((bits(left) + bits(right)) as usize) {
            return Err(vm.no_memory("a long of this size"));
        }
        let mut result = std::mem::take(&mut vm.scratch_long);
        match self {
            Self::Add => result.assign(left + right),
            Self::Sub => result.assign(left - right),
            Self::Mul => result.assign(left * right),
            Self::Div => result.assign(left / right),
            Self::Rem => result.assign(left % right),
        }
        let long = vm.new_long(&result);
        vm.scratch_long = result;
        Ok(long.into())
    }
}

fn small(int: i64) -> rug::integer::SmallInteger {
    int.into()
}

#[cold]
fn bad_division(vm: &mut Mutator, by_zero: bool) -> Thrown {
    vm.raise(Class::Sigfpe, if by_zero { "division by zero" } else { "the quotient does not fit in an int" })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bitwise {
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

impl Bitwise {
    #[inline]
    pub fn on_ints(self, left: i64, right: i64) -> i64 {
        match self {
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => left.wrapping_shr(right as u32),
            Self::ShiftRightUnsigned => (left as u64).wrapping_shr(right as u32) as i64,
        }
    }

    pub fn apply<'gc>(self, vm: &mut Mutator<'gc>, left: Value<'gc>, right: Value<'gc>) -> Result<Value<'gc>> {
        let symbol = ["`&`", "`|`", "`^`", "`<<`", "`>>`", "`>>>`"][self as usize];
        Ok(self.on_ints(bits_operand(vm, left, symbol)?, bits_operand(vm, right, symbol)?).into())
    }
}

/// The binary bit operators refuse a long.
fn bits_operand<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>, symbol: &str) -> Result<i64> {
    if value.kind() == TAG_LONG { Err(vm.bad_operand(symbol, "an int", value)) } else { vm.int_operand(value, symbol) }
}

pub fn complement<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Value<'gc>> {
    Ok((!vm.int_operand(value, "`~`")?).into())
}

pub fn negate<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Value<'gc>> {
    Ok(match vm.number_operand(value, "`-`")? {
        Number::Int(int) => int.wrapping_neg().into(),
        Number::Float(float) => (-float).into(),
        Number::Long(long) => vm.new_long(&long.get().as_neg()).into(),
    })
}

/// `<`, or `<=`.
pub fn less<'gc>(vm: &mut Mutator<'gc>, left: Value<'gc>, right: Value<'gc>, or_equal: bool) -> Result<bool> {
    let order = vm.number_operand(left, "a comparison")?.compare(vm.number_operand(right, "a comparison")?);
    Ok(order == Some(Ordering::Less) || or_equal && order == Some(Ordering::Equal))
}
