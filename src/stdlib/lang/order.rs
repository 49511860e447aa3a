//! Comparing and sorting.

use std::cmp::Ordering;

use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::operators::equality;
use crate::runtime::print::describe;
use crate::runtime::{
    Element, Elements, ElementsMut, Instance, Mutator, Result, Table, Value, Vector, VectorBuilder, View,
};

/// `None` unless both are characters, or numbers of one type.
#[inline]
fn compare_elements<'gc>(left: Value<'gc>, right: Value<'gc>) -> Option<Ordering> {
    Some(match (left.view(), right.view()) {
        (View::Char(left), View::Char(right)) => left.cmp(&right),
        (View::Int(left), View::Int(right)) => left.cmp(&right),
        (View::Float(left), View::Float(right)) => compare_floats(&left, &right),
        (View::Long(left), View::Long(right)) => left.get().cmp(&right.get()),
        _ => return None,
    })
}

/// NaNs come last.
#[inline]
fn compare_floats(left: &f64, right: &f64) -> Ordering {
    left.partial_cmp(right).unwrap_or_else(|| left.is_nan().cmp(&right.is_nan()))
}

/// The error is the first pair of elements that have no order.
#[inline]
fn compare_vectors<'gc>(
    left: Vector<'gc>,
    right: Vector<'gc>,
) -> std::result::Result<Ordering, (Value<'gc>, Value<'gc>)> {
    match (left.elements(), right.elements()) {
        (Elements::Bytes(left), Elements::Bytes(right)) => return Ok(left.cmp(right)),
        (Elements::Ints(left), Elements::Ints(right)) => return Ok(left.cmp(right)),
        _ => {}
    }
    for pair in left.iter().zip(right.iter()) {
        match compare_elements(pair.0, pair.1).ok_or(pair)? {
            Ordering::Equal => {}
            order => return Ok(order),
        }
    }
    Ok(left.len().cmp(&right.len()))
}

/// A number that orders strings as their first eight characters do, so most comparisons follow no pointer.
fn sort_key(string: Vector) -> u64 {
    let mut key = [0; 8];
    for (index, character) in string.iter().take(8).enumerate() {
        match u8::try_from(character.bits()) {
            Ok(byte) if byte < u8::MAX => key[index] = byte,
            _ => {
                key[index..].fill(u8::MAX);
                break;
            }
        }
    }
    u64::from_be_bytes(key)
}

/// Tells whether `values` are all strings, or all of one type that has an order.
fn sort_values<'gc>(values: &mut [Value<'gc>]) -> bool {
    if values.iter().all(|&value| compare_elements(value, values[0]).is_some()) {
        values.sort_by(|&left, &right| compare_elements(left, right).unwrap_or(Ordering::Equal));
        return true;
    }
    let keyed = |value: &Value<'gc>| {
        value.as_vector().filter(|vector| vector.is_string()).map(|string| (sort_key(string), string))
    };
    let Some(mut strings) = values.iter().map(keyed).collect::<Option<Vec<_>>>() else { return false };
    strings.sort_by(|left, right| {
        left.0.cmp(&right.0).then_with(|| compare_vectors(left.1, right.1).unwrap_or(Ordering::Equal))
    });
    values.iter_mut().zip(strings).for_each(|(slot, (_, string))| *slot = string.into());
    true
}

/// Two containers of one size, and how far they have been compared.
enum Open<'gc> {
    Vectors(Vector<'gc>, Vector<'gc>, usize),
    Tables(Table<'gc>, Table<'gc>, usize),
    Instances(Instance<'gc>, Instance<'gc>, usize),
}

impl<'gc> Open<'gc> {
    /// The next pair of parts. A key that the right side lacks has no partner.
    fn next(&mut self, vm: &mut Mutator<'gc>) -> Option<(Value<'gc>, Option<Value<'gc>>)> {
        let (pair, next) = match self {
            Self::Vectors(left, right, next) => ((left.get(*next)?, right.get(*next)), next),
            Self::Instances(left, right, next) => {
                ((*left.slots(vm).get(*next)?, right.slots(vm).get(*next).copied()), next)
            }
            Self::Tables(left, right, next) => {
                *next = left.next_position(*next)?;
                (left.entry_at(*next).map(|(key, value)| (value, right.get(vm, key)))?, next)
            }
        };
        *next += 1;
        Some(pair)
    }
}

