//! Rust values as Dino's, in the shapes that JSON would have.

use rug::Integer;
use serde::ser::{self, Serialize, Serializer};

use super::{Error, Misfit};
use crate::runtime::{Mutator, Table, Value};

type Result<T> = std::result::Result<T, Misfit>;

#[inline]
pub fn convert<'gc>(vm: &mut Mutator<'gc>, value: &impl Serialize) -> std::result::Result<Value<'gc>, Error> {
    value.serialize(Maker(vm)).map_err(|misfit| misfit.into_error(vm))
}

struct Maker<'a, 'gc>(&'a mut Mutator<'gc>);

/// Gathers a vector's elements, or a table's keys and values in turn.
struct Parts<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    values: Vec<Value<'gc>>,
    variant: Option<&'static str>,
}

fn table_of<'gc>(vm: &mut Mutator<'gc>, entries: &[Value<'gc>]) -> Result<Table<'gc>> {
    let table = vm.new_table();
    entries.chunks_exact(2).try_for_each(|entry| table.insert(vm, entry[0], entry[1]).map(drop))?;
    Ok(table)
}

/// `tab [variant : value]`.
fn tagged<'gc>(vm: &mut Mutator<'gc>, variant: Option<&str>, value: Value<'gc>) -> Result<Value<'gc>> {
    let Some(variant) = variant else { return Ok(value) };
    let name = vm.new_string(variant)?.into();
    Ok(table_of(vm, &[name, value])?.into())
}

impl<'a, 'gc> Maker<'a, 'gc> {
    fn parts(self, variant: Option<&'static str>) -> Result<Parts<'a, 'gc>> {
        Ok(Parts { vm: self.0, values: Vec::new(), variant })
    }
}

impl<'gc> Parts<'_, 'gc> {
    fn add(&mut self, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.values.push(value.serialize(Maker(self.vm))?);
        Ok(())
    }

    fn vector(self) -> Result<Value<'gc>> {
        let vector = self.vm.vector_of(&self.values)?.into();
        tagged(self.vm, self.variant, vector)
    }

    fn table(self) -> Result<Value<'gc>> {
        let table = table_of(self.vm, &self.values)?.into();
        tagged(self.vm, self.variant, table)
    }
}

macro_rules! scalars {
    ($($($method:ident($type:ty))* => |$vm:pat_param, $it:ident| $value:expr;)*) => {$($(
        #[inline]
        fn $method(self, $it: $type) -> Result<Value<'gc>> {
            let $vm = self.0;
            Ok($value)
        }
    )*)*};
}

impl<'a, 'gc> Serializer for Maker<'a, 'gc> {
    type Ok = Value<'gc>;
    type Error = Misfit;
    type SerializeSeq = Parts<'a, 'gc>;
    type SerializeTuple = Parts<'a, 'gc>;
    type SerializeTupleStruct = Parts<'a, 'gc>;
    type SerializeTupleVariant = Parts<'a, 'gc>;
    type SerializeMap = Parts<'a, 'gc>;
    type SerializeStruct = Parts<'a, 'gc>;
    type SerializeStructVariant = Parts<'a, 'gc>;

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

    fn serialize_none(self) -> Result<Value<'gc>> {
        Ok(Value::NIL)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Value<'gc>> {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result<Value<'gc>> {
        Ok(Value::NIL)
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result<Value<'gc>> {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result<Value<'gc>> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &str,
        value: &T,
    ) -> Result<Value<'gc>> {
        let value = value.serialize(Maker(self.0))?;
        tagged(self.0, Some(variant), value)
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<'a, 'gc>> {
        self.parts(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<'a, 'gc>> {
        self.parts(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Parts<'a, 'gc>> {
        self.parts(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Parts<'a, 'gc>> {
        self.parts(Some(variant))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<'a, 'gc>> {
        self.parts(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Parts<'a, 'gc>> {
        self.parts(None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, variant: &'static str, _: usize) -> Result<Parts<'a, 'gc>> {
        self.parts(Some(variant))
    }
}

macro_rules! compounds {
    ($($trait:ident => $end:ident: $($method:ident($($key:ident)?))*;)*) => {$(
        impl<'gc> ser::$trait for Parts<'_, 'gc> {
            type Ok = Value<'gc>;
            type Error = Misfit;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<()> {
                $(self.add($key)?;)?
                self.add(value)
            })*

            fn end(self) -> Result<Value<'gc>> {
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
