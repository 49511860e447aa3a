//! Everyday helpers for vectors and tables. Those that call back are in `prelude/collections.d`.

use std::hash::{BuildHasher, Hasher};

use smallvec::SmallVec;

use super::order::deeply_equal;
use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::operators::arithmetic::Arithmetic;
use crate::runtime::{
    Change, Changed, Elements, MAX_VECTOR_LENGTH, Mutator, Number, Result, Table, Thrown, Value, Vector, VectorBuilder,
    View,
};
use crate::stdlib::search::check_pieces;

/// How deep `unique` looks to tell values apart before it compares them. Cycles need a bound.
const HASHED_DEPTH: usize = 4;

/// The source of `shuffle` and `random_int`. It starts differently in each run, unless `srand` seeds it.
#[derive(Default)]
pub struct Random(pub fastrand::Rng);

/// `equal`, with no search for what holds no other value.
#[inline]
fn alike<'gc>(vm: &mut Mutator<'gc>, left: Value<'gc>, right: Value<'gc>) -> Result<bool> {
    match (left.view(), right.view()) {
        (View::Int(left), View::Int(right)) => return Ok(left == right),
        (View::Vector(left), View::Vector(right)) => {
            if let (Elements::Bytes(left), Elements::Bytes(right)) = (left.elements(), right.elements()) {
                return Ok(left == right);
            }
        }
        _ => {}
    }
    deeply_equal(vm, left, right)
}

/// The same for values that are `alike`.
fn content_hash<'gc>(vm: &Mutator<'gc>, hashing: &impl BuildHasher, value: Value<'gc>, depth: usize) -> u64 {
    let mut hasher = hashing.build_hasher();
    let inner = |value| content_hash(vm, hashing, value, depth + 1);
    match value.view() {
        View::Int(int) => hasher.write_u64((int as f64).to_bits()),
        View::Long(long) => hasher.write_u64(Number::Long(long).to_f64().to_bits()),
        View::Float(float) => hasher.write_u64((float + 0.0).to_bits()),
        View::Char(code) => hasher.write_u32(code),
        View::Vector(string) if string.is_string() => {
            string.iter().for_each(|character| hasher.write_i64(character.bits()))
        }
        _ if depth == HASHED_DEPTH => {}
        View::Vector(vector) => vector.iter().for_each(|element| hasher.write_u64(inner(element))),
        View::Table(table) => {
            let entries = table.iter().map(|(key, value)| hashing.hash_one((inner(key), inner(value))));
            hasher.write_u64(entries.fold(0, u64::wrapping_add));
        }
        View::Instance(instance) => instance.slots(vm).iter().for_each(|&slot| hasher.write_u64(inner(slot))),
        _ => hasher.write_u64(value.tag()),
    }
    hasher.finish()
}

/// The place that `index` means, where -1 is the last.
fn place(vector: Vector, index: i64) -> Option<usize> {
    let from_start = if index < 0 { index + vector.len() as i64 } else { index };
    usize::try_from(from_start).ok().filter(|&place| place < vector.len())
}

#[cold]
fn no_element<'gc>(vm: &mut Mutator<'gc>, function: &str, vector: Vector<'gc>, index: i64) -> Thrown {
    match vector.len() {
        0 => vm.raise(Class::Indexvalue, format_args!("`{function}` was given an empty vector")),
        length => vm.raise(Class::Indexvalue, format_args!("`{function}` finds no element {index} among {length}")),
    }
}

