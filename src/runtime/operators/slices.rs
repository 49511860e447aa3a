//! Slices: taking one, assigning to one, and applying an operator to each of its elements.
//!
//! A slice's value is a fresh copy of the chosen elements, nested as deep as the slice has dimensions.

use super::packed::{Kernel, Operand};
use crate::prelude::Class;
use crate::runtime::layout::*;
use crate::runtime::{Mutator, Result, Value, Vector, View};

/// The most dimensions of a slice, which bounds the recursion here.
pub const MAX_DIMENSIONS: usize = 256;

/// The elements that one dimension chooses from a vector.
#[derive(Clone, Copy)]
pub struct Selection {
    pub first: usize,
    pub count: usize,
    pub step: i64,
}

impl Selection {
    /// `bounds` starts with the start, the bound and the step.
    pub fn new<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>, bounds: &[Value<'gc>]) -> Result<(Vector<'gc>, Self)> {
        let vector = value.as_vector();
        let vector = vector.ok_or_else(|| vm.refuse(Class::Sliceform, "only a vector can be sliced, not", value))?;
        let mut numbers = [0, -1, 1];
        for (number, &given) in numbers.iter_mut().zip(bounds) {
            let int = given.as_int();
            *number = int.ok_or_else(|| vm.refuse(Class::Slicetype, "a slice's bounds must be ints, not", given))?;
        }
        let ([start, bound, step], length) = (numbers, vector.len() as i64);
        if start < 0 {
            return Err(vm.raise(Class::Sliceform, format_args!("a slice cannot start at {start}")));
        }
        if step == 0 {
            return Err(vm.raise(Class::Sliceform, "a slice's step cannot be 0"));
        }
        let end = if bound < 0 { length + 1 + bound } else { bound.min(length) };
        let count = (end.saturating_sub(start).max(0) as u64).div_ceil(step.unsigned_abs()) as usize;
        Ok((vector, Self { first: start.min(length) as usize, count, step }))
    }

    fn indexes(self) -> impl ExactSizeIterator<Item = usize> {
        let stride = self.step.unsigned_abs() as usize;
        (0..self.count).map(move |nth| self.first + stride * if self.step < 0 { self.count - 1 - nth } else { nth })
    }
}

/// A value that is no slice has no dimensions.
fn open<'gc>(value: Value<'gc>) -> (Value<'gc>, u32) {
    match value.view() {
        View::Slice(elements, depth) => (elements.into(), depth),
        _ => (value, 0),
    }
}

fn close<'gc>(value: Value<'gc>, depth: u32) -> Value<'gc> {
    value.as_vector().filter(|_| depth > 0).map_or(value, |elements| Value::slice(elements, depth))
}

fn level<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Vector<'gc>> {
    value.as_vector().ok_or_else(|| vm.refuse(Class::Vecform, "a slice's dimension must be a vector, not", value))
}

/// No collection comes between the elements, so the memory limit is looked to here.
fn collect<'gc>(
    vm: &mut Mutator<'gc>,
    indexes: impl ExactSizeIterator<Item = usize>,
    mut each: impl FnMut(&mut Mutator<'gc>, usize) -> Result<Value<'gc>>,
) -> Result<Vec<Value<'gc>>> {
    let bytes = indexes.len() * size_of::<Value>();
    vm.need_buffers(bytes)?;
    let mut values = Vec::with_capacity(indexes.len());
    for index in indexes {
        values.push(each(vm, index)?);
        vm.need_buffers(bytes)?;
    }
    Ok(values)
}

/// A vector of what `each` gives for the indexes of `model`.
fn gather<'gc>(
    vm: &mut Mutator<'gc>,
    model: Vector<'gc>,
    mut each: impl FnMut(&mut Mutator<'gc>, usize) -> Result<Value<'gc>>,
) -> Result<Value<'gc>> {
    let values = collect(vm, 0..model.len(), &mut each)?;
    if values.is_empty() { vm.new_vector(model.elements()) } else { vm.vector_of(&values) }.map(Value::from)
}

