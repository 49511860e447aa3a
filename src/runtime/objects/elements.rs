//! The elements of a vector, by how they are stored.

use std::ops::Range;

use super::Element;
use crate::runtime::Value;
use crate::runtime::layout::*;

#[derive(Clone, Copy)]
pub enum Elements<'a, 'gc> {
    Bytes(&'a [u8]),
    Chars(&'a [u32]),
    Ints(&'a [i64]),
    Floats(&'a [f64]),
    Values(&'a [Value<'gc>]),
    Bools(&'a [bool]),
}

pub enum ElementsMut<'a, 'gc> {
    Bytes(&'a mut [u8]),
    Chars(&'a mut [u32]),
    Ints(&'a mut [i64]),
    Floats(&'a mut [f64]),
    Values(&'a mut [Value<'gc>]),
    Bools(&'a mut [bool]),
}

/// A Rust type that vectors store.
pub trait Packed<'gc>: Copy {
    const ELEMENT: Element;

    fn boxed(self) -> Value<'gc>;
    /// `value` is one that this kind holds.
    fn unboxed(value: Value<'gc>) -> Self;
}

macro_rules! packed {
    ($($rust:ty: $element:ident, |$it:ident| $boxed:expr, |$value:ident| $unboxed:expr;)*) => {$(
        impl<'gc> Packed<'gc> for $rust {
            const ELEMENT: Element = Element::$element;

            #[inline]
            fn boxed(self) -> Value<'gc> {
                let $it = self;
                $boxed
            }

            #[inline]
            fn unboxed($value: Value<'gc>) -> Self {
                $unboxed
            }
        }
    )*};
}

packed! {
    u8: Byte, |code| Value::char(code.into()), |value| value.bits as u8;
    u32: Char, |code| Value::char(code), |value| value.bits as u32;
    i64: Int, |int| Value::int(int), |value| value.bits;
    f64: Float, |float| Value::float(float), |value| f64::from_bits(value.bits as u64);
    bool: Bool, |truth| Value::bool(truth), |value| value.bits != 0;
    Value<'gc>: Value, |value| value, |value| value;
}

/// Evaluates `$body` with `$items` bound to the slice, whatever its type.
macro_rules! with_slice {
    ($kind:ident, $elements:expr, |$items:ident| $body:expr) => {
        match $elements {
            $kind::Bytes($items) => $body,
            $kind::Chars($items) => $body,
            $kind::Ints($items) => $body,
            $kind::Floats($items) => $body,
            $kind::Values($items) => $body,
            $kind::Bools($items) => $body,
        }
    };
}

impl Element {
    #[inline]
    pub const fn size(self) -> usize {
        1 << self.size_log2()
    }

    #[inline]
    pub const fn size_log2(self) -> u32 {
        // A hexadecimal digit for each kind, from the right. An array would be built anew at every use.
        0x04_3320 >> (4 * self as u32) & 15
    }

    #[inline]
    pub fn is_text(self) -> bool {
        matches!(self, Self::Byte | Self::Char)
    }

    /// The tightest kind that holds `value`.
    #[inline]
    pub fn of(value: Value) -> Self {
        match value.tag {
            TAG_INT => Self::Int,
            TAG_FLOAT => Self::Float,
            TAG_BOOL => Self::Bool,
            TAG_CHAR if value.bits < 256 => Self::Byte,
            TAG_CHAR => Self::Char,
            _ => Self::Value,
        }
    }

    /// The tightest kind that holds both.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        match self == other {
            true => self,
            false if self.is_text() && other.is_text() => Self::Char,
            false => Self::Value,
        }
    }
}

impl<'a, 'gc> Elements<'a, 'gc> {
    #[inline]
    pub fn len(self) -> usize {
        with_slice!(Self, self, |items| items.len())
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn kind(self) -> Element {
        match self {
            Self::Bytes(_) => Element::Byte,
            Self::Chars(_) => Element::Char,
            Self::Ints(_) => Element::Int,
            Self::Floats(_) => Element::Float,
            Self::Values(_) => Element::Value,
            Self::Bools(_) => Element::Bool,
        }
    }

    /// The tightest kind that holds them all.
    #[inline]
    pub fn tightest_kind(self) -> Element {
        match self {
            Self::Chars(codes @ [_, ..]) if codes.iter().all(|&code| code < 256) => Element::Byte,
            Self::Values(&[first, ref rest @ ..]) => {
                let join = |kind: Element, &value| (kind != Element::Value).then(|| kind.join(Element::of(value)));
                rest.iter().try_fold(Element::of(first), join).unwrap_or(Element::Value)
            }
            _ => self.kind(),
        }
    }

    #[inline]
    pub fn get(self, index: usize) -> Option<Value<'gc>> {
        with_slice!(Self, self, |items| items.get(index).map(|item| item.boxed()))
    }

    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Value<'gc>> + ExactSizeIterator + Clone + 'a {
        (0..self.len()).map(move |index| self.get(index).unwrap_or(Value::NIL))
    }

    #[inline(always)]
    pub(super) fn as_ptr(self) -> *const u8 {
        with_slice!(Self, self, |items| items.as_ptr().cast())
    }

    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Self {
        match self {
            Self::Bytes(items) => Self::Bytes(&items[range]),
            Self::Chars(items) => Self::Chars(&items[range]),
            Self::Ints(items) => Self::Ints(&items[range]),
            Self::Floats(items) => Self::Floats(&items[range]),
            Self::Values(items) => Self::Values(&items[range]),
            Self::Bools(items) => Self::Bools(&items[range]),
        }
    }
}

impl<'gc> ElementsMut<'_, 'gc> {
    /// Their kind holds `value`.
    #[inline(always)]
    pub(super) fn put(&mut self, index: usize, value: Value<'gc>) {
        with_slice!(Self, self, |items| items[index] = Packed::unboxed(value));
    }

    /// Their kind holds `value`.
    #[inline]
    pub(super) fn fill(&mut self, range: Range<usize>, value: Value<'gc>) {
        with_slice!(Self, self, |items| items[range].fill(Packed::unboxed(value)));
    }

    /// Their kind holds all of `source`.
    #[inline]
    pub(super) fn put_all(&mut self, start: usize, source: Elements<'_, 'gc>) {
        let range = start..start + source.len();
        match (self, source) {
            (Self::Bytes(to), Elements::Bytes(from)) => to[range].copy_from_slice(from),
            (Self::Chars(to), Elements::Chars(from)) => to[range].copy_from_slice(from),
            (Self::Ints(to), Elements::Ints(from)) => to[range].copy_from_slice(from),
            (Self::Floats(to), Elements::Floats(from)) => to[range].copy_from_slice(from),
            (Self::Values(to), Elements::Values(from)) => to[range].copy_from_slice(from),
            (Self::Bools(to), Elements::Bools(from)) => to[range].copy_from_slice(from),
            (Self::Values(to), Elements::Ints(from)) => {
                to[range].iter_mut().zip(from).for_each(|(place, &int)| *place = Value::int(int));
            }
            (to, _) => range.zip(source.iter()).for_each(|(index, value)| to.put(index, value)),
        }
    }

    #[inline]
    pub(super) fn shift(&mut self, range: Range<usize>, to: usize) {
        with_slice!(Self, self, |items| items.copy_within(range, to));
    }

    #[inline]
    pub fn swap(&mut self, one: usize, other: usize) {
        with_slice!(Self, self, |items| items.swap(one, other));
    }
}
