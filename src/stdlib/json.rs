//! The space `json`.

use std::fmt::Display;

use jiter::{Jiter, JiterError, JiterErrorType, NumberAny, NumberInt, Peek};
use rug::Integer;

use super::search::{check_pieces, malformed_from, without_mark};
use super::{MAX_NESTING, with_stack};
use crate::prelude::Class;
use crate::runtime::{Elements, Mutator, Result, Table, Text, TextBuffer, Thrown, Value, Vector, View};

const BYTE_ORDER_MARK: char = '\u{feff}';
/// How many keys are remembered, so that records of one shape share their key strings.
const KNOWN_KEYS: usize = 256;

enum Fault {
    /// The offset of a byte, and what is wrong there.
    Malformed(usize, String),
    Thrown(Thrown),
}

impl From<JiterError> for Fault {
    #[cold]
    fn from(error: JiterError) -> Self {
        let fault = match error.error_type {
            JiterErrorType::JsonError(fault) => fault.to_string().replace("EOF", "the text ends"),
            JiterErrorType::WrongType { .. } => "expected value".into(),
        };
        Self::Malformed(error.index, fault)
    }
}

impl From<Thrown> for Fault {
    fn from(thrown: Thrown) -> Self {
        Self::Thrown(thrown)
    }
}

type Parsed<T> = std::result::Result<T, Fault>;

struct Keys<'gc>([Option<Text<'gc>>; KNOWN_KEYS]);

impl<'gc> Keys<'gc> {
    /// A table freezes its keys, so one string can serve in many.
    #[inline]
    fn string(&mut self, vm: &mut Mutator<'gc>, key: &str) -> Result<Value<'gc>> {
        let hash = key.bytes().fold(0usize, |hash, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        let is_same = |known: &Text| matches!(known.elements(), Elements::Bytes(bytes) if bytes == key.as_bytes());
        let place = &mut self.0[hash % KNOWN_KEYS];
        match place.filter(is_same) {
            Some(known) if key.is_ascii() => Ok(known.into()),
            _ => Ok((*place.insert(vm.new_string(key)?)).into()),
        }
    }
}

struct Reader<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    text: &'a [u8],
    tokens: Jiter<'a>,
    /// How much of the text lies before the part that `tokens` reads.
    skipped: usize,
    keys: Keys<'gc>,
    /// The elements so far of all the open arrays.
    elements: Vec<Value<'gc>>,
    values_read: usize,
}

impl<'a, 'gc> Reader<'a, 'gc> {
    fn document(&mut self) -> Parsed<Value<'gc>> {
        let first = self.tokens.peek()?;
        let value = self.value(first, 0)?;
        self.tokens.finish()?;
        Ok(value)
    }

    #[inline]
    fn value(&mut self, first: Peek, depth: usize) -> Parsed<Value<'gc>> {
        self.values_read += 1;
        check_pieces(self.vm, self.values_read)?;
        Ok(match first {
            Peek::String => self.vm.new_string(self.tokens.known_str()?)?.into(),
            Peek::Null => self.tokens.known_null().map(|()| Value::NIL)?,
            Peek::True | Peek::False => Value::bool(self.tokens.known_bool(first)?),
            Peek::Array | Peek::Object if depth == MAX_NESTING => {
                let fault = format!("values are nested more than {MAX_NESTING} deep");
                return Err(Fault::Malformed(self.tokens.current_index(), fault));
            }
            Peek::Array => with_stack(|| self.array(depth + 1))?.into(),
            Peek::Object => with_stack(|| self.object(depth + 1))?.into(),
            _ => self.number(first)?,
        })
    }

    fn number(&mut self, first: Peek) -> Parsed<Value<'gc>> {
        let start = self.tokens.current_index();
        let digits = match self.tokens.known_number_bytes(first) {
            Ok(digits) => digits,
            Err(error) => self.skip_long_integer(start).ok_or(error)?,
        };
        match NumberAny::from_bytes(digits, false) {
            Ok(NumberAny::Int(NumberInt::Int(int))) => Ok(int.into()),
            Ok(NumberAny::Float(float)) if float.is_finite() => Ok(float.into()),
            _ => match Integer::parse(digits).map(Integer::from) {
                Ok(wide) => Ok(wide.to_i64().map_or_else(|| self.vm.new_long(&wide).into(), Value::int)),
                Err(_) => Err(Fault::Malformed(start, "the number is too large for a float".into())),
            },
        }
    }

    /// The tokenizer refuses an integer of more than 4,300 digits, so a new one starts after it.
    #[cold]
    fn skip_long_integer(&mut self, start: usize) -> Option<&'a [u8]> {
        let rest = &self.text[self.skipped + start..];
        let sign = usize::from(rest.first() == Some(&b'-'));
        let (digits, after) = rest.split_at(sign + rest[sign..].iter().take_while(|it| it.is_ascii_digit()).count());
        if digits.len() < 100 || digits[sign] == b'0' || matches!(after.first(), Some(b'.' | b'e' | b'E')) {
            return None;
        }
        (self.tokens, self.skipped) = (Jiter::new(after), self.text.len() - after.len());
        Some(digits)
    }

    fn array(&mut self, depth: usize) -> Parsed<Vector<'gc>> {
        let (start, mut next) = (self.elements.len(), self.tokens.known_array()?);
        while let Some(first) = next {
            let element = self.value(first, depth)?;
            self.elements.push(element);
            next = self.tokens.array_step()?;
        }
        let vector = self.vm.vector_of(&self.elements[start..])?;
        self.elements.truncate(start);
        Ok(vector)
    }

    fn object(&mut self, depth: usize) -> Parsed<Table<'gc>> {
        super::search::check_pieces(self.vm, 1)?;
        let (table, mut next) = (self.vm.new_table(), self.tokens.known_object()?);
        while let Some(key) = next {
            let key = self.keys.string(self.vm, key)?;
            let first = self.tokens.peek()?;
            let value = self.value(first, depth)?;
            table.insert(self.vm, key, value)?;
            next = self.tokens.next_key()?;
        }
        Ok(table)
    }
}

