//! `==`, `===`, and the equality and hashing of keys.
//!
//! Vectors, tables and instances are compared one level deep, and their contents by identity; but see `tuple.rs`.

use std::cmp::Ordering;
use std::hash::{BuildHasher, Hasher};

use crate::runtime::layout::*;
use crate::runtime::{BLOCK, Elements, Instance, Mutator, Padded, Result, Table, Value, Vector, View};

/// `===`.
pub fn identical<'gc>(left: Value<'gc>, right: Value<'gc>) -> bool {
    match (left.view(), right.view()) {
        (View::Long(left), View::Long(right)) => *left.get() == *right.get(),
        (View::Closure(left), View::Closure(right)) => left.function == right.function,
        (View::Vector(left), View::Vector(right)) => left == right,
        _ => same_element(left, right),
    }
}

/// How the contents of two containers are compared.
#[inline]
fn same_element<'gc>(left: Value<'gc>, right: Value<'gc>) -> bool {
    let (left, right) = (left.plain(), right.plain());
    left.tag == right.tag
        && match left.tag {
            TAG_NIL | TAG_UNDEF => true,
            TAG_FLOAT => left.as_float() == right.as_float(),
            TAG_LONG => left.as_long().zip(right.as_long()).is_some_and(|(left, right)| *left.get() == *right.get()),
            TAG_VEC => left.bits == right.bits || same_tuple_part(left, right),
            _ => left.bits == right.bits,
        }
}

#[inline(never)]
fn same_tuple_part<'gc>(left: Value<'gc>, right: Value<'gc>) -> bool {
    left.as_tuple_part().zip(right.as_tuple_part()).is_some_and(|(left, right)| same_vector(left, right))
}

#[inline]
fn same_vector<'gc>(left: Vector<'gc>, right: Vector<'gc>) -> bool {
    left.len() == right.len()
        && match (left.elements(), right.elements()) {
            (Elements::Bytes(left), Elements::Bytes(right)) => left == right,
            (Elements::Ints(left), Elements::Ints(right)) => left == right,
            _ if left.is_empty() => left.is_string() == right.is_string(),
            _ => left.iter().zip(right.iter()).all(|(left, right)| same_element(left, right)),
        }
}

/// For instances of one block. As in the original, only contexts that are objects tell them apart.
fn same_context<'gc>(vm: &Mutator<'gc>, left: Instance<'gc>, right: Instance<'gc>) -> bool {
    left.context() == right.context() || left.context().is_some_and(|context| !vm.is_object(context))
}

/// Whether two values of one type are equal, with no conversion. Tables are left to the callers.
#[inline]
fn same_shape<'gc>(vm: &Mutator<'gc>, left: Value<'gc>, right: Value<'gc>) -> bool {
    match (left.view(), right.view()) {
        (View::Vector(left), View::Vector(right)) => left == right || same_vector(left, right),
        (View::Instance(left), View::Instance(right)) => {
            let mut slots = left.slots(vm).iter().zip(right.slots(vm));
            left == right || same_context(vm, left, right) && slots.all(|(&left, &right)| same_element(left, right))
        }
        (View::Hideblock(left), View::Hideblock(right)) => {
            left == right || left.get::<Vec<u8>>().is_some_and(|bytes| Some(bytes) == right.get())
        }
        _ => same_element(left, right),
    }
}

/// Whether two values are one key. All NaNs are one, since their bits depend on the code that computed them.
#[inline]
pub fn same_key<'gc>(vm: &Mutator<'gc>, left: Value<'gc>, right: Value<'gc>) -> bool {
    left.tag == right.tag
        && (left.bits == right.bits
            || match left.as_table().zip(right.as_table()) {
                Some((left, right)) => same_table_key(vm, left, right),
                None => same_shape(vm, left, right) || is_nan(left) && is_nan(right),
            })
}

fn is_nan(value: Value) -> bool {
    value.as_float().is_some_and(f64::is_nan)
}

/// Tables as keys nest without bound, so their own keys are compared only when they are not tables.
fn same_table_key<'gc>(vm: &Mutator<'gc>, left: Table<'gc>, right: Table<'gc>) -> bool {
    let same_entry = |one: (Value<'gc>, Value<'gc>), other: (Value<'gc>, Value<'gc>)| {
        one.0.tag == other.0.tag && same_shape(vm, one.0, other.0) && same_element(one.1, other.1)
    };
    left.len() == right.len()
        && (left.iter().zip(right.iter()))
            .all(|(one, beside)| same_entry(one, beside) || right.iter().any(|other| same_entry(one, other)))
}

