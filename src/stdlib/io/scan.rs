//! `scan`: reading a value that is spelled as in a program.

use super::input::at_end;
use super::stream::Stream;
use crate::prelude::Class;
use crate::runtime::operators::numerals::{self, Numeral};
use crate::runtime::print::brief;
use crate::runtime::{Element, Mutator, Result, TextBuffer, Thrown, Value, VectorBuilder};
use crate::stdlib::search::check_pieces;
use crate::stdlib::{MAX_NESTING, with_stack};

struct Scanner<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    stream: &'a mut Stream,
    depth: usize,
    values_read: usize,
}

fn next_value<'gc>(vm: &mut Mutator<'gc>, stream: &mut Stream) -> Result<Value<'gc>> {
    let mut scanner = Scanner { vm, stream, depth: 0, values_read: 0 };
    if scanner.skip_space()?.is_none() { Err(at_end(vm, stream)) } else { scanner.value() }
}

/// Waits for the first character before anything is used up, so that the wait is always the fiber's own.
fn scanning<'gc>(
    vm: &mut Mutator<'gc>,
    stream: &mut Stream,
    scan: impl FnOnce(&mut Mutator<'gc>, &mut Stream) -> Result<Value<'gc>>,
) -> Result<Value<'gc>> {
    loop {
        match stream.peek(vm)? {
            None => return Err(at_end(vm, stream)),
            Some(0x09..=0x0d | 0x20) => stream.read_character(vm).and_then(|_| vm.check_signal())?,
            Some(_) => return stream.scanning(|stream| scan(vm, stream)),
        }
    }
}

pub fn value<'gc>(vm: &mut Mutator<'gc>, stream: &mut Stream) -> Result<Value<'gc>> {
    scanning(vm, stream, next_value)
}

pub fn value_and_line<'gc>(vm: &mut Mutator<'gc>, stream: &mut Stream) -> Result<Value<'gc>> {
    scanning(vm, stream, |vm, stream| {
        let result = next_value(vm, stream);
        if result.is_ok() || !vm.is_about_to_wait() && vm.image.is_instance(vm.exception(), Class::Invinput as u32) {
            while stream.read_character(vm)?.is_some_and(|code| code != u32::from('\n')) {
                vm.check_signal()?;
            }
        }
        result
    })
}