fn extract<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>, bounds: &[Value<'gc>]) -> Result<Value<'gc>> {
    let (vector, selection) = Selection::new(vm, value, bounds)?;
    let rest = bounds.get(3..).unwrap_or_default();
    if selection.count == 0 || selection.step == 1 && rest.is_empty() {
        return Ok(vm.new_vector(vector.elements().part(selection.first..selection.first + selection.count))?.into());
    }
    let values = collect(vm, selection.indexes(), |vm, index| {
        let item = vector.get(index).into();
        if rest.is_empty() { Ok(item) } else { extract(vm, item, rest) }
    })?;
    Ok(vm.vector_of(&values)?.into())
}

fn dimensions<'gc>(vm: &mut Mutator<'gc>, outer: u32, bounds: &[Value<'gc>]) -> Result<u32> {
    match outer as usize + bounds.len().div_ceil(3).max(1) {
        count @ ..=MAX_DIMENSIONS => Ok(count as u32),
        _ => Err(vm.raise(Class::Sliceform, format_args!("a slice has at most {MAX_DIMENSIONS} dimensions"))),
    }
}

pub fn slice<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>, bounds: &[Value<'gc>]) -> Result<Value<'gc>> {
    let (value, depth) = open(value);
    let total = dimensions(vm, depth, bounds)?;
    Ok(close(map_level(vm, value, depth, &|vm, inner| extract(vm, inner, bounds))?, total))
}

pub(in crate::runtime) fn set_slice<'gc>(
    vm: &mut Mutator<'gc>,
    target: Value<'gc>,
    source: Value<'gc>,
    bounds: &[Value<'gc>],
) -> Result<()> {
    let ((source, depth), wanted) = (open(source), dimensions(vm, 0, bounds)?);
    if depth != 0 && depth < wanted {
        return Err(different_depths(vm, wanted, depth));
    }
    assign(vm, target, source, depth > 0, bounds)
}

fn assign<'gc>(
    vm: &mut Mutator<'gc>,
    target: Value<'gc>,
    source: Value<'gc>,
    is_slice: bool,
    bounds: &[Value<'gc>],
) -> Result<()> {
    let (vector, selection) = Selection::new(vm, target, bounds)?;
    let rest = bounds.get(3..).unwrap_or_default();
    let items = is_slice.then(|| level(vm, source)).transpose()?;
    if let Some(items) = items {
        if rest.is_empty() {
            vector.check_mutable(vm)?;
        }
        check_lengths(vm, Class::Optype, selection.count, items.len())?;
        if selection.step == 1 && rest.is_empty() && items != vector {
            return vector.set_all(vm, selection.first, items.elements());
        }
    }
    if items.is_none() && selection.step == 1 && rest.is_empty() && selection.count > 0 {
        return vector.fill(vm, selection.first..selection.first + selection.count, source);
    }
    for (nth, index) in selection.indexes().enumerate() {
        let item = items.map_or(source, |items| items.get(nth).into());
        match rest.is_empty() {
            true => vector.set(vm, index, item)?,
            false => assign(vm, vector.get(index).into(), item, is_slice, rest)?,
        }
    }
    Ok(())
}

fn different_depths(vm: &mut Mutator, left: u32, right: u32) -> crate::runtime::Thrown {
    vm.raise(Class::Vecform, format_args!("the slices have {left} and {right} dimensions"))
}

fn check_lengths(vm: &mut Mutator, class: Class, left: usize, right: usize) -> Result<()> {
    if left == right {
        return Ok(());
    }
    Err(vm.raise(class, format_args!("the slices have {left} and {right} elements")))
}

type Unary<'a, 'gc> = &'a dyn Fn(&mut Mutator<'gc>, Value<'gc>) -> Result<Value<'gc>>;
type Binary<'a, 'gc> = &'a dyn Fn(&mut Mutator<'gc>, Value<'gc>, Value<'gc>) -> Result<Value<'gc>>;

fn map_level<'gc>(
    vm: &mut Mutator<'gc>,
    value: Value<'gc>,
    depth: u32,
    operator: Unary<'_, 'gc>,
) -> Result<Value<'gc>> {
    if depth == 0 {
        return operator(vm, value);
    }
    let vector = level(vm, value)?;
    gather(vm, vector, |vm, index| map_level(vm, vector.get(index).into(), depth - 1, operator))
}

