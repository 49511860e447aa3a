//! A program's result, copied out of its heap.

use crate::runtime::{Mutator, Value, View};

const MAX_DEPTH: usize = 200;
const MAX_VALUES: usize = 1 << 26;

/// A copy of a Dino value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Data {
    /// `nil`, or no result at all.
    Nil,
    /// An `int`.
    Int(i64),
    /// A `long`, in decimal.
    Long(String),
    /// A `float`.
    Float(f64),
    /// A `char`. A code that Unicode lacks becomes U+FFFD.
    Char(char),
    /// A vector of characters.
    String(String),
    /// Any other vector.
    Vector(Vec<Data>),
    /// A table's keys and values, in order of insertion.
    Table(Vec<(Data, Data)>),
    /// The name of the type of anything else, such as `obj` or `fun`. It also stands for a container that is inside
    /// itself, is more than 200 deep, or would take the copy past 2<sup>26</sup> values.
    Other(&'static str),
}

impl Data {
    pub(super) fn copy<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Self {
        Copier { vm, path: Vec::new(), room: MAX_VALUES }.copy(value)
    }
}

struct Copier<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    /// The addresses of the containers being copied.
    path: Vec<i64>,
    room: usize,
}

impl<'gc> Copier<'_, 'gc> {
    fn copy(&mut self, value: Value<'gc>) -> Data {
        let copied = match value.view() {
            View::Unassigned | View::Nil => Some(Data::Nil),
            View::Int(int) => Some(Data::Int(int)),
            View::Long(long) => Some(Data::Long(long.get().to_string())),
            View::Float(float) => Some(Data::Float(float)),
            View::Char(code) => Some(Data::Char(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))),
            View::Vector(vector) | View::Slice(vector, _) if vector.is_string() => {
                vector.as_text(self.vm).map(|text| Data::String(text.utf8().into_owned()))
            }
            View::Vector(vector) | View::Slice(vector, _) => self.inside(value, vector.len(), |copier| {
                Data::Vector(vector.iter().map(|element| copier.copy(element)).collect())
            }),
            View::Table(table) => self.inside(value, table.len() * 2, |copier| {
                Data::Table(table.iter().map(|(key, value)| (copier.copy(key), copier.copy(value))).collect())
            }),
            _ => None,
        };
        copied.unwrap_or_else(|| Data::Other(self.vm.type_of(value).keyword()))
    }

    fn inside(&mut self, container: Value<'gc>, size: usize, copy: impl FnOnce(&mut Self) -> Data) -> Option<Data> {
        if self.path.len() >= MAX_DEPTH || self.path.contains(&container.bits()) {
            return None;
        }
        self.room = self.room.checked_sub(size)?;
        self.path.push(container.bits());
        let data = copy(self);
        self.path.pop();
        Some(data)
    }
}
