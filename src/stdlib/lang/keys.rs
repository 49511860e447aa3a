//! The order of the keys of `sort_by` and its kin: numbers by value, and vectors in dictionary order at every depth.

use std::cmp::Ordering;

use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::print::describe;
use crate::runtime::{Elements, Mutator, Result, Thrown, Value, Vector, View};
use crate::stdlib::search::check_pieces;

const MAX_DEPTH: usize = 100;
const MAX_PARTS: usize = 100_000;

/// The first pair of values that was found to have no order.
type Clash<'gc> = Option<(Value<'gc>, Value<'gc>)>;

/// NaNs come last.
fn float_order(left: f64, right: f64) -> Ordering {
    left.partial_cmp(&right).unwrap_or_else(|| left.is_nan().cmp(&right.is_nan()))
}

/// A total order, as the standard sort needs, even where it notes a clash. So ints are never rounded to floats.
fn order<'gc>(left: Value<'gc>, right: Value<'gc>, clash: &mut Clash<'gc>) -> Ordering {
    match (left.view(), right.view()) {
        (View::Int(left), View::Int(right)) => left.cmp(&right),
        (View::Float(left), View::Float(right)) => float_order(left, right),
        (View::Char(left), View::Char(right)) => left.cmp(&right),
        (View::Long(left), View::Long(right)) => left.get().cmp(&right.get()),
        (View::Int(int), View::Float(float)) => {
            float_order(int as f64, float).then(i128::from(int).cmp(&(float as i128)))
        }
        (View::Long(long), View::Float(float)) => long.get().partial_cmp(&float).unwrap_or(Ordering::Less),
        (View::Long(long), View::Int(int)) => long.get().partial_cmp(&int).unwrap_or(Ordering::Less),
        (View::Float(_), View::Int(_)) | (View::Float(_) | View::Int(_), View::Long(_)) => {
            order(right, left, clash).reverse()
        }
        (View::Vector(left), View::Vector(right)) => match (left.elements(), right.elements()) {
            (Elements::Bytes(left), Elements::Bytes(right)) => left.cmp(right),
            (left, right) => (left.iter().zip(right.iter()).map(|(left, right)| order(left, right, clash)))
                .find(|order| order.is_ne())
                .unwrap_or(left.len().cmp(&right.len())),
        },
        (one, other) => {
            clash.get_or_insert((left, right));
            let rank = |view| match view {
                View::Int(_) | View::Long(_) | View::Float(_) => 0,
                View::Char(_) => 1,
                View::Vector(_) => 2,
                _ => 3,
            };
            rank(one).cmp(&rank(other))
        }
    }
}

/// Whether `key` is within the limits. `room` counts down its parts, of which shared vectors can make any number.
fn fits(key: Value, depth: usize, room: &mut usize) -> bool {
    let vector = key.as_vector();
    let Some(Elements::Values(parts)) = vector.as_ref().map(Vector::elements) else { return true };
    let has_room = room.checked_sub(parts.len()).map(|left| *room = left).is_some();
    has_room && depth < MAX_DEPTH && parts.iter().all(|&part| fits(part, depth + 1, room))
}

/// `order` visits every part of a key, recursively.
#[inline]
fn check_size<'gc>(vm: &mut Mutator<'gc>, key: Value<'gc>) -> Result<()> {
    if fits(key, 0, &mut { MAX_PARTS }) {
        return Ok(());
    }
    Err(vm.raise(
        Class::Parvalue,
        format_args!("a key is nested more than {MAX_DEPTH} deep, or has more than {MAX_PARTS} parts"),
    ))
}

#[cold]
fn no_order<'gc>(vm: &mut Mutator<'gc>, (left, right): (Value<'gc>, Value<'gc>)) -> Thrown {
    let (left, right) = (describe(vm, left), describe(vm, right));
    vm.raise(
        Class::Partype,
        format_args!("keys must be numbers, strings or vectors of such; {left} and {right} have no order"),
    )
}

fn sorted_indexes<T: Copy>(keys: &[T], is_descending: bool, mut compare: impl FnMut(T, T) -> Ordering) -> Vec<u32> {
    let mut keyed: Vec<_> = keys.iter().copied().zip(0..).collect();
    keyed.sort_by(|left, right| if is_descending { compare(right.0, left.0) } else { compare(left.0, right.0) });
    keyed.into_iter().map(|pair| pair.1).collect()
}

crate::builtins! { Hidden;
    /// -1, 0 or 1, as the key `left` comes before, with or after `right`.
    fn key_order(vm, left: Value, right: Value) -> i64 {
        check_size(vm, left)?;
        let mut clash = None;
        let order = order(left, right, &mut clash);
        clash.map_or(Ok(order as i64), |clash| Err(no_order(vm, clash)))
    }

    /// The elements of `vector` in the order of their `keys`. Those with equal keys keep theirs.
    fn sorted_by_keys(vm, vector: Strict<Vector>, keys: Strict<Vector>, descending: bool) -> Vector {
        check_pieces(vm, keys.0.len())?;
        keys.0.iter().try_for_each(|key| check_size(vm, key))?;
        let mut clash = None;
        let indexes = match keys.0.elements() {
            keys if keys.is_empty() => return vm.new_vector(vector.0.elements()),
            Elements::Ints(keys) => sorted_indexes(keys, descending, |left, right| left.cmp(&right)),
            Elements::Floats(keys) => sorted_indexes(keys, descending, float_order),
            keys => sorted_indexes(&keys.iter().collect::<Vec<_>>(), descending, |left, right| order(left, right, &mut clash)),
        };
        if let Some(clash) = clash {
            return Err(no_order(vm, clash));
        }
        vm.vector_of(&indexes.into_iter().filter_map(|index| vector.0.get(index as usize)).collect::<Vec<_>>())
    }
}
