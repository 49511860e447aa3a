//! A Dino value: a tag and a payload.

#![allow(unsafe_code)]

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::offset_of;

use super::heap::Object;
use super::layout::*;
use super::{Instance, Long, Opaque, Table, Thread, Vector};
use crate::bytecode::TypeName;

/// Ties a handle to one [`Mutator`](super::Mutator). It is invariant, so it cannot be stretched or shrunk to fit
/// another, and it cannot go to another thread.
pub(super) type Brand<'gc> = PhantomData<*mut &'gc ()>;

/// Gives a type of handle its constructor, which chooses any brand.
macro_rules! handle {
    ($name:ident) => {
        impl $name<'_> {
            /// `object` is of this kind.
            #[inline(always)]
            pub(in crate::runtime) fn of(object: Object) -> Self {
                Self(object, std::marker::PhantomData)
            }
        }
    };
}
pub(super) use handle;

/// C sees it as [`Words`].
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Value<'gc> {
    pub(super) tag: u64,
    pub(super) bits: i64,
    brand: Brand<'gc>,
}

const _: () = assert!(size_of::<Value>() == size_of::<Words>() && offset_of!(Value, bits) == offset_of!(Words, bits));

/// A function, class or fiber, bound to its context.
#[derive(Clone, Copy)]
pub struct Closure<'gc> {
    /// Its run-time id: see [`super::image::Image`].
    pub function: u32,
    pub context: Instance<'gc>,
}

