//! Operators on whole runs of packed numbers: the quick way through one dimension of a slice.

use std::borrow::Cow;

use super::arithmetic::{Arithmetic, Bitwise};
use crate::runtime::{Elements, Mutator, Packed, Result, Value, Vector, View};

/// One operand: the elements of a slice, or a number that goes with each of the other's.
#[derive(Clone, Copy)]
pub enum Operand<'gc> {
    Each(Vector<'gc>),
    All(Value<'gc>),
}

/// What an operator does to numbers.
#[derive(Clone, Copy)]
pub enum Kernel {
    Arithmetic(Arithmetic),
    Bitwise(Bitwise),
    Less,
    LessEqual,
    Equal,
    NotEqual,
    /// It has no quick way.
    None,
}

enum Run<'a, T: Clone> {
    Each(Cow<'a, [T]>),
    All(T),
}

impl Operand<'_> {
    fn ints(&self) -> Option<Run<'_, i64>> {
        match self {
            Self::All(value) => value.as_int().map(Run::All),
            Self::Each(vector) => match vector.elements() {
                Elements::Ints(ints) => Some(Run::Each(ints.into())),
                Elements::Bools(truths) => Some(Run::Each(truths.iter().map(|&truth| truth.into()).collect())),
                _ => None,
            },
        }
    }

    fn floats(&self) -> Option<Run<'_, f64>> {
        match self {
            Self::All(value) => match value.view() {
                View::Int(int) => Some(Run::All(int as f64)),
                View::Float(float) => Some(Run::All(float)),
                _ => None,
            },
            Self::Each(vector) => match vector.elements() {
                Elements::Ints(ints) => Some(Run::Each(ints.iter().map(|&int| int as f64).collect())),
                Elements::Floats(floats) => Some(Run::Each(floats.into())),
                _ => None,
            },
        }
    }
}

/// Runs of both operands are equally long.
#[inline(always)]
fn zip<'gc, T: Copy, R: Packed<'gc>>(
    vm: &mut Mutator<'gc>,
    (left, right): (Run<T>, Run<T>),
    operator: impl Fn(T, T) -> R,
) -> Option<Result<Vector<'gc>>> {
    fn fill<'gc, R: Packed<'gc>>(
        vm: &mut Mutator<'gc>,
        items: impl ExactSizeIterator<Item = R>,
    ) -> Result<Vector<'gc>> {
        vm.filled_vector(items.len(), |places| places.iter_mut().zip(items).for_each(|(place, item)| *place = item))
    }
    Some(match (left, right) {
        (Run::Each(left), Run::Each(right)) => fill(vm, left.iter().zip(&*right).map(|(&a, &b)| operator(a, b))),
        (Run::Each(left), Run::All(b)) => fill(vm, left.iter().map(|&a| operator(a, b))),
        (Run::All(a), Run::Each(right)) => fill(vm, right.iter().map(|&b| operator(a, b))),
        (Run::All(_), Run::All(_)) => return None,
    })
}

/// A `match` with a loop of its own for each listed variant, in which `$operator` is a constant.
macro_rules! unswitch {
    ($operator:ident in $kind:ident[$($variant:ident),+] => $body:expr) => {
        match $operator {
            $($kind::$variant => {
                const OPERATOR: $kind = $kind::$variant;
                $body
            })+
        }
    };
}

