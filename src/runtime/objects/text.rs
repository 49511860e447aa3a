//! Strings: vectors that are packed with characters.

use std::borrow::Cow;
use std::fmt;

use super::{Elements, Vector};
use crate::runtime::layout::TAG_CHAR;
use crate::runtime::{Result, Value, Vm};

/// A vector whose elements are [`Elements::Bytes`] (Latin-1) or [`Elements::Chars`].
#[derive(Clone, Copy)]
pub struct Text(Vector);

impl std::ops::Deref for Text {
    type Target = Vector;

    fn deref(&self) -> &Vector {
        &self.0
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        text.0.into()
    }
}

impl Text {
    pub fn codes(&self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone + '_ {
        self.0.iter().map(|character| character.bits as u32)
    }

    /// Borrowed if it is all ASCII. A code that is no Unicode scalar becomes U+FFFD.
    pub fn utf8(&self) -> Cow<'_, str> {
        match self.0.elements() {
            // SAFETY: ASCII is UTF-8.
            Elements::Bytes(bytes) if bytes.is_ascii() => Cow::Borrowed(unsafe { str::from_utf8_unchecked(bytes) }),
            _ => self.codes().map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect(),
        }
    }
}

impl fmt::Display for Text {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.utf8())
    }
}

impl Vector {
    /// Whether all its elements are characters, however they are stored. `[]` is no string, and `""` is one.
    #[inline]
    pub fn is_string(self) -> bool {
        match self.elements() {
            Elements::Values(values) => !values.is_empty() && values.iter().all(|value| value.tag == TAG_CHAR),
            elements => elements.kind().is_text(),
        }
    }

    /// Itself if it is packed with characters, and a packed copy if it holds them as values.
    #[inline]
    pub fn as_text(self, vm: &mut Vm) -> Option<Text> {
        if self.kind().is_text() {
            return Some(Text(self));
        }
        self.is_string().then(|| vm.new_packed_vector(self.elements()).ok().map(Text))?
    }
}

impl Vm {
    /// A mutable string.
    #[inline]
    pub fn new_string(&mut self, text: &str) -> Result<Text> {
        if text.is_ascii() {
            return self.new_latin1(text.as_bytes());
        }
        self.new_string_of_codes(&text.chars().map(u32::from).collect::<Vec<_>>())
    }

    /// A mutable string with a character for each byte.
    #[inline(always)]
    pub fn new_latin1(&mut self, bytes: &[u8]) -> Result<Text> {
        if bytes.len() <= 256 { Ok(self.short_string(bytes)) } else { self.new_vector(Elements::Bytes(bytes)) }
            .map(Text)
    }

    pub fn new_string_of_codes(&mut self, codes: &[u32]) -> Result<Text> {
        if codes.is_empty() { self.new_latin1(&[]) } else { self.new_packed_vector(Elements::Chars(codes)).map(Text) }
    }
}