impl<'gc> Scanner<'_, 'gc> {
    #[inline]
    fn peek(&mut self) -> Result<Option<char>> {
        Ok(self.stream.peek(self.vm)?.map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER)))
    }

    #[inline]
    fn take_if(&mut self, test: impl FnOnce(char) -> bool) -> Result<Option<char>> {
        let taken = self.peek()?.filter(|&next| test(next));
        if taken.is_some() {
            self.stream.read_character(self.vm)?;
        }
        Ok(taken)
    }

    /// Gives the character after the white space.
    fn skip_space(&mut self) -> Result<Option<char>> {
        while self.take_if(|next| matches!(next, ' ' | '\t'..='\r' | '\u{feff}'))?.is_some() {
            self.vm.check_signal()?;
        }
        self.peek()
    }

    fn take_after_space(&mut self, wanted: char) -> Result<bool> {
        self.skip_space()?;
        Ok(self.take_if(|next| next == wanted)?.is_some())
    }

    fn fail(&mut self, class: Class, fault: std::fmt::Arguments) -> Thrown {
        self.vm.raise(class, format_args!("cannot scan {}: {fault}", self.stream.name))
    }

    /// Takes the character at fault, unless it ends a line, so that the next `scan` gets further.
    fn unexpected(&mut self, wanted: &str) -> Thrown {
        let Ok(next) = self.peek() else { return Thrown };
        let found = next.map_or("the end".into(), |next| brief(self.vm, Value::char(next.into())));
        match self.take_if(|next| next != '\n') {
            Ok(_) => self.fail(Class::Invinput, format_args!("expected {wanted}, found {found}")),
            Err(thrown) => thrown,
        }
    }

    fn expect(&mut self, wanted: char, name: &str) -> Result<()> {
        self.take_if(|next| next == wanted)?.map(drop).ok_or_else(|| self.unexpected(name))
    }

    fn value(&mut self) -> Result<Value<'gc>> {
        self.values_read += 1;
        check_pieces(self.vm, self.values_read)?;
        match self.skip_space()? {
            Some('0'..='9' | '+' | '-') => self.number(),
            Some('\'') => {
                self.expect('\'', "a character")?;
                let code = self.character('\'')?.ok_or_else(|| self.unexpected("a character"))?;
                self.expect('\'', "a closing quote").map(|()| Value::char(code))
            }
            Some('"') => self.string(),
            Some('`') => self.raw_string(),
            Some('[') => self.vector(),
            Some('t') => self.table(),
            _ => Err(self.unexpected("a value")),
        }
    }

    fn take_digits(&mut self, text: &mut TextBuffer, radix: u32) -> Result<()> {
        while self.take_one_of(text, |next| next.is_digit(radix) || next == '_')? {
            text.check_room(self.vm, 0)?;
        }
        Ok(())
    }

    #[inline]
    fn take_one_of(&mut self, text: &mut TextBuffer, test: impl FnOnce(char) -> bool) -> Result<bool> {
        Ok(self.take_if(test)?.map(|taken| text.push(taken.into())).is_some())
    }

    fn number(&mut self) -> Result<Value<'gc>> {
        let text = &mut TextBuffer::default();
        let is_sign = |next| matches!(next, '+' | '-');
        self.take_one_of(text, is_sign)?;
        let mut is_float = false;
        if self.take_one_of(text, |next| next == '0')? && self.take_one_of(text, |next| matches!(next, 'x' | 'X'))? {
            self.take_digits(text, 16)?;
            if self.take_one_of(text, |next| next == '.')? {
                self.take_digits(text, 10)?;
            }
        } else {
            self.take_digits(text, 10)?;
            if self.take_one_of(text, |next| next == '.')? {
                is_float = true;
                self.take_digits(text, 10)?;
            }
            if self.take_one_of(text, |next| matches!(next, 'e' | 'E'))? {
                is_float = true;
                self.take_one_of(text, is_sign)?;
                self.take_digits(text, 10)?;
            }
        }
        self.take_one_of(text, |next| !is_float && matches!(next, 'l' | 'L'))?;
        let text = str::from_utf8(text.tail()).unwrap_or_default();
        match numerals::parse(text) {
            Some(Numeral::Int(int)) => Ok(int.into()),
            Some(Numeral::Float(float)) => Ok(float.into()),
            Some(Numeral::Long(long)) => Ok(self.vm.new_long(&long).into()),
            Some(_) => Err(self.fail(Class::Erange, format_args!("the number {text:.60} is out of range"))),
            None => Err(self.fail(Class::Invinput, format_args!("`{text:.60}` is not a number"))),
        }
    }

    /// The next character of a literal; `None` at its closing `quote`, or at the end of the line.
    fn character(&mut self, quote: char) -> Result<Option<u32>> {
        match self.take_if(|next| next != quote && next != '\n')? {
            Some('\\') => self.escape().map(Some),
            other => Ok(other.map(u32::from)),
        }
    }

    fn escape(&mut self) -> Result<u32> {
        if self.peek()?.is_some_and(|next| next.is_digit(8)) {
            return self.code(8, 1, 3);
        }
        match self.take_if(|next| next != '\n')?.ok_or_else(|| self.unexpected("an escape"))? {
            'x' => self.code(16, 1, 2),
            'u' => self.code(16, 4, 4),
            'U' => self.code(16, 8, 8),
            letter => Ok("abtnvfr".find(letter).map_or(letter.into(), |index| index as u32 + 7)),
        }
    }

    fn code(&mut self, radix: u32, least_digits: usize, most_digits: usize) -> Result<u32> {
        let mut code = 0;
        for count in 0..most_digits {
            match self.take_if(|next| next.is_digit(radix))?.and_then(|digit| digit.to_digit(radix)) {
                Some(digit) => code = code * radix + digit,
                None if count < least_digits => return Err(self.unexpected("a hexadecimal digit")),
                None => break,
            }
        }
        if code > u32::from(char::MAX) {
            return Err(self.fail(Class::Invinput, format_args!("no character has the code {code:#x}")));
        }
        Ok(code)
    }

    fn string(&mut self) -> Result<Value<'gc>> {
        self.expect('"', "a string")?;
        let mut text = TextBuffer::default();
        while let Some(code) = self.character('"')? {
            text.check_room(self.vm, 1)?;
            text.push(code);
        }
        self.expect('"', "a closing quote")?;
        Ok(text.to_text(self.vm)?.frozen().into())
    }

    fn raw_string(&mut self) -> Result<Value<'gc>> {
        self.expect('`', "a string")?;
        let mut text = TextBuffer::default();
        loop {
            while self.take_one_of(&mut text, |next| next != '`' && next != '\n')? {
                text.check_room(self.vm, 0)?;
            }
            self.expect('`', "a closing quote")?;
            if !self.take_one_of(&mut text, |next| next == '`')? {
                return Ok(text.to_text(self.vm)?.frozen().into());
            }
        }
    }

    /// Reads `[a, b : c]`, and hands each item to `add`.
    fn items(&mut self, mut add: impl FnMut(&mut Self, Value<'gc>, Option<Value<'gc>>) -> Result<()>) -> Result<()> {
        self.skip_space()?;
        self.expect('[', "`[`")?;
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.fail(Class::Invinput, format_args!("values are nested more than {MAX_NESTING} deep")));
        }
        while !self.take_after_space(']')? {
            let first = with_stack(|| self.value())?;
            let second = if self.take_after_space(':')? { Some(with_stack(|| self.value())?) } else { None };
            add(self, first, second)?;
            self.take_after_space(',')?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn vector(&mut self) -> Result<Value<'gc>> {
        let mut vector = VectorBuilder::with_capacity(self.vm, Element::Value, 0)?;
        self.items(|scanner, first, repeated| {
            let Some(element) = repeated else { return vector.push(scanner.vm, first) };
            let refuse =
                |vm: &mut Mutator<'gc>| vm.refuse(Class::Invinput, "a repetition count must be an int, not", first);
            let count = first.as_int().ok_or_else(|| refuse(scanner.vm))?.max(0) as usize;
            scanner.values_read = scanner.values_read.saturating_add(count / 4);
            check_pieces(scanner.vm, scanner.values_read)?;
            vector.push_repeated(scanner.vm, count, element)
        })?;
        Ok(vector.finish().into())
    }

    fn table(&mut self) -> Result<Value<'gc>> {
        "tab".chars().try_for_each(|letter| self.expect(letter, "a value"))?;
        crate::stdlib::search::check_pieces(self.vm, 1)?;
        let table = self.vm.new_table();
        let mut repeated = None;
        self.items(|scanner, key, value| {
            let is_new = table.insert(scanner.vm, key, value.unwrap_or(key))?;
            repeated = repeated.or((!is_new).then_some(key));
            Ok(())
        })?;
        repeated.map_or(Ok(table.into()), |key| {
            Err(self.vm.refuse(Class::Invinput, "a scanned table repeats its key,", key))
        })
    }
}