/// `==`.
pub fn equal<'gc>(vm: &mut Mutator<'gc>, left: Value<'gc>, right: Value<'gc>) -> Result<bool> {
    let (left, right) = (left.plain(), right.plain());
    let is_number = |value: Value| matches!(value.kind(), TAG_INT | TAG_FLOAT | TAG_CHAR | TAG_LONG);
    let is_string = |value: Value| value.as_vector().is_some_and(Vector::is_string);
    if let Some(unassigned) = [left, right].into_iter().find(|value| value.is_unassigned()) {
        return Err(vm.bad_operand("a comparison", "a value", unassigned));
    }
    if let Some((left, right)) = left.as_table().zip(right.as_table()) {
        let mut found = |(key, value)| right.get(vm, key).is_some_and(|other| same_element(value, other));
        return Ok(left == right || left.len() == right.len() && left.iter().all(&mut found));
    }
    if left.tag == right.tag {
        return Ok(same_shape(vm, left, right));
    }
    Ok(if is_number(left) && is_number(right) {
        let numbers = vm.to_number(left)?.zip(vm.to_number(right)?);
        numbers.and_then(|(left, right)| left.compare(right)) == Some(Ordering::Equal)
    } else if is_string(left) && is_number(right) || is_number(left) && is_string(right) {
        vm.to_vector(left)?.zip(vm.to_vector(right)?).is_some_and(|(left, right)| same_vector(left, right))
    } else {
        false
    })
}

/// Hashes are seeded afresh in each run, so keys cannot be chosen to collide. No order depends on them.
impl<'gc> Mutator<'gc> {
    #[inline]
    pub(in crate::runtime) fn hash_int(&self, int: i64) -> u32 {
        self.hashing.hash_one(int) as u32
    }

    #[inline(always)]
    pub(in crate::runtime) fn hash_key(&mut self, key: Value<'gc>) -> u32 {
        if let Some(bytes) = key.as_vector().and_then(Vector::bytes) {
            self.hash_bytes(bytes)
        } else if matches!(key.tag, TAG_INT | TAG_CHAR) {
            self.hash_int(key.bits)
        } else {
            self.hash_other(key)
        }
    }

    #[inline(always)]
    fn hash_bytes(&self, bytes: Padded) -> u32 {
        match bytes.short() {
            Some(block) => self.hash_block(block),
            None => self.hash_long_bytes(bytes.as_slice()),
        }
    }

    /// That of a short string, given with zeros after it.
    #[inline(always)]
    pub(in crate::runtime) fn hash_block(&self, [low, high]: [u64; 2]) -> u32 {
        self.hashing.hash_one((low, high)) as u32
    }

    #[inline(never)]
    fn hash_long_bytes(&self, bytes: &[u8]) -> u32 {
        let mut hasher = self.hashing.build_hasher();
        hasher.write(bytes);
        hasher.finish() as u32
    }

    #[inline(never)]
    fn hash_other(&mut self, key: Value<'gc>) -> u32 {
        let hashing = self.hashing.clone();
        let mut hasher = hashing.build_hasher();
        match key.view() {
            View::Vector(vector) if vector.is_string() && vector.iter().all(|character| character.bits < 256) => {
                let bytes: Vec<u8> = vector.iter().map(|character| character.bits as u8).collect();
                if bytes.len() > BLOCK {
                    return self.hash_long_bytes(&bytes);
                }
                let buffer: [u8; 2 * BLOCK] = std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
                return self.hash_bytes(Padded::within(&buffer, bytes.len()));
            }
            View::Vector(vector) => match vector.elements() {
                Elements::Ints(ints) => ints.iter().for_each(|&int| hasher.write_u64(int as u64)),
                elements => elements.iter().for_each(|element| hasher.write_u64(self.element_word(element, key))),
            },
            View::Instance(instance) if !instance.0.has(FLAG_PERMANENT) => {
                hasher.write_u32(instance.context().map_or(0, |context| self.identity(context.0)));
                for slot in 0..instance.slots(self).len() {
                    hasher.write_u64(self.element_word(instance.slots(self)[slot], key));
                }
            }
            View::Table(table) => {
                let mut entry_hash = |(inner, value): (Value<'gc>, Value<'gc>)| {
                    let is_whole = inner.kind() == TAG_TAB || inner.object().is_none();
                    let inner = if is_whole { self.element_word(inner, key) } else { self.hash_key(inner).into() };
                    hashing.hash_one((inner, self.element_word(value, key)))
                };
                hasher.write_u64(table.iter().map(&mut entry_hash).fold(0, u64::wrapping_add));
            }
            View::Hideblock(opaque) if opaque.get::<Vec<u8>>().is_some() => {
                opaque.get::<Vec<u8>>().inspect(|bytes| hasher.write(bytes));
            }
            _ => hasher.write_u64(self.element_word(key, key)),
        }
        hasher.finish() as u32
    }

    /// A word that is equal for the values that `same_element` finds equal. A NaN makes the `key` that holds it
    /// equal only to itself.
    #[inline]
    fn element_word(&mut self, value: Value<'gc>, key: Value<'gc>) -> u64 {
        let payload = match (value.view(), value.object()) {
            (View::Int(int), _) => return int as u64,
            (View::Long(long), _) => self.hashing.hash_one((long.get().cmp0() as i8, long.get().as_limbs())),
            (View::Vector(_), _) if value.as_tuple_part().is_some() => self.hash_key(value).into(),
            (_, Some(object)) => self.identity(object).into(),
            (View::Float(float), _) => match key.object().filter(|_| float.is_nan()) {
                Some(holder) => self.identity(holder).into(),
                None if float.is_nan() => 0,
                None => (float + 0.0).to_bits(),
            },
            (View::Nil | View::Unassigned, _) => 0,
            _ => value.bits as u64,
        };
        self.hashing.hash_one((value.tag, payload))
    }
}