struct Writer<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    out: TextBuffer,
    indent: usize,
}

impl<'gc> Writer<'_, 'gc> {
    fn value(&mut self, value: Value<'gc>, depth: usize) -> Result<()> {
        match value.view() {
            View::Nil => self.out.push_str("null"),
            View::Int(int) if value.as_bool().is_some() => self.out.push_str(if int == 0 { "false" } else { "true" }),
            View::Int(int) => self.out.push_str(itoa::Buffer::new().format(int)),
            View::Long(_) => match self.boolean(value)? {
                Some(word) => self.out.push_str(word),
                None => _ = self.out.push_converted(self.vm, value)?,
            },
            View::Float(float) if float.is_finite() => self.out.push_str(zmij::Buffer::new().format_finite(float)),
            View::Float(_) => return Err(self.vm.refuse(Class::Parvalue, "JSON has no way to write", value)),
            View::Vector(vector) if !vector.is_string() => {
                self.container(*b"[]", vector.iter(), depth, |writer, element| writer.value(element, depth + 1))?;
            }
            View::Table(table) => self.entries(table, depth)?,
            // The standard classes, such as `file`, have nothing to show.
            View::Instance(object) if self.vm.image.block(object.block()).is_some() => {
                let fields = self.vm.fields(object, false);
                let fields =
                    super::options::record(self.vm, fields.iter().map(|(name, value)| (name.as_str(), *value)))?;
                self.entries(fields, depth)?;
            }
            _ => self.string(value, "JSON has no way to write")?,
        }
        Ok(())
    }

    fn entries(&mut self, table: Table<'gc>, depth: usize) -> Result<()> {
        self.container(*b"{}", table.iter(), depth, |writer, (key, value)| {
            writer.string(key, "a key in JSON must be a string, a character or a number, not")?;
            writer.out.push_str(if writer.indent > 0 { ": " } else { ":" });
            writer.value(value, depth + 1)
        })
    }

    /// `json.true` and `json.false` are told from other longs by their addresses.
    fn boolean(&mut self, long: Value<'gc>) -> Result<Option<&'static str>> {
        for name in ["json.true", "json.false"] {
            if self.vm.library_variable_named(name)?.bits() == long.bits() {
                return Ok(name.strip_prefix("json."));
            }
        }
        Ok(None)
    }

    fn container<T>(
        &mut self,
        [opening, closing]: [u8; 2],
        items: impl Iterator<Item = T>,
        depth: usize,
        mut write: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        if depth == MAX_NESTING {
            let message = format!("the value contains itself, or is nested more than {MAX_NESTING} deep");
            return Err(self.vm.raise(Class::Parvalue, message));
        }
        self.vm.check_signal()?;
        self.out.push(opening.into());
        let mut is_empty = true;
        for item in items {
            if !std::mem::take(&mut is_empty) {
                self.out.push(','.into());
            }
            self.new_line(depth + 1)?;
            with_stack(|| write(self, item))?;
        }
        if !is_empty {
            self.new_line(depth)?;
        }
        self.out.push(closing.into());
        Ok(())
    }

    #[inline]
    fn new_line(&mut self, depth: usize) -> Result<()> {
        let width = self.indent.saturating_mul(depth);
        self.out.check_room(self.vm, width)?;
        if self.indent > 0 {
            self.out.push('\n'.into());
            self.out.push_repeated(b' ', width);
        }
        Ok(())
    }

    fn string(&mut self, value: Value<'gc>, refusal: &str) -> Result<()> {
        let text = self.vm.to_text(value)?.ok_or_else(|| self.vm.refuse(Class::Partype, refusal, value))?;
        self.out.check_room(self.vm, text.len())?;
        self.out.push('"'.into());
        match text.elements() {
            Elements::Bytes(bytes) if bytes.iter().all(|byte| !matches!(byte, ..b' ' | b'"' | b'\\')) => {
                self.out.push_all(text.elements());
            }
            _ => text.codes().for_each(|code| self.character(code)),
        }
        self.out.push('"'.into());
        Ok(())
    }

    #[inline]
    fn character(&mut self, code: u32) {
        match code {
            0x22 | 0x5c => self.out.tail().extend([b'\\', code as u8]),
            8..=10 | 12 | 13 => self.out.tail().extend([b'\\', b"btn fr"[code as usize - 8]]),
            ..0x20 | 0xd800..0xe000 => self.out.push_str(&format!("\\u{code:04x}")),
            _ => self.out.push(code),
        }
    }
}