impl Kernel {
    /// `None` where the elements must go one by one: they are not all numbers of one type, or one may throw.
    pub fn apply<'gc>(
        self,
        vm: &mut Mutator<'gc>,
        left: Operand<'gc>,
        right: Operand<'gc>,
    ) -> Option<Result<Vector<'gc>>> {
        match left.ints().zip(right.ints()) {
            Some(ints) => self.on_ints(vm, ints),
            None if matches!(self, Self::Bitwise(_) | Self::None) => None,
            None => self.on_floats(vm, left.floats().zip(right.floats())?),
        }
    }

    fn on_ints<'gc>(self, vm: &mut Mutator<'gc>, runs: (Run<i64>, Run<i64>)) -> Option<Result<Vector<'gc>>> {
        match (self, &runs.1) {
            (Self::Arithmetic(Arithmetic::Rem), &Run::All(divisor @ 1..)) if divisor.count_ones() == 1 => {
                let bias = |int: i64| (int >> 63) & (divisor - 1);
                zip(vm, runs, |int, _| ((int + bias(int)) & (divisor - 1)) - bias(int))
            }
            (Self::Arithmetic(Arithmetic::Div | Arithmetic::Rem), Run::All(-1 | 0)) => None,
            (Self::Arithmetic(Arithmetic::Div | Arithmetic::Rem), Run::Each(divisors))
                if divisors.iter().any(|divisor| matches!(divisor, -1 | 0)) =>
            {
                None
            }
            (Self::Arithmetic(operator), _) => unswitch!(operator in Arithmetic[Add, Sub, Mul, Div, Rem] => {
                zip(vm, runs, |a, b| OPERATOR.on_ints(a, b).unwrap_or_default())
            }),
            (Self::Bitwise(operator), _) => {
                unswitch!(operator in Bitwise[And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightUnsigned] => {
                    zip(vm, runs, |a, b| OPERATOR.on_ints(a, b))
                })
            }
            _ => self.compare(vm, runs),
        }
    }

    fn on_floats<'gc>(self, vm: &mut Mutator<'gc>, runs: (Run<f64>, Run<f64>)) -> Option<Result<Vector<'gc>>> {
        let Self::Arithmetic(operator) = self else { return self.compare(vm, runs) };
        unswitch!(operator in Arithmetic[Add, Sub, Mul, Div, Rem] => zip(vm, runs, |a, b| OPERATOR.on_floats(a, b)))
    }

    fn compare<'gc, T: Copy + PartialOrd>(
        self,
        vm: &mut Mutator<'gc>,
        runs: (Run<T>, Run<T>),
    ) -> Option<Result<Vector<'gc>>> {
        match self {
            Self::Less => zip(vm, runs, |a, b| i64::from(a < b)),
            Self::LessEqual => zip(vm, runs, |a, b| i64::from(a <= b)),
            Self::Equal => zip(vm, runs, |a, b| i64::from(a == b)),
            Self::NotEqual => zip(vm, runs, |a, b| i64::from(a != b)),
            _ => None,
        }
    }

    /// Combines `total` with each element in turn, if they are numbers that allow that here.
    pub fn fold<'gc>(self, total: Value<'gc>, vector: Vector<'gc>) -> Option<Value<'gc>> {
        let float_total = || total.as_float().or(total.as_int().map(|int| int as f64));
        Some(match (self, vector.elements()) {
            (Self::Arithmetic(Arithmetic::Add), Elements::Floats(floats @ [_, ..])) => {
                floats.iter().fold(float_total()?, |sum, float| sum + float).into()
            }
            (Self::Arithmetic(Arithmetic::Mul), Elements::Floats(floats @ [_, ..])) => {
                floats.iter().fold(float_total()?, |product, float| product * float).into()
            }
            (Self::Arithmetic(Arithmetic::Add), Elements::Ints(ints)) => {
                ints.iter().fold(total.as_int()?, |sum, &int| sum.wrapping_add(int)).into()
            }
            (Self::Arithmetic(Arithmetic::Add), Elements::Bools(truths @ [_, ..])) => {
                total.as_int()?.wrapping_add(truths.iter().filter(|&&truth| truth).count() as i64).into()
            }
            (Self::Arithmetic(Arithmetic::Mul), Elements::Ints(ints)) => {
                ints.iter().fold(total.as_int()?, |product, &int| product.wrapping_mul(int)).into()
            }
            (Self::Bitwise(operator), Elements::Ints(ints)) => {
                ints.iter().fold(total.as_int()?, |bits, &int| operator.on_ints(bits, int)).into()
            }
            _ => return None,
        })
    }
}
