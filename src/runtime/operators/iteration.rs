//! The steps of `for … of`.

use super::containers;
use crate::prelude::Class;
use crate::runtime::{Mutator, Result, Table, Value, View};

fn position(cursor: Value) -> usize {
    cursor.as_int().map_or(usize::MAX, |position| position as usize)
}

fn entry<'gc>(vm: &mut Mutator<'gc>, table: Table<'gc>, cursor: Value<'gc>) -> Result<(Value<'gc>, Value<'gc>)> {
    table.entry_at(position(cursor)).ok_or_else(|| vm.raise(Class::Keyvalue, "the table has changed under the loop"))
}

pub fn has_element<'gc>(vm: &mut Mutator<'gc>, source: Value<'gc>, cursor: Value<'gc>) -> Result<bool> {
    match source.view() {
        View::Vector(vector) => Ok(position(cursor) < vector.len()),
        View::Table(table) => Ok(!table.visit_key(position(cursor)).is_unassigned()),
        View::Instance(_) => Ok(false),
        _ => Err(vm.bad_operand("`for … of`", "a vector, a table, a file or an object with `next ()`", source)),
    }
}

pub fn element<'gc>(vm: &mut Mutator<'gc>, source: Value<'gc>, cursor: Value<'gc>) -> Result<Value<'gc>> {
    match source.as_table() {
        Some(table) => Ok(entry(vm, table, cursor)?.1),
        None => containers::index(vm, source, cursor),
    }
}

pub fn element_key<'gc>(vm: &mut Mutator<'gc>, source: Value<'gc>, cursor: Value<'gc>) -> Result<Value<'gc>> {
    source.as_table().map_or(Ok(cursor), |table| Ok(entry(vm, table, cursor)?.0))
}

pub fn has_type<'gc>(vm: &mut Mutator<'gc>, src: Value<'gc>, wanted: Value<'gc>) -> Result<bool> {
    Ok(wanted.as_type() == Some(vm.type_of(src)))
}
