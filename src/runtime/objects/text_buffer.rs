//! A string being put together outside the heap.

use std::cell::Cell;

use super::{Elements, MAX_VECTOR_LENGTH, Text, Vector};
use crate::runtime::operators::numerals;
use crate::runtime::{Mutator, Result, Value, View};

/// A buffer with more room than this is freed rather than used again.
const LARGEST_SPARE: usize = 1 << 16;

thread_local! {
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// Its characters are those of `wide` and then those of `narrow`, so Latin-1 text is always added as plain bytes.
pub struct TextBuffer {
    wide: Vec<u32>,
    narrow: Vec<u8>,
}

impl Default for TextBuffer {
    #[inline]
    fn default() -> Self {
        Self { wide: Vec::new(), narrow: SPARE.take() }
    }
}

impl Drop for TextBuffer {
    #[inline]
    fn drop(&mut self) {
        if self.narrow.capacity() <= LARGEST_SPARE {
            self.narrow.clear();
            SPARE.set(std::mem::take(&mut self.narrow));
        }
    }
}

impl std::fmt::Write for TextBuffer {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        self.push_str(text);
        Ok(())
    }
}

impl TextBuffer {
    #[inline]
    pub fn len(&self) -> usize {
        self.wide.len() + self.narrow.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn clear(&mut self) {
        self.wide.clear();
        self.narrow.clear();
    }

    /// Its end, for adding Latin-1 characters.
    #[inline]
    pub fn tail(&mut self) -> &mut Vec<u8> {
        &mut self.narrow
    }

    /// Throws `enomem` unless `added` more characters still make a string that the program may hold.
    #[inline]
    pub fn check_room(&self, vm: &mut Mutator, added: usize) -> Result<()> {
        let length = self.len().saturating_add(added);
        if length <= MAX_VECTOR_LENGTH && vm.can_afford(length * 8) {
            return Ok(());
        }
        Err(vm.no_memory(format_args!("a string of {length} characters")))
    }

    fn widened(&mut self) -> &mut Vec<u32> {
        self.wide.extend(self.narrow.drain(..).map(u32::from));
        &mut self.wide
    }

    #[inline]
    pub fn push(&mut self, code: u32) {
        match u8::try_from(code) {
            Ok(byte) => self.narrow.push(byte),
            Err(_) => self.widened().push(code),
        }
    }

    #[inline]
    pub fn push_str(&mut self, text: &str) {
        if text.is_ascii() {
            self.narrow.extend_from_slice(text.as_bytes());
        } else {
            text.chars().for_each(|character| self.push(character.into()));
        }
    }

    #[inline]
    pub fn push_repeated(&mut self, byte: u8, count: usize) {
        self.narrow.resize(self.narrow.len() + count, byte);
    }

    /// `characters` are those of a string.
    #[inline(always)]
    pub fn push_all(&mut self, characters: Elements) {
        match characters {
            Elements::Bytes(&[byte]) => self.narrow.push(byte),
            Elements::Bytes(bytes) => self.narrow.extend_from_slice(bytes),
            _ => self.push_wide(characters),
        }
    }

    fn push_wide(&mut self, characters: Elements) {
        match characters {
            Elements::Chars(codes) => self.widened().extend_from_slice(codes),
            _ => characters.iter().for_each(|character| self.push(character.bits as u32)),
        }
    }

    /// Adds the string conversion of `value`, and tells whether it has one.
    #[inline(always)]
    pub fn push_converted<'gc>(&mut self, vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<bool> {
        match value.as_vector().and_then(Vector::bytes) {
            // Room that is there has been allowed already.
            Some(bytes) if bytes.append_in_place(&mut self.narrow) => Ok(true),
            _ => self.push_any(vm, value),
        }
    }

    fn push_any<'gc>(&mut self, vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<bool> {
        match value.view() {
            View::Vector(vector) if vector.is_string() => {
                self.check_room(vm, vector.len())?;
                self.push_all(vector.elements());
            }
            View::Int(int) => self.narrow.extend_from_slice(itoa::Buffer::new().format(int).as_bytes()),
            View::Char(code) => self.push(code),
            View::Float(float) => numerals::write_float(&mut self.narrow, float, 17),
            View::Long(long) => {
                self.check_room(vm, long.get().significant_digits::<u8>() * 3)?;
                self.narrow.extend_from_slice(long.get().to_string_radix(10).as_bytes());
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    #[inline]
    pub fn elements<'gc>(&mut self) -> Elements<'_, 'gc> {
        if self.wide.is_empty() { Elements::Bytes(&self.narrow) } else { Elements::Chars(self.widened()) }
    }

    /// A mutable string.
    #[inline]
    pub fn to_text<'gc>(&mut self, vm: &mut Mutator<'gc>) -> Result<Text<'gc>> {
        if self.wide.is_empty() { vm.new_latin1(&self.narrow) } else { vm.new_string_of_codes(self.widened()) }
    }

    /// A code that is no Unicode scalar becomes U+FFFD.
    pub fn to_utf8(&mut self) -> String {
        self.widened().iter().map(|&code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    }
}
