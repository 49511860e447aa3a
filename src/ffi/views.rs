//! A vector's elements as a C array: for typed externs, and the functions of `d_api.h` that do the same.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};

use super::call::attempt;
use super::plain::{refuse, take};
use crate::runtime::foreign::Vm;
use crate::runtime::unbranded::{Elements, Value, Vector};
use crate::runtime::{Element, ElementsMut, Number, Result, View};

/// How C can have a vector's elements.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Packing(Element);

impl Packing {
    /// From the number of a kind of elements.
    pub fn of(kind: i64) -> Option<Self> {
        [Element::Byte, Element::Int, Element::Float].into_iter().find(|&element| element as i64 == kind).map(Self)
    }

    pub fn wanted(self) -> &'static str {
        match self.0 {
            Element::Byte => "a string of bytes, whose characters are below 256",
            Element::Int => "a vector of ints",
            _ => "a vector of numbers",
        }
    }

    fn convert(self, element: Value) -> Option<Value> {
        match (self.0, element.view()) {
            (Element::Byte, View::Char(..256)) | (Element::Float, View::Float(_)) => Some(element),
            (Element::Int, View::Int(int)) => Some(int.into()),
            (Element::Float, View::Int(int)) => Some((int as f64).into()),
            (Element::Float, View::Long(long)) => Some(Number::Long(long).to_f64().into()),
            _ => None,
        }
    }

    pub fn accepts(self, vector: Vector) -> bool {
        vector.kind() == self.0 || vector.iter().all(|element| self.convert(element).is_some())
    }

    /// A vector that it accepts, or a copy that is packed this way.
    pub fn repacked(self, vm: &mut Vm, vector: Vector) -> Result<Vector> {
        if vector.kind() == self.0 {
            return Ok(vector);
        }
        let copy = vm.vector_with_capacity(self.0, vector.len())?;
        vector.iter().filter_map(|element| self.convert(element)).try_for_each(|element| vm.push(copy, element))?;
        Ok(copy)
    }

    /// # Safety
    /// `data` points to `count` such elements.
    pub unsafe fn elements<'a>(self, data: *const c_void, count: usize) -> Elements<'a> {
        use std::slice::from_raw_parts as slice;
        let data = if count == 0 { std::ptr::dangling::<u64>().cast() } else { data };
        unsafe {
            match self.0 {
                Element::Byte => Elements::Bytes(slice(data.cast(), count)),
                Element::Int => Elements::Ints(slice(data.cast(), count)),
                _ => Elements::Floats(slice(data.cast(), count)),
            }
        }
    }
}

/// The memory of a vector that is packed in one of those ways.
pub fn bytes_of(vector: &Vector) -> &[u8] {
    match vector.elements() {
        Elements::Bytes(bytes) => bytes,
        Elements::Ints(ints) => bytemuck::cast_slice(ints),
        Elements::Floats(floats) => bytemuck::cast_slice(floats),
        _ => &[],
    }
}

/// Packs a vector that `packing` accepts in place, and gives its elements. Throws `immutable` if it is frozen.
pub fn writable(vm: &mut Vm, vector: Vector, packing: Packing, ends_in_zero: bool) -> Result<*mut c_void> {
    vector.check_mutable(vm)?;
    if vector.kind() != packing.0 {
        let packed = packing.repacked(vm, vector)?;
        vm.overwrite(vector, packed.elements())?;
        vm.relocate(vector, packing.0, 1)?;
    }
    vm.elements_mut(&vector, packing.0)?;
    if ends_in_zero {
        if vector.capacity() == vector.len() {
            vm.relocate(vector, packing.0, 1)?;
        }
        if let ElementsMut::Bytes(bytes) = vm.elements_mut(&vector, packing.0)? {
            // SAFETY: it has room for one more, and shares none of that.
            unsafe { (*vector.raw()).data.cast::<u8>().add(bytes.len()).write(0) };
        }
    }
    // SAFETY: the handle's invariant.
    Ok(unsafe { (*vector.raw()).data.cast() })
}

pub unsafe extern "C" fn view(value: Value, kind: c_int, is_written: c_int, count: *mut usize) -> *mut c_void {
    let (data, length) = attempt((std::ptr::null_mut(), 0), |call, vm| {
        let packing = Packing::of(kind.into()).unwrap_or(Packing(Element::Byte));
        let vector = take(call, vm, value)?.as_vector().filter(|&vector| packing.accepts(vector));
        let vector = vector.ok_or_else(|| refuse(vm, packing.wanted(), value))?;
        let data = match is_written {
            0 => bytes_of(&packing.repacked(vm, vector)?).as_ptr().cast_mut().cast(),
            _ => writable(vm, vector, packing, false)?,
        };
        Ok((data, vector.len()))
    });
    if let Some(count) = unsafe { count.as_mut() } {
        *count = length;
    }
    data
}

pub unsafe extern "C" fn new_packed(kind: c_int, data: *const c_void, count: usize) -> Value {
    attempt(Value::NIL, |_, vm| {
        let packing = Packing::of(kind.into()).unwrap_or(Packing(Element::Byte));
        let vector = match packing.0 {
            _ if !data.is_null() || count == 0 => vm.new_vector(unsafe { packing.elements(data, count) }),
            Element::Byte => vm.repeated_vector(count, Value::char(0)),
            _ => vm.repeated_vector(count, packing.convert(Value::int(0)).into()),
        };
        vector.map(Value::from)
    })
}
