//! Indexing, membership, length and concatenation, for operands that are not slices.

use crate::prelude::Class;
use crate::runtime::{Elements, Mutator, Result, Table, Thrown, Value, Vector, View};

fn position<'gc>(vm: &mut Mutator<'gc>, vector: Vector<'gc>, key: Value<'gc>) -> Result<usize> {
    let index = vm.to_int(key)?.ok_or_else(|| vm.refuse(Class::Indextype, "an index must be an int, not", key))?;
    let length = vector.len();
    usize::try_from(index).ok().filter(|&index| index < length).ok_or_else(|| {
        vm.raise(Class::Indexvalue, format_args!("the index {index} is outside a vector of length {length}"))
    })
}

fn not_indexable<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Thrown {
    vm.refuse(Class::Indexop, "only a vector or a table can be indexed, not", value)
}

pub fn index<'gc>(vm: &mut Mutator<'gc>, container: Value<'gc>, key: Value<'gc>) -> Result<Value<'gc>> {
    match container.view() {
        View::Vector(vector) => Ok(vector.get(position(vm, vector, key)?).into()),
        View::Table(table) => table.get(vm, key).ok_or_else(|| vm.refuse(Class::Keyvalue, "the table has no key", key)),
        _ => Err(not_indexable(vm, container)),
    }
}

pub(in crate::runtime) fn set_index<'gc>(
    vm: &mut Mutator<'gc>,
    container: Value<'gc>,
    key: Value<'gc>,
    item: Value<'gc>,
) -> Result<()> {
    match container.view() {
        View::Table(table) => table.insert(vm, key, item).map(drop),
        View::Vector(vector) => {
            vector.check_mutable(vm)?;
            let index = position(vm, vector, key)?;
            vector.set(vm, index, item)
        }
        _ => Err(not_indexable(vm, container)),
    }
}

/// The right side of `in`.
#[inline]
pub fn table_operand<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Table<'gc>> {
    value.as_table().ok_or_else(|| vm.refuse(Class::Keyop, "`in` needs a table, not", value))
}

pub fn length<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Value<'gc>> {
    Ok(match value.as_table() {
        Some(table) => table.len().into(),
        None => vm.to_vector(value)?.ok_or_else(|| vm.bad_operand("`#`", "a vector or a table", value))?.len().into(),
    })
}

pub fn concat<'gc>(vm: &mut Mutator<'gc>, left: Value<'gc>, right: Value<'gc>) -> Result<Value<'gc>> {
    let left = vm.vector_operand(left, "`@`")?;
    match right.view() {
        View::Char(code @ ..256) => left.joined(vm, Elements::Bytes(&[code as u8])),
        View::Int(int) => left.joined(vm, Elements::Bytes(itoa::Buffer::new().format(int).as_bytes())),
        _ => {
            let right = vm.vector_operand(right, "`@`")?;
            left.joined(vm, right.elements())
        }
    }
    .map(Value::from)
}
