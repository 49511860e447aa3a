//! The implicit conversions, and the operators that convert.

use std::cmp::Ordering;

use rug::Integer;

use super::numerals::{self, Numeral};
use crate::bytecode::TypeName;
use crate::prelude::Class;
use crate::runtime::layout::*;
use crate::runtime::{Long, Mutator, Result, Text, TextBuffer, Thrown, Value, Vector, View};

/// The result of an arithmetic conversion.
#[derive(Clone, Copy)]
pub enum Number<'gc> {
    Int(i64),
    Long(Long<'gc>),
    Float(f64),
}

impl Number<'_> {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(int) => int as f64,
            Self::Long(long) => long.to_f64(),
            Self::Float(float) => float,
        }
    }

    pub fn is_zero(self) -> bool {
        self.compare(Self::Int(0)) == Some(Ordering::Equal)
    }

    /// `None` if either is NaN.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Some(left.cmp(&right)),
            (Self::Long(left), Self::Long(right)) => Some(left.get().cmp(&right.get())),
            (Self::Long(left), Self::Int(right)) => left.get().partial_cmp(&right),
            (Self::Int(left), Self::Long(right)) => left.partial_cmp(&*right.get()),
            _ => self.to_f64().partial_cmp(&other.to_f64()),
        }
    }
}

impl<'gc> From<Number<'gc>> for Value<'gc> {
    fn from(number: Number<'gc>) -> Self {
        match number {
            Number::Int(int) => int.into(),
            Number::Long(long) => long.into(),
            Number::Float(float) => float.into(),
        }
    }
}

/// As `float_to_int` in the templates.
pub fn float_to_int(float: f64) -> i64 {
    if float.abs() < 2f64.powi(63) { float as i64 } else { i64::MIN }
}

impl Value<'_> {
    /// What `final` does. The top level's instance and the spaces stay as they are.
    #[inline]
    pub fn freeze(self) {
        if let (TAG_VEC | TAG_TAB | TAG_OBJ, Some(object)) = (self.kind(), self.object())
            && !object.has(FLAG_PERMANENT)
        {
            object.set_flags(FLAG_FROZEN);
        }
    }

    /// Undoes [`Self::freeze`], which only C code can.
    pub fn thaw(self) {
        self.object().filter(|object| !object.has(FLAG_PERMANENT)).inspect(|object| object.clear_flags(FLAG_FROZEN));
    }
}

/// Each conversion gives `None` for a value that it does not apply to.
impl<'gc> Mutator<'gc> {
    pub fn type_of(&self, value: Value<'gc>) -> TypeName {
        match value.as_closure().map(|closure| self.image.function_kind(closure.function)) {
            Some(kind) => kind.into(),
            _ if value.kind() == TAG_SLICE => TypeName::Vector,
            _ => Value::from_words(TAG_TYPE, value.plain().kind() as i64).as_type().unwrap_or(TypeName::Nil),
        }
    }

    fn numeral(&mut self, vector: Vector<'gc>) -> Result<Option<Numeral>> {
        self.need_buffers_for(&[vector.into()])?;
        Ok(vector.as_text(self).and_then(|text| numerals::parse(&text.utf8())))
    }

