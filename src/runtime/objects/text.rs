//! Strings: vectors that are packed with characters.

use std::borrow::Cow;
use std::fmt;

use super::{Elements, Vector};
use crate::runtime::layout::TAG_CHAR;
use crate::runtime::{Mutator, Result, Value};

/// A vector whose elements are [`Elements::Bytes`] (Latin-1) or [`Elements::Chars`].
#[derive(Clone, Copy)]
pub struct Text<'gc>(Vector<'gc>);

impl<'gc> std::ops::Deref for Text<'gc> {
    type Target = Vector<'gc>;

    #[inline]
    fn deref(&self) -> &Vector<'gc> {
        &self.0
    }
}

impl<'gc> From<Text<'gc>> for Value<'gc> {
    #[inline]
    fn from(text: Text<'gc>) -> Self {
        text.0.into()
    }
}

impl Text<'_> {
    #[inline]
    pub fn codes(&self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone + '_ {
        self.0.iter().map(|character| character.bits as u32)
    }

    /// Borrowed if it is all ASCII. A code that is no Unicode scalar becomes U+FFFD.
    pub fn utf8(&self) -> Cow<'_, str> {
        match self.0.as_ascii() {
            Some(ascii) => ascii.into(),
            None => self.codes().map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect(),
        }
    }
}

impl fmt::Display for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.utf8())
    }
}

impl<'gc> Vector<'gc> {
    /// Whether all its elements are characters, however they are stored. `[]` is no string, and `""` is one.
    #[inline]
    pub fn is_string(self) -> bool {
        match self.elements() {
            Elements::Values(values) => !values.is_empty() && values.iter().all(|value| value.tag == TAG_CHAR),
            elements => elements.kind().is_text(),
        }
    }

    /// Itself if it is packed with characters, and a packed copy if it holds them as values.
    #[inline(always)]
    pub fn as_text(self, vm: &mut Mutator<'gc>) -> Option<Text<'gc>> {
        if self.kind().is_text() { Some(Text(self)) } else { self.packed_as_text(vm) }
    }

    #[cold]
    fn packed_as_text(self, vm: &mut Mutator<'gc>) -> Option<Text<'gc>> {
        self.is_string().then(|| vm.new_packed_vector(self.elements()).ok().map(Text))?
    }
}

impl<'gc> Mutator<'gc> {
    /// A mutable string.
    #[inline]
    pub fn new_string(&mut self, text: &str) -> Result<Text<'gc>> {
        if text.is_ascii() {
            return self.new_latin1(text.as_bytes());
        }
        self.new_string_of_codes(&text.chars().map(u32::from).collect::<Vec<_>>())
    }

    /// A mutable string with a character for each byte.
    #[inline(always)]
    pub fn new_latin1(&mut self, bytes: &[u8]) -> Result<Text<'gc>> {
        if bytes.len() <= 256 { Ok(self.short_string(bytes)) } else { self.new_vector(Elements::Bytes(bytes)) }
            .map(Text)
    }

    pub fn new_string_of_codes(&mut self, codes: &[u32]) -> Result<Text<'gc>> {
        if codes.is_empty() { self.new_latin1(&[]) } else { self.new_packed_vector(Elements::Chars(codes)).map(Text) }
    }
}
