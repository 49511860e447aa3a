//! The space `math`. `c_templates/instructions/math.h` has fast paths for ordinary arguments, which must agree.

use std::cmp::Ordering;

use rug::Integer;

use crate::prelude::Class;
use crate::runtime::print::brief;
use crate::runtime::{Mutator, Number, Result, Thrown, Value};
use crate::system::c_library::{rand, srand};

#[cold]
fn refuse(vm: &mut Mutator, class: Class, function: &str, arguments: &[f64]) -> Thrown {
    let arguments: Vec<_> = arguments.iter().map(|&argument| brief(vm, argument.into())).collect();
    let fault = if class == Class::Edom { "is not defined" } else { "is outside the range of floats" };
    vm.raise(class, format_args!("`{function} ({})` {fault}", arguments.join(", ")))
}

/// Throws `edom` for a NaN, and `erange` for an infinity.
#[inline]
fn finite(vm: &mut Mutator, function: &str, arguments: &[f64], result: f64) -> Result<f64> {
    if result.is_finite() {
        return Ok(result);
    }
    Err(refuse(vm, if result.is_nan() { Class::Edom } else { Class::Erange }, function, arguments))
}

fn whole<'gc>(
    vm: &mut Mutator<'gc>,
    function: &str,
    number: Number<'gc>,
    round: fn(f64) -> f64,
) -> Result<Number<'gc>> {
    let Number::Float(float) = number else { return Ok(number) };
    let integer = Integer::from_f64(round(float)).ok_or_else(|| refuse(vm, Class::Edom, function, &[float]))?;
    Ok(integer.to_i64().map_or_else(|| Number::Long(vm.new_long(&integer)), Number::Int))
}

fn extreme<'gc>(
    vm: &mut Mutator<'gc>,
    function: &str,
    wins: Ordering,
    [x, y]: [Number<'gc>; 2],
    more: &[Value<'gc>],
) -> Result<Number<'gc>> {
    let better = |best: Number<'gc>, next: Number<'gc>| if next.compare(best) == Some(wins) { next } else { best };
    (3..).zip(more).try_fold(better(x, y), |best, (place, &next)| Ok(better(best, vm.argument(function, place, next)?)))
}

crate::builtins! { Math;
    /// The square root of `x`.
    fn sqrt(vm, x: f64) -> f64 {
        if x >= 0.0 { Ok(x.sqrt()) } else { Err(refuse(vm, Class::Edom, "sqrt", &[x])) }
    }

    /// e to the power `x`.
    fn exp(vm, x: f64) -> f64 { finite(vm, "exp", &[x], x.exp()) }

    /// `x` to the power `y`.
    fn pow(vm, x: f64, y: f64) -> f64 { finite(vm, "pow", &[x, y], if y == 2.0 { x * x } else { x.powf(y) }) }

    /// The natural logarithm of `x`.
    fn log(vm, x: f64) -> f64 { finite(vm, "log", &[x], x.ln()) }

    /// The logarithm of `x` to base 10.
    fn log10(vm, x: f64) -> f64 { finite(vm, "log10", &[x], x.log10()) }

    /// The logarithm of `x` to base 2.
    #[addition]
    fn log2(vm, x: f64) -> f64 { finite(vm, "log2", &[x], x.log2()) }

    /// The sine of `x` radians.
    fn sin(vm, x: f64) -> f64 { finite(vm, "sin", &[x], x.sin()) }

    /// The cosine of `x` radians.
    fn cos(vm, x: f64) -> f64 { finite(vm, "cos", &[x], x.cos()) }

    /// The tangent of `x` radians.
    #[addition]
    fn tan(vm, x: f64) -> f64 { finite(vm, "tan", &[x], x.tan()) }

    /// The angle whose sine is `x`.
    #[addition]
    fn asin(vm, x: f64) -> f64 { finite(vm, "asin", &[x], x.asin()) }

    /// The angle whose cosine is `x`.
    #[addition]
    fn acos(vm, x: f64) -> f64 { finite(vm, "acos", &[x], x.acos()) }

    /// The angle whose tangent is `x`.
    #[addition]
    fn atan(vm, x: f64) -> f64 { finite(vm, "atan", &[x], x.atan()) }

    /// The angle of the point (`x`, `y`), from -pi to pi.
    fn atan2(vm, y: f64, x: f64) -> f64 { finite(vm, "atan2", &[y, x], y.atan2(x)) }

    /// The distance from the origin to the point (`x`, `y`).
    #[addition]
    fn hypot(vm, x: f64, y: f64) -> f64 { finite(vm, "hypot", &[x, y], x.hypot(y)) }

    /// `x` without its sign.
    #[addition]
    fn abs(vm, x: Number) -> Number {
        Ok(match x {
            Number::Int(int) => Number::Int(int.wrapping_abs()),
            Number::Float(float) => Number::Float(float.abs()),
            Number::Long(long) => Number::Long(vm.new_long(&long.get().as_abs())),
        })
    }

    /// The greatest whole number that is at most `x`.
    #[addition]
    fn floor(vm, x: Number) -> Number { whole(vm, "floor", x, f64::floor) }

    /// The least whole number that is at least `x`.
    #[addition]
    fn ceil(vm, x: Number) -> Number { whole(vm, "ceil", x, f64::ceil) }

    /// The whole number nearest to `x`; a half goes away from zero.
    #[addition]
    fn round(vm, x: Number) -> Number { whole(vm, "round", x, f64::round) }

    /// Whether `x` is a NaN.
    #[addition]
    fn isnan(_vm, x: f64) -> bool { Ok(x.is_nan()) }

    /// Whether `x` is an infinite float.
    #[addition]
    fn isinf(_vm, x: Number) -> bool { Ok(matches!(x, Number::Float(float) if float.is_infinite())) }

    /// The ratio of a circle's circumference to its diameter.
    #[addition, variable]
    fn pi(_vm) -> f64 { Ok(std::f64::consts::PI) }

    /// The greatest of the numbers; the first, if several are equal.
    fn max(vm, x: Number, y: Number, more: &[Value]) -> Number { extreme(vm, "max", Ordering::Greater, [x, y], more) }

    /// The least of the numbers; the first, if several are equal.
    fn min(vm, x: Number, y: Number, more: &[Value]) -> Number { extreme(vm, "min", Ordering::Less, [x, y], more) }

    /// A pseudo-random float that is at least 0 and less than 1.
    fn rand(vm) -> f64 {
        if vm.settings.shares_process {
            return Ok(f64::from(vm.state::<super::lang::collections::Random>().0.u32(..)) / 2f64.powi(32));
        }
        // Half a step less, rather than the float just below 1, so that `rand () * n` cannot round up to `n`.
        // It is the original's generator, so a seed gives the same numbers.
        Ok(f64::from(rand()).min(f64::from(libc::RAND_MAX) - 0.5) / f64::from(libc::RAND_MAX))
    }

    /// Starts the sequence of `rand` that belongs to `seed`, by default the time.
    fn srand(vm, seed: Option<i64>) -> () {
        seed.inspect(|&seed| vm.state::<super::lang::collections::Random>().0.seed(seed as u64));
        if !vm.settings.shares_process {
            srand(seed.unwrap_or_else(super::sys::seconds_since_1970) as libc::c_uint);
        }
        Ok(())
    }
}
