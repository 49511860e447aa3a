//! The functions of `lang` on vectors, strings and tables.

use std::ops::Range;

use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::{
    Change, Changed, Element, Elements, Mutator, Packed, Result, Table, Text, Value, Vector, VectorBuilder,
};

/// The part of `vector` that exists. A negative index counts from the end, which is -1.
#[inline]
fn part(vector: Vector, index: i64, length: i64) -> Range<usize> {
    let end = vector.len() as i64;
    let start = if index < 0 { index + end + 1 } else { index }.clamp(0, end);
    let end = if length < 0 { end } else { start + length.min(end - start) };
    start as usize..end as usize
}

/// Any index outside `vector` means its end.
#[inline]
fn insertion_place(vector: Vector, index: i64) -> usize {
    (index as usize).min(vector.len())
}

fn mapped<'gc>(vm: &mut Mutator<'gc>, text: Text<'gc>, map: impl Fn(u32) -> u32) -> Result<Text<'gc>> {
    vm.new_string_of_codes(&text.codes().map(map).collect::<Vec<_>>())
}

/// A letter whose other case is several letters stays as it is, but İ loses its dot.
fn recased<'gc, I: ExactSizeIterator<Item = char>>(
    vm: &mut Mutator<'gc>,
    text: Text<'gc>,
    in_ascii: impl Fn(&u8) -> u8,
    in_unicode: impl Fn(char) -> I,
) -> Result<Vector<'gc>> {
    if let Elements::Bytes(bytes) = text.elements()
        && bytes.is_ascii()
    {
        return vm.collect_vector(bytes.len(), bytes.iter().map(in_ascii));
    }
    let is_single = |code, letters: &I| letters.len() == 1 || code == u32::from('İ');
    let single = |code| char::from_u32(code).map(&in_unicode).filter(|letters| is_single(code, letters))?.next();
    Ok(*mapped(vm, text, |code| single(code).map_or(code, u32::from))?)
}

/// A packed vector of `count` values.
fn gathered<'gc, I: Iterator<Item = Value<'gc>>>(
    vm: &mut Mutator<'gc>,
    count: usize,
    values: impl Fn() -> I,
) -> Result<Vector<'gc>> {
    fn filled<'gc, T: Packed<'gc>>(
        vm: &mut Mutator<'gc>,
        count: usize,
        values: impl Iterator<Item = Value<'gc>>,
    ) -> Result<Vector<'gc>> {
        vm.collect_vector(count, values.map(T::unboxed))
    }
    let mut kinds = values().map(Element::of);
    let first = kinds.next().filter(|&first| first != Element::Value);
    match first.map_or(Element::Value, |first| kinds.fold(first, Element::join)) {
        Element::Byte => filled::<u8>(vm, count, values()),
        Element::Char => filled::<u32>(vm, count, values()),
        Element::Int => filled::<i64>(vm, count, values()),
        Element::Float => filled::<f64>(vm, count, values()),
        Element::Bool => filled::<bool>(vm, count, values()),
        Element::Value => filled::<Value>(vm, count, values()),
    }
}