/// Applies `operator` to a value, or to each element of a slice.
#[inline]
pub fn unary<'gc>(
    vm: &mut Mutator<'gc>,
    operand: Value<'gc>,
    operator: impl Fn(&mut Mutator<'gc>, Value<'gc>) -> Result<Value<'gc>>,
) -> Result<Value<'gc>> {
    match open(operand) {
        (value, 0) => operator(vm, value),
        (value, depth) => Ok(close(map_level(vm, value, depth, &operator)?, depth)),
    }
}

/// An operator on two values, and its quick way through packed numbers.
#[derive(Clone, Copy)]
pub struct Operator<'a, 'gc>(pub Kernel, pub Binary<'a, 'gc>);

/// An operand has `depth` dimensions, or none.
fn zip_level<'gc>(
    vm: &mut Mutator<'gc>,
    operands: [(Value<'gc>, bool); 2],
    depth: u32,
    operator: Operator<'_, 'gc>,
) -> Result<Value<'gc>> {
    if depth == 0 {
        return operator.1(vm, operands[0].0, operands[1].0);
    }
    let mut open =
        |(value, is_slice)| if is_slice { level(vm, value).map(Operand::Each) } else { Ok(Operand::All(value)) };
    let (left, right) = (open(operands[0])?, open(operands[1])?);
    let model = match (left, right) {
        (Operand::Each(left), Operand::Each(right)) => {
            check_lengths(vm, Class::Veclen, left.len(), right.len()).map(|()| left)?
        }
        (Operand::Each(model), _) | (_, Operand::Each(model)) => model,
        (Operand::All(left), Operand::All(right)) => return operator.1(vm, left, right),
    };
    if depth == 1
        && vm.can_afford(model.len() * 2 * size_of::<f64>())
        && let Some(result) = operator.0.apply(vm, left, right)
    {
        return result.map(Value::from);
    }
    gather(vm, model, |vm, index| {
        let inner = |operand| match operand {
            Operand::Each(vector) => (vector.get(index).into(), true),
            Operand::All(value) => (value, false),
        };
        zip_level(vm, [inner(left), inner(right)], depth - 1, operator)
    })
}

/// Applies `operator` to two values, or element by element where either is a slice.
#[inline]
pub fn binary<'gc>(
    vm: &mut Mutator<'gc>,
    left: Value<'gc>,
    right: Value<'gc>,
    kernel: Kernel,
    operator: impl Fn(&mut Mutator<'gc>, Value<'gc>, Value<'gc>) -> Result<Value<'gc>>,
) -> Result<Value<'gc>> {
    if left.kind() != TAG_SLICE && right.kind() != TAG_SLICE {
        return operator(vm, left, right);
    }
    binary_on_slices(vm, left, right, Operator(kernel, &operator))
}

fn binary_on_slices<'gc>(
    vm: &mut Mutator<'gc>,
    left: Value<'gc>,
    right: Value<'gc>,
    operator: Operator<'_, 'gc>,
) -> Result<Value<'gc>> {
    let ((left, depth), (right, other)) = (open(left), open(right));
    if depth != other && depth.min(other) > 0 {
        return Err(different_depths(vm, depth, other));
    }
    let operands = [(left, depth > 0), (right, other > 0)];
    Ok(close(zip_level(vm, operands, depth.max(other), operator)?, depth.max(other)))
}

/// Combines all the elements of a slice, from the left.
pub fn fold<'gc>(
    vm: &mut Mutator<'gc>,
    operand: Value<'gc>,
    start: Value<'gc>,
    operator: Operator<'_, 'gc>,
) -> Result<Value<'gc>> {
    match open(operand) {
        (value, 0) => Err(vm.refuse(Class::Vecform, "a fold needs a slice, not", value)),
        (value, depth) => fold_level(vm, value, depth, start, operator),
    }
}

fn fold_level<'gc>(
    vm: &mut Mutator<'gc>,
    value: Value<'gc>,
    depth: u32,
    total: Value<'gc>,
    operator: Operator<'_, 'gc>,
) -> Result<Value<'gc>> {
    if depth == 0 {
        vm.need_buffers(0)?;
        return operator.1(vm, total, value);
    }
    let vector = level(vm, value)?;
    match (depth == 1).then(|| operator.0.fold(total, vector)).flatten() {
        Some(total) => Ok(total),
        None => vector.iter().try_fold(total, |total, item| fold_level(vm, item, depth - 1, total, operator)),
    }
}
