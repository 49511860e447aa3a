//! Dino values as Rust's.

use std::cell::{Cell, RefCell};

use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Unexpected, Visitor};

use super::{Error, Misfit};
use crate::runtime::{Elements, Mutator, Value, View};

/// These stop a container that is inside itself, and one whose parts are shared very many times.
const MAX_DEPTH: u32 = 128;
const MAX_VALUES: usize = 1 << 28;

type Result<T> = std::result::Result<T, Misfit>;

#[inline]
pub fn convert<'gc, R: DeserializeOwned>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> std::result::Result<R, Error> {
    let heap = Heap { vm: RefCell::new(vm), room: MAX_VALUES.into() };
    let result = R::deserialize(Reader { heap: &heap, value, depth: 0 });
    result.map_err(|misfit| misfit.into_error(heap.vm.into_inner()))
}

struct Heap<'v, 'gc> {
    vm: RefCell<&'v mut Mutator<'gc>>,
    room: Cell<usize>,
}

#[derive(Clone, Copy)]
struct Reader<'h, 'v, 'gc> {
    heap: &'h Heap<'v, 'gc>,
    value: Value<'gc>,
    depth: u32,
}

impl IntoDeserializer<'_, Misfit> for Reader<'_, '_, '_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'gc> Reader<'_, '_, 'gc> {
    /// What makes the readers of its `count` parts.
    fn parts(self, count: usize) -> Result<impl Fn(Value<'gc>) -> Self> {
        let room = self.heap.room.get().checked_sub(count).filter(|_| self.depth < MAX_DEPTH);
        self.heap.room.set(room.ok_or_else(|| Misfit::custom("the value is too large, too deep or inside itself"))?);
        Ok(move |value| Self { value, depth: self.depth + 1, ..self })
    }

    fn text(self) -> Option<String> {
        let vector = self.value.as_vector()?;
        Some(vector.as_text(&mut self.heap.vm.borrow_mut())?.utf8().into_owned())
    }

    #[inline(never)]
    fn compound<'de, V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.view() {
            View::Char(code) => visitor.visit_char(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)),
            View::Long(long) => {
                match (long.get().to_i64(), long.get().to_u64(), long.get().to_i128(), long.get().to_u128()) {
                    (Some(int), ..) => visitor.visit_i64(int),
                    (_, Some(int), ..) => visitor.visit_u64(int),
                    (.., Some(int), _) => visitor.visit_i128(int),
                    (.., Some(int)) => visitor.visit_u128(int),
                    _ => visitor.visit_string(long.get().to_string()),
                }
            }
            View::Vector(_) | View::Slice(..) => match self.text() {
                Some(text) => visitor.visit_string(text),
                None => self.deserialize_seq(visitor),
            },
            View::Table(table) => {
                let part = self.parts(table.len())?;
                MapDeserializer::new(table.iter().map(|(key, value)| (part(key), part(value)))).deserialize_any(visitor)
            }
            View::Instance(instance) => {
                let fields = self.heap.vm.borrow().fields(instance, false);
                let part = self.parts(fields.len())?;
                MapDeserializer::new(fields.into_iter().map(|(name, value)| (name, part(value))))
                    .deserialize_any(visitor)
            }
            _ => {
                let kind = self.heap.vm.borrow_mut().type_of(self.value).keyword();
                Err(Misfit::invalid_type(Unexpected::Other(kind), &visitor))
            }
        }
    }
}

macro_rules! forward {
    ($target:ident: $($method:ident($($type:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $type,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Reader<'_, '_, '_> {
    type Error = Misfit;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.as_bool() {
            Some(truth) => visitor.visit_bool(truth),
            None => self.deserialize_i64(visitor),
        }
    }

    #[inline]
    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.view() {
            View::Int(int) => visitor.visit_i64(int),
            View::Float(float) => visitor.visit_f64(float),
            View::Nil | View::Unassigned => visitor.visit_unit(),
            _ => self.compound(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.as_int() {
            Some(int) => visitor.visit_bool(int != 0),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.value.is_nil() || self.value.is_unassigned() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    /// Takes any value.
    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.view() {
            View::Vector(vector) if vector.is_empty() => visitor.visit_str(""),
            View::Long(long) => visitor.visit_string(long.get().to_string()),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.value.as_vector().as_ref().map(|vector| vector.elements()) {
            Some(Elements::Bytes(bytes)) => visitor.visit_bytes(bytes),
            _ => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let (View::Vector(vector) | View::Slice(vector, _)) = self.value.view() else {
            return self.deserialize_any(visitor);
        };
        SeqDeserializer::new(vector.iter().map(self.parts(vector.len())?)).deserialize_any(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        match (self.text(), self.value.as_table()) {
            (Some(variant), _) => visitor.visit_enum(variant.into_deserializer()),
            (_, Some(table)) if table.len() == 1 => {
                let part = self.parts(1)?;
                let entries = table.iter().map(|(key, value)| (part(key), part(value)));
                visitor.visit_enum(MapAccessDeserializer::new(MapDeserializer::new(entries)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    forward!(deserialize_i64: deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i128() deserialize_u8()
        deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128() deserialize_f32() deserialize_f64());
    forward!(deserialize_any: deserialize_char() deserialize_map() deserialize_identifier()
        deserialize_struct(&str, &[&str]));
    forward!(deserialize_unit: deserialize_ignored_any() deserialize_unit_struct(&str));
    forward!(deserialize_string: deserialize_str());
    forward!(deserialize_byte_buf: deserialize_bytes());
    forward!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&str, usize));
}
