//! Rust values as Dino's, in the shapes that JSON would have.

use rug::Integer;
use serde::ser::{self, Serialize, Serializer};

use super::{Error, Misfit};
use crate::runtime::{Table, Value, Vm};

type Result<T = Value> = std::result::Result<T, Misfit>;

#[inline]
pub fn convert(vm: &mut Vm, value: &impl Serialize) -> std::result::Result<Value, Error> {
    value.serialize(Maker(vm)).map_err(|misfit| misfit.into_error(vm))
}

struct Maker<'a>(&'a mut Vm);

/// Gathers a vector's elements, or a table's keys and values in turn.
struct Parts<'a> {
    vm: &'a mut Vm,
    values: Vec<Value>,
    variant: Option<&'static str>,
}

fn table_of(vm: &mut Vm, entries: &[Value]) -> Result<Table> {
    let table = vm.new_table();
    entries.chunks_exact(2).try_for_each(|entry| table.insert(vm, entry[0], entry[1]).map(drop))?;
    Ok(table)
}

/// `tab [variant : value]`.
fn tagged(vm: &mut Vm, variant: Option<&str>, value: Value) -> Result {
    let Some(variant) = variant else { return Ok(value) };
    let name = vm.new_string(variant)?.into();
    Ok(table_of(vm, &[name, value])?.into())
}

impl<'a> Maker<'a> {
    fn parts(self, variant: Option<&'static str>) -> Result<Parts<'a>> {
        Ok(Parts { vm: self.0, values: Vec::new(), variant })
    }
}

impl Parts<'_> {
    fn add(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.values.push(value.serialize(Maker(self.vm))?);
        Ok(())
    }

    fn vector(self) -> Result {
        let vector = self.vm.vector_of(&self.values)?.into();
        tagged(self.vm, self.variant, vector)
    }

    fn table(self) -> Result {
        let table = table_of(self.vm, &self.values)?.into();
        tagged(self.vm, self.variant, table)
    }
}

macro_rules! scalars {
    ($($($method:ident($type:ty))* => |$vm:pat_param, $it:ident| $value:expr;)*) => {$($(
        #[inline]
        fn $method(self, $it: $type) -> Result {
            let $vm = self.0;
            Ok($value)
        }
    )*)*};
}

impl<'a> Serializer for Maker<'a> {
    type Ok = Value;
    type Error = Misfit;
    type SerializeSeq = Parts<'a>;
    type SerializeTuple = Parts<'a>;
    type SerializeTupleStruct = Parts<'a>;
    type SerializeTupleVariant = Parts<'a>;
    type SerializeMap = Parts<'a>;
    type SerializeStruct = Parts<'a>;
    type SerializeStructVariant = Parts<'a>;

    scalars! {
        serialize_bool(bool) => |_, truth| Value::bool(truth);
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_u8(u8) serialize_u16(u16) serialize_u32(u32)
            => |_, int| Value::int(int.into());
        serialize_i64(i64) => |_, int| Value::int(int);
        serialize_u64(u64) serialize_i128(i128) serialize_u128(u128)
            => |vm, int| i64::try_from(int).map_or_else(|_| vm.new_long(&Integer::from(int)).into(), Value::int);
        serialize_f32(f32) => |_, float| Value::float(float.into());
        serialize_f64(f64) => |_, float| Value::float(float);
        serialize_char(char) => |_, character| Value::char(character.into());
        serialize_str(&str) => |vm, text| vm.new_string(text)?.into();
        serialize_bytes(&[u8]) => |vm, bytes| vm.new_latin1(bytes)?.into();
        serialize_unit_struct(&'static str) => |_, _name| Value::NIL;
    }

    fn serialize_none(self) -> Result {
        Ok(Value::NIL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result {
        Ok(Value::NIL)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: &str, _: u32, variant: &str, value: &T) -> Result {
        let value = value.serialize(Maker(self.0))?;
        tagged(self.0, Some(variant), value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a>> {
        self.parts(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a>> {
        self.parts(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Parts<'a>> {
        self.parts(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Parts<'a>> {
        self.parts(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a>> {
        self.parts(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Parts<'a>> {
        self.parts(None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Parts<'a>> {
        self.parts(Some(variant))
    }
}

macro_rules! compounds {
    ($($trait:ident => $end:ident: $($method:ident($($key:ident)?))*;)*) => {$(
        impl ser::$trait for Parts<'_> {
            type Ok = Value;
            type Error = Misfit;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<()> {
                $(self.add($key)?;)?
                self.add(value)
            })*

            fn end(self) -> Result {
                self.$end()
            }
        }
    )*};
}

compounds! {
    SerializeSeq => vector: serialize_element();
    SerializeTuple => vector: serialize_element();
    SerializeTupleStruct => vector: serialize_field();
    SerializeTupleVariant => vector: serialize_field();
    SerializeMap => table: serialize_key() serialize_value();
    SerializeStruct => table: serialize_field(key);
    SerializeStructVariant => table: serialize_field(key);
}