/// `notation` is what a message calls the text, which starts at `first_line` of its file.
fn parsed<'gc>(
    vm: &mut Mutator<'gc>,
    string: Text<'gc>,
    notation: impl Display,
    first_line: usize,
) -> Result<Value<'gc>> {
    let text = string.utf8();
    let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text).as_bytes();
    let keys = Keys([None; KNOWN_KEYS]);
    let mut reader =
        Reader { vm, text, tokens: Jiter::new(text), skipped: 0, keys, elements: Vec::new(), values_read: 0 };
    let (parsed, skipped) = (reader.document(), reader.skipped);
    parsed.map_err(|fault| match fault {
        Fault::Thrown(thrown) => thrown,
        Fault::Malformed(offset, fault) => {
            let index = text.iter().take(skipped + offset).filter(|&&byte| byte & 0xc0 != 0x80).count();
            malformed_from(vm, &notation.to_string(), without_mark(string.elements()), first_line, index, fault)
        }
    })
}

pub mod hidden {
    use super::*;

    crate::builtins! { Hidden;
        /// The value on line `number` of the file `name`.
        fn json_line(vm, line: Text, name: Text, number: i64) -> Value {
            parsed(vm, line, format_args!("JSON in {name}"), number as usize)
        }
    }
}

crate::builtins! { Json;
    /// The value of a JSON text. Objects are tables, arrays are vectors, null is nil, and true and false are a 1 and a 0 that `write` spells as they were.
    #[addition]
    fn parse(vm, string: Text) -> Value {
        parsed(vm, string, "JSON", 1)
    }

    /// Like `parse`, for the file at `path`.
    #[addition]
    fn read(vm, path: std::path::PathBuf) -> Value {
        let text = super::path::files::text_of(vm, &path, Default::default())?;
        parsed(vm, text, format_args!("JSON in {path:?}"), 1)
    }

    /// The JSON text of `value`: on one line, or with each level indented by `indent` more spaces.
    #[addition]
    fn write(vm, value: Value, indent: i64 = 0) -> Text {
        let indent = usize::try_from(indent)
            .map_err(|_| vm.refuse(Class::Parvalue, "an indent cannot be negative, unlike", indent.into()))?;
        let mut writer = Writer { vm, out: TextBuffer::default(), indent };
        writer.value(value, 0)?;
        writer.out.to_text(writer.vm)
    }

    /// A 1 that `write` spells as true.
    #[addition, variable]
    fn r#true(vm) -> Value { Ok(vm.new_long(&Integer::from(1)).into()) }

    /// A 0 that `write` spells as false.
    #[addition, variable]
    fn r#false(vm) -> Value { Ok(vm.new_long(&Integer::ZERO).into()) }
}