/// A value taken apart.
#[derive(Clone, Copy)]
pub enum View<'gc> {
    Unassigned,
    Nil,
    Int(i64),
    Float(f64),
    Char(u32),
    Type(TypeName),
    Hide(*mut c_void),
    Long(Long<'gc>),
    Vector(Vector<'gc>),
    Table(Table<'gc>),
    Instance(Instance<'gc>),
    Closure(Closure<'gc>),
    Thread(Thread<'gc>),
    Hideblock(Opaque<'gc>),
    /// The elements of a slice, and how many dimensions it has.
    Slice(Vector<'gc>, u32),
}

impl<'gc> Value<'gc> {
    pub const UNASSIGNED: Self = Self::from_words(TAG_UNDEF, 0);
    pub const NIL: Self = Self::from_words(TAG_NIL, 0);
    /// Not a value: how C is told of an exception.
    pub const THROW: Self = Self::from_words(TAG_THROW, 0);
    pub(super) const UNWIND: Self = Self::from_words(TAG_UNWIND, 0);

    #[inline(always)]
    pub(super) const fn from_words(tag: u64, bits: i64) -> Self {
        Self { tag, bits, brand: PhantomData }
    }

    /// # Safety
    /// If `tag` is that of a reference, `bits` is the address of such an object in the heap that `'gc` stands for.
    #[inline(always)]
    pub const unsafe fn from_raw(tag: u64, bits: i64) -> Self {
        Self::from_words(tag, bits)
    }

    /// For a value that goes into a root, or comes out of one.
    #[inline(always)]
    pub(super) const fn rebranded<'other>(self) -> Value<'other> {
        Value::from_words(self.tag, self.bits)
    }

    #[inline]
    pub(super) const fn words(self) -> Words {
        Words { tag: self.tag, bits: self.bits }
    }

    #[inline]
    pub const fn int(value: i64) -> Self {
        Self::from_words(TAG_INT, value)
    }

    /// `true` or `false`. [`Self::view`] shows it as an int, and only [`Self::as_bool`] tells it from one.
    #[inline]
    pub const fn bool(truth: bool) -> Self {
        Self::from_words(TAG_BOOL, truth as i64)
    }

    #[inline]
    pub const fn as_bool(self) -> Option<bool> {
        if self.tag == TAG_BOOL { Some(self.bits != 0) } else { None }
    }

    /// Converts nothing.
    #[inline]
    pub const fn as_int(self) -> Option<i64> {
        if matches!(self.tag, TAG_INT | TAG_BOOL) { Some(self.bits) } else { None }
    }

    /// The plain int for `true` or `false`, and any other value as it is.
    #[inline]
    pub const fn plain(self) -> Self {
        if self.tag == TAG_BOOL { Self::int(self.bits) } else { self }
    }

    #[inline]
    pub const fn float(value: f64) -> Self {
        Self::from_words(TAG_FLOAT, value.to_bits() as i64)
    }

    #[inline]
    pub const fn char(code: u32) -> Self {
        Self::from_words(TAG_CHAR, code as i64)
    }

    #[inline]
    pub fn hide(pointer: *mut c_void) -> Self {
        Self::from_words(TAG_HIDE, pointer as i64)
    }

    #[inline]
    pub(super) fn slice(elements: Vector<'gc>, depth: u32) -> Self {
        Self::reference(TAG_SLICE, depth, elements.object())
    }

    #[inline]
    pub(super) fn reference(kind: u64, detail: u32, object: Object) -> Self {
        Self::from_words(kind | u64::from(detail) << 32, object.address() as i64)
    }

    /// The tag without a block or function id: one of the `TAG_` constants.
    #[inline]
    pub const fn kind(self) -> u64 {
        self.tag & 0xff
    }

    /// The whole tag, which also tells an instance's block or a function's id.
    #[inline]
    pub const fn tag(self) -> u64 {
        self.tag
    }

    /// The payload: a character's code, or an address that tells objects apart for as long as `'gc` lasts.
    #[inline]
    pub const fn bits(self) -> i64 {
        self.bits
    }

    #[inline]
    pub const fn is_nil(self) -> bool {
        self.tag == TAG_NIL
    }

    #[inline]
    pub const fn is_unassigned(self) -> bool {
        self.tag == TAG_UNDEF
    }

    /// The heap object that it points to; for a closure, its context.
    #[inline]
    pub(super) fn object(self) -> Option<Object> {
        // SAFETY: only `reference` makes tags with this bit, from an object.
        (self.tag & 8 != 0).then(|| unsafe { Object::at(self.bits as *mut Header) })
    }

    #[inline(always)]
    pub fn view(self) -> View<'gc> {
        // SAFETY: used only for the tags whose payload is an object of the matching kind.
        let object = || unsafe { Object::at(self.bits as *mut Header) };
        let detail = (self.tag >> 32) as u32;
        match self.kind() {
            TAG_NIL => View::Nil,
            TAG_INT | TAG_BOOL => View::Int(self.bits),
            TAG_FLOAT => View::Float(f64::from_bits(self.bits as u64)),
            TAG_CHAR => View::Char(self.bits as u32),
            TAG_TYPE => {
                View::Type(TypeName::ALL.into_iter().find(|&name| name as i64 == self.bits).unwrap_or(TypeName::Nil))
            }
            TAG_HIDE => View::Hide(self.bits as *mut c_void),
            TAG_LONG => View::Long(Long::of(object())),
            TAG_VEC => View::Vector(Vector::of(object())),
            TAG_TAB => View::Table(Table::of(object())),
            TAG_OBJ => View::Instance(Instance::of(object())),
            TAG_FUN => View::Closure(Closure { function: detail, context: Instance::of(object()) }),
            TAG_THREAD => View::Thread(Thread::of(object())),
            TAG_HIDEBLOCK => View::Hideblock(Opaque::of(object())),
            TAG_SLICE => View::Slice(Vector::of(object()), detail),
            _ => View::Unassigned,
        }
    }
}

macro_rules! accessors {
    ($($name:ident: $tag:ident $variant:ident($payload:ty) => |$it:ident| $value:expr;)*) => {$(
        impl<'gc> Value<'gc> {
            /// Converts nothing.
            #[inline]
            pub fn $name(self) -> Option<$payload> {
                if self.kind() != $tag {
                    return None;
                }
                if let View::$variant(payload) = self.view() { Some(payload) } else { None }
            }
        }

        impl<'gc> From<$payload> for Value<'gc> {
            #[inline]
            fn from($it: $payload) -> Self {
                $value
            }
        }
    )*};
}

accessors! {
    as_float: TAG_FLOAT Float(f64) => |value| Value::float(value);
    as_type: TAG_TYPE Type(TypeName) => |name| Value::from_words(TAG_TYPE, name as i64);
    as_long: TAG_LONG Long(Long<'gc>) => |long| Value::reference(TAG_LONG, 0, long.0);
    as_vector: TAG_VEC Vector(Vector<'gc>) => |vector| Value::reference(TAG_VEC, 0, vector.0);
    as_table: TAG_TAB Table(Table<'gc>) => |table| Value::reference(TAG_TAB, 0, table.0);
    as_instance: TAG_OBJ Instance(Instance<'gc>) => |instance| Value::reference(TAG_OBJ, instance.block(), instance.0);
    as_closure: TAG_FUN Closure(Closure<'gc>) => |closure| Value::reference(TAG_FUN, closure.function, closure.context.0);
    as_thread: TAG_THREAD Thread(Thread<'gc>) => |thread| Value::reference(TAG_THREAD, 0, thread.0);
    as_hideblock: TAG_HIDEBLOCK Hideblock(Opaque<'gc>) => |opaque| Value::reference(TAG_HIDEBLOCK, 0, opaque.0);
}

impl From<i64> for Value<'_> {
    #[inline]
    fn from(int: i64) -> Self {
        Self::int(int)
    }
}

/// The plain int, which is what comparisons give.
impl From<bool> for Value<'_> {
    #[inline]
    fn from(truth: bool) -> Self {
        Self::int(truth.into())
    }
}

impl From<usize> for Value<'_> {
    #[inline]
    fn from(count: usize) -> Self {
        Self::int(count as i64)
    }
}

impl From<()> for Value<'_> {
    #[inline]
    fn from((): ()) -> Self {
        Self::UNASSIGNED
    }
}

/// `None` is nil.
impl<'gc, T: Into<Value<'gc>>> From<Option<T>> for Value<'gc> {
    #[inline]
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::NIL, Into::into)
    }
}