/// Compares without recursion. A pair that is met again counts as equal: if it is not, its first meeting tells.
pub(super) fn deeply_equal<'gc>(vm: &mut Mutator<'gc>, left: Value<'gc>, right: Value<'gc>) -> Result<bool> {
    let (mut open, mut met) = (Vec::new(), foldhash::HashSet::default());
    let mut pair = (left, Some(right));
    loop {
        vm.check_signal()?;
        let (left, Some(right)) = pair else { return Ok(false) };
        let mut enter = |containers| {
            if left.bits() != right.bits() && met.insert((left.bits(), right.bits())) {
                open.push(containers);
            }
            true
        };
        let is_alike = match (left.view(), right.view()) {
            (View::Vector(left), View::Vector(right)) if left.len() != right.len() => false,
            (View::Vector(one), View::Vector(other))
                if one.is_empty() || one.kind() == other.kind() && one.kind() != Element::Value =>
            {
                equality::equal(vm, left, right)?
            }
            (View::Vector(left), View::Vector(right)) => enter(Open::Vectors(left, right, 0)),
            (View::Table(left), View::Table(right)) => left.len() == right.len() && enter(Open::Tables(left, right, 0)),
            (View::Instance(left), View::Instance(right)) if left.block() == right.block() => {
                enter(Open::Instances(left, right, 0))
            }
            (View::Unassigned | View::Vector(_), _) | (_, View::Unassigned | View::Vector(_)) => {
                left.tag() == right.tag()
            }
            (View::Char(_), _) | (_, View::Char(_)) => equality::identical(left, right),
            _ => equality::equal(vm, left, right)?,
        };
        if !is_alike {
            return Ok(false);
        }
        vm.need_buffers(met.len() * 64 + open.len() * 2 * size_of::<Open>())?;
        pair = loop {
            let Some(innermost) = open.last_mut() else { return Ok(true) };
            match innermost.next(vm) {
                Some(pair) => break pair,
                None => _ = open.pop(),
            }
        };
    }
}

crate::builtins! { Lang;
    /// -1, 0 or 1, as `left` comes before, with or after `right` in dictionary order.
    #[frugal]
    fn cmpv(vm, left: Vector, right: Vector) -> i64 {
        compare_vectors(left, right).map(|order| order as i64).map_err(|(left, right)| {
            let (left, right) = (describe(vm, left), describe(vm, right));
            vm.raise(Class::Partype, format_args!("`cmpv` cannot compare {left} with {right}"))
        })
    }

    /// A sorted copy of a vector of characters, of strings, or of numbers of one type.
    #[frugal]
    fn sort(vm, vector: Strict<Vector>) -> Vector {
        let mut copy = VectorBuilder::packed_copy_of(vm, vector.0.elements())?;
        match copy.elements_mut(vm)? {
            ElementsMut::Bytes(bytes) => bytes.sort_unstable(),
            ElementsMut::Chars(codes) => codes.sort_unstable(),
            ElementsMut::Ints(ints) => ints.sort_unstable(),
            ElementsMut::Bools(truths) => truths.sort_unstable(),
            ElementsMut::Floats(floats) => floats.sort_unstable_by(compare_floats),
            ElementsMut::Values(values) => if !vm.need_buffers_for(&[vector.0.into()]).map(|()| sort_values(values))? {
                let wanted = "a vector of characters, of strings or of numbers of one type";
                return Err(vm.bad_argument("sort", 1, wanted, vector.0.into()));
            }
        }
        Ok(copy.finish())
    }

    /// Whether the values are alike at every depth. Cycles are allowed.
    #[addition, frugal]
    fn equal(vm, left: Value, right: Value) -> bool { deeply_equal(vm, left, right) }
}