crate::builtins! { Lang;
    /// `container[key]` of a table or a vector, or `default`, which is nil, if it has none.
    #[addition, keeps, frugal]
    fn lookup(vm, container: Value, key: Value, default: Option<Value>) -> Option<Value> {
        let found = match container.view() {
            View::Table(table) => table.get(vm, key),
            View::Vector(vector) => usize::try_from(vm.argument::<i64>("lookup", 2, key)?).ok().and_then(|index| vector.get(index)),
            _ => return Err(vm.bad_argument("lookup", 1, "a table or a vector", container)),
        };
        Ok(found.or(default))
    }

    /// Removes the element of a vector at `key`, by default the last, or a key of a table, and gives the value.
    #[addition, mutates, frugal]
    fn pop(vm, container: Value, key: Option<Value>) -> Changed {
        match (container.view(), key) {
            (View::Vector(vector), _) => {
                let index = key.map_or(Ok(-1), |key| vm.argument("pop", 2, key))?;
                let place = place(vector, index).ok_or_else(|| no_element(vm, "pop", vector, index))?;
                Ok(Change::Remove(vector, place..place + 1).giving(vector.get(place)))
            }
            (View::Table(table), Some(key)) => match table.remove(vm, key)? {
                Some(value) => Ok(Change::Nothing.giving(value)),
                None => Err(vm.refuse(Class::Keyvalue, "`pop` finds no key that is", key)),
            },
            _ => Err(vm.bad_argument("pop", 1, "a vector, or a table with a key after it", container)),
        }
    }

    /// The last element of `vector`.
    #[addition, frugal]
    fn last(vm, vector: Strict<Vector>) -> Value { vector.0.iter().next_back().ok_or_else(|| no_element(vm, "last", vector.0, -1)) }

    /// The first index, from `from` on, of an element that is `equal` to `value`, or -1.
    #[addition, frugal]
    fn index_of(vm, vector: Strict<Vector>, value: Value, from: i64 = 0) -> i64 {
        for index in from.max(0) as usize..vector.0.len() {
            if alike(vm, vector.0.get(index).into(), value)? {
                return Ok(index as i64);
            }
        }
        Ok(-1)
    }

    /// The sum of a vector of numbers, added in order; 0 if it is empty.
    #[addition, frugal]
    fn sum(vm, vector: Strict<Vector>) -> Value {
        match vector.0.elements() {
            Elements::Ints(ints) => Ok(Value::int(ints.iter().fold(0, |sum, &int| sum.wrapping_add(int)))),
            Elements::Floats(floats @ [_, ..]) => Ok(floats.iter().fold(0.0, |sum, float| sum + float).into()),
            elements => elements.iter().enumerate().try_fold(Value::int(0), |sum, (index, element)| match element.view() {
                View::Int(_) | View::Long(_) | View::Float(_) => Arithmetic::Add.apply(vm, sum, element),
                _ => Err(vm.refuse(Class::Partype, &format!("`sum` takes numbers, but element {index} is"), element)),
            }),
        }
    }

    /// The ints from `start` up to, but not including, `bound`. With one argument, those from 0 up to it.
    #[addition]
    fn range(vm, start: Strict<i64>, bound: Option<Strict<i64>>, step: Option<Strict<i64>>) -> Vector {
        let (start, bound) = bound.map_or((0, start.0), |bound| (start.0, bound.0));
        let step = step.map_or(1, |step| step.0);
        if step == 0 {
            return Err(vm.raise(Class::Parvalue, "the step of `range` cannot be 0"));
        }
        let count = if (bound > start) == (step > 0) { bound.abs_diff(start).div_ceil(step.unsigned_abs()) as usize } else { 0 };
        if count > MAX_VECTOR_LENGTH {
            return Err(vm.no_memory(format_args!("a vector of {count} elements")));
        }
        vm.collect_vector(count, (0..count).map(|index| start.wrapping_add(step.wrapping_mul(index as i64))))
    }

    /// A vector of the first elements of the vectors, one of their second ones, and so on to the end of the shortest.
    #[addition]
    fn zip(vm, vector: Strict<Vector>, more: &[Value]) -> Vector {
        let mut vectors = vec![vector.0];
        for (index, &other) in more.iter().enumerate() {
            vectors.push(vm.argument::<Strict<Vector>>("zip", index + 2, other)?.0);
        }
        let count = vectors.iter().map(|vector| vector.len()).min().unwrap_or(0);
        check_pieces(vm, count.saturating_mul(1 + vectors.len() / 2))?;
        let rows = (0..count).map(|index| {
            let row: SmallVec<[Value; 4]> = vectors.iter().map(|vector| vector.get(index).into()).collect();
            vm.vector_of(&row).map(Value::from)
        });
        let rows = rows.collect::<Result<Vec<_>>>()?;
        vm.vector_of(&rows)
    }

    /// A copy without the elements that are `equal` to an earlier one.
    #[addition]
    fn unique(vm, vector: Strict<Vector>) -> Vector {
        let (hashing, mut seen, mut kept) = (foldhash::fast::RandomState::default(), hashbrown::HashTable::new(), Vec::new());
        'elements: for element in vector.0.iter() {
            let hash = content_hash(vm, &hashing, element, 0);
            for &(other_hash, other) in seen.iter_hash(hash) {
                if other_hash == hash && alike(vm, other, element)? {
                    continue 'elements;
                }
            }
            check_pieces(vm, kept.len() * 2)?;
            // A NaN is equal to nothing, so remembering it would only lengthen the searches.
            if !element.as_float().is_some_and(f64::is_nan) {
                seen.insert_unique(hash, (hash, element), |entry| entry.0);
            }
            kept.push(element);
        }
        if kept.is_empty() { vm.new_vector(vector.0.elements()) } else { vm.vector_of(&kept) }
    }

    /// A new table with the entries of all the tables. Of equal keys, the last one's value counts.
    #[addition]
    fn merge(vm, table: Table, more: &[Value]) -> Table {
        let merged = table.copy(vm)?;
        for (index, &other) in more.iter().enumerate() {
            for (key, value) in vm.argument::<Table>("merge", index + 2, other)?.iter() {
                merged.insert(vm, key, value)?;
            }
        }
        Ok(merged)
    }

    /// An immutable vector of the values, which `==` and tables compare by its contents at every depth.
    #[addition]
    fn tuple(vm, values: &[Value]) -> Vector { vm.new_tuple(values) }

    /// A copy in a random order.
    #[addition, frugal]
    fn shuffle(vm, vector: Strict<Vector>) -> Vector {
        let mut copy = VectorBuilder::copy_of(vm, vector.0.elements())?;
        let (mut elements, random) = (copy.elements_mut(vm)?, &mut vm.state::<Random>().0);
        (1..vector.0.len()).for_each(|index| elements.swap(index, random.usize(..=index)));
        Ok(copy.finish())
    }

    /// A random int from `least` to `most`, which are both possible. All are equally likely.
    #[addition]
    fn random_int(vm, least: i64, most: i64) -> i64 {
        if least > most {
            return Err(vm.raise(Class::Parvalue, format_args!("there is no int from {least} to {most}")));
        }
        Ok(vm.state::<Random>().0.i64(least..=most))
    }
}
