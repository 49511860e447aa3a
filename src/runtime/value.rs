//! A Dino value: a tag and a payload.

use std::ffi::c_void;

use super::heap::Object;
use super::layout::*;
use super::{Instance, Long, Opaque, Table, Thread, Vector};
use crate::bytecode::TypeName;

/// A function, class or fiber, bound to its context.
#[derive(Clone, Copy)]
pub struct Closure {
    /// Its run-time id: see [`super::image::Image`].
    pub function: u32,
    pub context: Instance,
}

/// A value taken apart.
#[derive(Clone, Copy)]
pub enum View {
    Unassigned,
    Nil,
    Int(i64),
    Float(f64),
    Char(u32),
    Type(TypeName),
    Hide(*mut c_void),
    Long(Long),
    Vector(Vector),
    Table(Table),
    Instance(Instance),
    Closure(Closure),
    Thread(Thread),
    Hideblock(Opaque),
    /// The elements of a slice, and how many dimensions it has.
    Slice(Vector, u32),
}

impl Value {
    pub const UNASSIGNED: Self = Self { tag: TAG_UNDEF, bits: 0 };
    pub const NIL: Self = Self { tag: TAG_NIL, bits: 0 };
    pub(super) const THROW: Self = Self { tag: TAG_THROW, bits: 0 };
    pub(super) const UNWIND: Self = Self { tag: TAG_UNWIND, bits: 0 };

    pub const fn int(value: i64) -> Self {
        Self { tag: TAG_INT, bits: value }
    }

    /// `true` or `false`. [`Self::view`] shows it as an int, and only [`Self::as_bool`] tells it from one.
    pub const fn bool(truth: bool) -> Self {
        Self { tag: TAG_BOOL, bits: truth as i64 }
    }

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

    pub const fn float(value: f64) -> Self {
        Self { tag: TAG_FLOAT, bits: value.to_bits() as i64 }
    }

    pub const fn char(code: u32) -> Self {
        Self { tag: TAG_CHAR, bits: code as i64 }
    }

    pub fn hide(pointer: *mut c_void) -> Self {
        Self { tag: TAG_HIDE, bits: pointer as i64 }
    }

    pub(super) fn slice(elements: Vector, depth: u32) -> Self {
        Self::reference(TAG_SLICE, depth, elements.object())
    }

    pub(super) fn reference(kind: u64, detail: u32, object: Object) -> Self {
        Self { tag: kind | u64::from(detail) << 32, bits: object.address() as i64 }
    }

    /// The tag without a block or function id: one of the `TAG_` constants.
    pub const fn kind(self) -> u64 {
        self.tag & 0xff
    }

    /// The whole tag, which also tells an instance's block or a function's id.
    pub const fn tag(self) -> u64 {
        self.tag
    }

    pub const fn is_nil(self) -> bool {
        self.tag == TAG_NIL
    }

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
    pub fn view(self) -> View {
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
            TAG_LONG => View::Long(Long(object())),
            TAG_VEC => View::Vector(Vector(object())),
            TAG_TAB => View::Table(Table(object())),
            TAG_OBJ => View::Instance(Instance(object())),
            TAG_FUN => View::Closure(Closure { function: detail, context: Instance(object()) }),
            TAG_THREAD => View::Thread(Thread(object())),
            TAG_HIDEBLOCK => View::Hideblock(Opaque(object())),
            TAG_SLICE => View::Slice(Vector(object()), detail),
            _ => View::Unassigned,
        }
    }
}

macro_rules! accessors {
    ($($name:ident: $tag:ident $variant:ident($payload:ty) => |$it:ident| $value:expr;)*) => {$(
        impl Value {
            /// Converts nothing.
            #[inline]
            pub fn $name(self) -> Option<$payload> {
                if self.kind() != $tag {
                    return None;
                }
                if let View::$variant(payload) = self.view() { Some(payload) } else { None }
            }
        }

        impl From<$payload> for Value {
            #[inline]
            fn from($it: $payload) -> Self {
                $value
            }
        }
    )*};
}

accessors! {
    as_float: TAG_FLOAT Float(f64) => |value| Value::float(value);
    as_type: TAG_TYPE Type(TypeName) => |name| Value { tag: TAG_TYPE, bits: name as i64 };
    as_long: TAG_LONG Long(Long) => |long| Value::reference(TAG_LONG, 0, long.0);
    as_vector: TAG_VEC Vector(Vector) => |vector| Value::reference(TAG_VEC, 0, vector.0);
    as_table: TAG_TAB Table(Table) => |table| Value::reference(TAG_TAB, 0, table.0);
    as_instance: TAG_OBJ Instance(Instance) => |instance| Value::reference(TAG_OBJ, instance.block(), instance.0);
    as_closure: TAG_FUN Closure(Closure) => |closure| Value::reference(TAG_FUN, closure.function, closure.context.0);
    as_thread: TAG_THREAD Thread(Thread) => |thread| Value::reference(TAG_THREAD, 0, thread.0);
    as_hideblock: TAG_HIDEBLOCK Hideblock(Opaque) => |opaque| Value::reference(TAG_HIDEBLOCK, 0, opaque.0);
}

impl From<i64> for Value {
    #[inline]
    fn from(int: i64) -> Self {
        Self::int(int)
    }
}

/// The plain int, which is what comparisons give.
impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        Self::int(truth.into())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::int(count as i64)
    }
}

impl From<()> for Value {
    fn from((): ()) -> Self {
        Self::UNASSIGNED
    }
}

/// `None` is nil.
impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(option: Option<T>) -> Self {
        option.map_or(Self::NIL, Into::into)
    }
}