crate::builtins! { Lang;
    /// A copy of `length` elements from `index`, or of all from there. It is immutable if `vector` is.
    #[frugal]
    fn subv(vm, vector: Vector, index: i64, length: i64 = -1) -> Vector {
        let range = part(vector, index, length);
        if range.end == vector.len()
            && let Some(tail) = vector.long_tail(vm, range.start)?
        {
            return Ok(if vector.is_frozen() { tail.frozen() } else { tail });
        }
        let copy = match vector.elements().part(range) {
            Elements::Bytes(bytes) => *vm.new_latin1(bytes)?,
            none if none.is_empty() && vector.is_string() => *vm.new_latin1(&[])?,
            codes @ Elements::Chars(_) => vm.new_packed_vector(codes)?,
            elements => vm.new_vector(elements)?,
        };
        Ok(if vector.is_frozen() { copy.frozen() } else { copy })
    }

    /// Removes `length` elements (by default one) from a vector, or a key from a table, and gives the container.
    #[mutates, keeps, frugal]
    fn del(vm, container: Value, index: Value, length: Option<Value>) -> Changed {
        if let Some(vector) = container.as_vector() {
            let index = vm.argument("del", 2, index)?;
            let range = part(vector, index, length.map_or(Ok(1), |length| vm.argument("del", 3, length))?);
            Ok(Change::Remove(vector, range).giving(container))
        } else if let Some(table) = container.as_table() {
            if length.is_some() {
                return Err(vm.raise(Class::Parnumber, "`del` takes 2 arguments for a table, not 3"));
            }
            table.remove(vm, index).map(|_| Change::Nothing.giving(container))
        } else {
            Err(vm.bad_argument("del", 1, "a vector or a table", container))
        }
    }

    /// Inserts `element` before `index`, by default at the end, and gives the vector.
    #[mutates, keeps, frugal]
    fn ins(_vm, vector: Strict<Vector>, element: Value, index: i64 = -1) -> Changed {
        Ok(Change::Insert(vector.0, insertion_place(vector.0, index), element).giving(vector.0))
    }

    /// Inserts all of `elements` before `index`, by default at the end, and gives the vector.
    #[mutates, keeps, frugal]
    fn insv(_vm, vector: Strict<Vector>, elements: Strict<Vector>, index: i64 = -1) -> Changed {
        Ok(Change::InsertAll(vector.0, insertion_place(vector.0, index), elements.0).giving(vector.0))
    }

    /// A copy in the opposite order.
    #[frugal]
    fn rev(vm, vector: Strict<Vector>) -> Vector {
        let count = vector.0.len();
        match vector.0.elements() {
            Elements::Bytes(items) => vm.collect_vector(count, items.iter().rev().copied()),
            Elements::Chars(items) => vm.collect_vector(count, items.iter().rev().copied()),
            Elements::Ints(items) => vm.collect_vector(count, items.iter().rev().copied()),
            Elements::Floats(items) => vm.collect_vector(count, items.iter().rev().copied()),
            Elements::Values(items) => vm.collect_vector(count, items.iter().rev().copied()),
            Elements::Bools(items) => vm.collect_vector(count, items.iter().rev().copied()),
        }
    }

    /// The type that all the elements have, or nil if they differ.
    #[frugal]
    fn eltype(vm, vector: Strict<Vector>) -> Value {
        let example = match vector.0.elements() {
            Elements::Bytes(_) | Elements::Chars(_) => Value::char(0),
            Elements::Ints(_) | Elements::Bools(_) => Value::int(0),
            Elements::Floats(_) => Value::float(0.0),
            Elements::Values([]) => Value::NIL,
            Elements::Values([first, rest @ ..]) => {
                if rest.iter().any(|&other| vm.type_of(other) != vm.type_of(*first)) {
                    return Ok(Value::NIL);
                }
                *first
            }
        };
        Ok(vm.type_of(example).into())
    }

    /// The keys of `table`, in the order of insertion.
    #[frugal]
    fn keys(vm, table: Table) -> Vector { gathered(vm, table.len(), || table.iter().map(|entry| entry.0)) }

    /// The values of `table`, in the order of its keys.
    #[addition, frugal]
    fn values(vm, table: Table) -> Vector { gathered(vm, table.len(), || table.iter().map(|entry| entry.1)) }

    /// A new matrix whose rows are the columns of `matrix`.
    fn transpose(vm, matrix: Strict<Vector>) -> Vector {
        let rows: Vec<_> = matrix.0.iter().map_while(Value::as_vector).collect();
        let width = rows.first().map_or(0, |row| row.len());
        if width == 0 || rows.len() < matrix.0.len() || rows.iter().any(|row| row.len() != width) {
            let message = "`transpose` needs vectors of one length that are not empty, not";
            return Err(vm.refuse(Class::Matrixform, message, matrix.0.into()));
        }
        if !vm.can_afford(rows.len().saturating_mul(width).saturating_mul(size_of::<Value>())) {
            return Err(vm.no_memory(format_args!("a matrix of {width} by {}", rows.len())));
        }
        let mut columns = VectorBuilder::with_capacity(vm, Element::Value, width)?;
        for index in 0..width {
            let column = gathered(vm, rows.len(), || rows.iter().map(|row| row.get(index).into()))?;
            columns.push(vm, column.into())?;
        }
        Ok(columns.finish())
    }

    /// A copy in lower case.
    fn tolower(vm, string: Text) -> Vector { recased(vm, string, u8::to_ascii_lowercase, char::to_lowercase) }

    /// A copy in upper case.
    fn toupper(vm, string: Text) -> Vector { recased(vm, string, u8::to_ascii_uppercase, char::to_uppercase) }

    /// A copy in which each character of `from` is replaced by the one at the same place in `to`.
    fn translit(vm, string: Value, from: Value, to: Value) -> Vector {
        let nothing = vm.new_latin1(&[])?.into();
        let [string, from, to] = [string, from, to].map(|it| if it.as_vector().is_some_and(Vector::is_empty) { nothing } else { it });
        let string: Text = vm.argument("translit", 1, string)?;
        let (Strict::<Text>(from), Strict::<Text>(to)) = (vm.argument("translit", 2, from)?, vm.argument("translit", 3, to)?);
        if from.len() != to.len() {
            return Err(vm.bad_argument("translit", 3, &format!("a string of length {}", from.len()), to.into()));
        }
        if let [Elements::Bytes(bytes), Elements::Bytes(from), Elements::Bytes(to)] = [&string, &from, &to].map(|text| text.elements()) {
            let mut table: [u8; 256] = std::array::from_fn(|byte| byte as u8);
            from.iter().zip(to).for_each(|(&old, &new)| table[usize::from(old)] = new);
            return vm.collect_vector(bytes.len(), bytes.iter().map(|&byte| table[usize::from(byte)]));
        }
        let table: foldhash::HashMap<_, _> = from.codes().zip(to.codes()).collect();
        Ok(*mapped(vm, string, |code| table.get(&code).copied().unwrap_or(code))?)
    }
}