    /// The arithmetic conversion.
    #[inline]
    pub fn to_number(&mut self, value: Value<'gc>) -> Result<Option<Number<'gc>>> {
        Ok(Some(match value.view() {
            View::Int(int) => Number::Int(int),
            View::Float(float) => Number::Float(float),
            View::Char(code) => Number::Int(code.into()),
            View::Long(long) => Number::Long(long),
            View::Vector(vector) => return self.string_to_number(vector),
            _ => return Ok(None),
        }))
    }

    fn string_to_number(&mut self, vector: Vector<'gc>) -> Result<Option<Number<'gc>>> {
        Ok(match self.numeral(vector)? {
            Some(Numeral::Int(int)) => Some(Number::Int(int)),
            Some(Numeral::Float(float)) => Some(Number::Float(float)),
            Some(Numeral::Long(long)) => Some(Number::Long(self.new_long(&long))),
            Some(_) => return Err(self.refuse(Class::Erange, "the number is out of range:", vector.into())),
            None => None,
        })
    }

    /// The integer conversion.
    #[inline(always)]
    pub fn to_int(&mut self, value: Value<'gc>) -> Result<Option<i64>> {
        if value.tag == TAG_INT { Ok(Some(value.bits)) } else { self.convert_to_int(value) }
    }

    fn convert_to_int(&mut self, value: Value<'gc>) -> Result<Option<i64>> {
        Ok(match self.to_number(value)? {
            Some(Number::Int(int)) => Some(int),
            Some(Number::Float(float)) => Some(float_to_int(float)),
            Some(Number::Long(long)) => {
                let int = long.get().to_i64();
                Some(int.ok_or_else(|| self.refuse(Class::Opvalue, "the long does not fit in an int:", value))?)
            }
            None => None,
        })
    }

    /// The string conversion, after which any vector will do. A string that it makes is frozen.
    #[inline(always)]
    pub fn to_vector(&mut self, value: Value<'gc>) -> Result<Option<Vector<'gc>>> {
        value.as_vector().map_or_else(|| self.spell(value), |vector| Ok(Some(vector)))
    }

    #[inline(never)]
    fn spell(&mut self, value: Value<'gc>) -> Result<Option<Vector<'gc>>> {
        let text = match value.view() {
            View::Char(code @ ..256) => self.new_latin1(&[code as u8]),
            View::Char(code) => self.new_string_of_codes(&[code]),
            View::Int(int) => self.new_latin1(itoa::Buffer::new().format(int).as_bytes()),
            View::Long(long) => {
                self.need_buffers_for(&[value]).and_then(|()| self.new_latin1(long.get().to_string().as_bytes()))
            }
            View::Float(float) => {
                let mut digits = TextBuffer::default();
                numerals::write_float(digits.tail(), float, 17);
                digits.to_text(self)
            }
            _ => return Ok(None),
        };
        Ok(Some(text?.frozen()))
    }

    /// The string conversion, which must give a string.
    #[inline]
    pub fn to_text(&mut self, value: Value<'gc>) -> Result<Option<Text<'gc>>> {
        Ok(self.to_vector(value)?.and_then(|vector| vector.as_text(self)))
    }

    /// A condition.
    pub fn is_true(&mut self, value: Value<'gc>) -> Result<bool> {
        Ok(!self.number_operand(value, "a condition")?.is_zero())
    }

    /// Throws `optype`: `user` wants `wanted`.
    #[cold]
    pub(in crate::runtime) fn bad_operand(&mut self, user: &str, wanted: &str, found: Value<'gc>) -> Thrown {
        let text = found.as_vector().filter(|text| text.len() < 100).and_then(|text| text.as_text(self));
        let is_decimal = text.is_some_and(|text| text.utf8().trim().parse::<f64>().is_ok_and(f64::is_finite));
        if is_decimal && matches!(wanted, "a number" | "an int") {
            let (found, hint) = (
                crate::runtime::print::describe(self, found),
                "`text.number` reads decimal numbers as data spells them",
            );
            return self.raise(Class::Optype, format_args!("{user} needs {wanted}, not {found}; {hint}"));
        }
        self.refuse(Class::Optype, &format!("{user} needs {wanted}, not"), found)
    }

    #[inline]
    pub(in crate::runtime) fn number_operand(&mut self, value: Value<'gc>, user: &str) -> Result<Number<'gc>> {
        self.to_number(value)?.ok_or_else(|| self.bad_operand(user, "a number", value))
    }

    #[inline]
    pub(in crate::runtime) fn int_operand(&mut self, value: Value<'gc>, user: &str) -> Result<i64> {
        self.to_int(value)?.ok_or_else(|| self.bad_operand(user, "an int", value))
    }

    #[inline]
    pub(in crate::runtime) fn vector_operand(&mut self, value: Value<'gc>, user: &str) -> Result<Vector<'gc>> {
        if let Some(vector) = value.as_vector() {
            return Ok(vector);
        }
        self.to_vector(value)?.ok_or_else(|| self.bad_operand(user, "a vector", value))
    }
}

pub fn to_char<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Value<'gc>> {
    match vm.int_operand(value, "`char`")? {
        code @ 0..=0x10_ffff => Ok(Value::char(code as u32)),
        code => Err(vm.raise(Class::Erange, format_args!("no character has the code {code}"))),
    }
}

pub fn to_long<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Value<'gc>> {
    if let Some(vector) = value.as_vector()
        && let Some(Numeral::TooWide(wide)) = vm.numeral(vector)?
    {
        return Ok(vm.new_long(&wide).into());
    }
    let integer = match vm.number_operand(value, "`long`")? {
        Number::Long(long) => return Ok(long.into()),
        Number::Int(int) => Some(Integer::from(int)),
        Number::Float(float) => Integer::from_f64(float),
    };
    let integer = integer.ok_or_else(|| vm.refuse(Class::Opvalue, "no long is equal to", value))?;
    Ok(vm.new_long(&integer).into())
}

/// A table gives its keys and values in turn.
pub fn to_vector<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Value<'gc>> {
    match value.as_table() {
        Some(table) => {
            vm.need_buffers_for(&[value])?;
            vm.vector_of(&table.iter().flat_map(<[Value; 2]>::from).collect::<Vec<_>>())
        }
        None => vm.vector_operand(value, "`vec`"),
    }
    .map(Value::from)
}

pub fn to_table<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Value<'gc>> {
    if value.kind() == TAG_TAB {
        return Ok(value);
    }
    let (vector, table) = (vm.vector_operand(value, "`tab`")?, vm.new_table());
    for (index, element) in vector.iter().enumerate() {
        table.insert(vm, index.into(), element)?;
    }
    Ok(table.into())
}

/// What `new` does.
#[inline]
pub fn copy<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Value<'gc>> {
    Ok(match value.view() {
        View::Vector(vector) => vm.new_vector(vector.elements())?.into(),
        View::Table(table) => table.copy(vm)?.into(),
        View::Instance(instance) if !instance.0.has(FLAG_PERMANENT) => vm.copy_instance(instance).into(),
        _ => value,
    })
}
