//! Cuts CSV text into rows and fields.

use super::{CR, LF, QUOTE, Separator};
use crate::runtime::{Elements, Mutator, Text, TextBuffer, Thrown, Value, Vector};
use crate::stdlib::search::{check_pieces, malformed_from, substring};

const SPACE: u32 = ' ' as u32;

pub type Fields<'gc> = smallvec::SmallVec<[Value<'gc>; 16]>;

pub enum Fault {
    /// The quote at this index is not closed within the text.
    Unclosed(usize),
    AfterQuote(usize),
    Thrown(Thrown),
}

impl From<Thrown> for Fault {
    fn from(thrown: Thrown) -> Self {
        Self::Thrown(thrown)
    }
}

impl Fault {
    #[cold]
    pub fn throw<'gc>(
        self,
        vm: &mut Mutator<'gc>,
        notation: &str,
        text: Elements<'_, 'gc>,
        first_line: usize,
    ) -> Thrown {
        let (index, fault) = match self {
            Self::Unclosed(index) => (index, "this quote is never closed"),
            Self::AfterQuote(index) => (index, "a field goes on after its closing quote"),
            Self::Thrown(thrown) => return thrown,
        };
        malformed_from(vm, notation, text, first_line, index, fault)
    }
}

/// `codes` and `text` are the same characters.
pub struct Reader<'a, 'gc, T> {
    codes: &'a [T],
    pub text: Elements<'a, 'gc>,
    separator: Separator,
    /// Whether a field without quotes loses the white space around it.
    pub trims: bool,
    pub next: usize,
}

impl<'a, 'gc, T: Copy + Into<u32>> Reader<'a, 'gc, T> {
    pub fn new(codes: &'a [T], text: Elements<'a, 'gc>, separator: Separator) -> Self {
        Self { codes, text, separator, trims: false, next: 0 }
    }

    #[inline]
    fn peek(&self) -> Option<u32> {
        self.codes.get(self.next).map(|&code| code.into())
    }

    /// Moves to the next character that passes `test`, or to the end.
    #[inline]
    fn skip_to(&mut self, test: impl Fn(u32) -> bool) {
        let rest = &self.codes[self.next..];
        self.next += rest.iter().position(|&code| test(code.into())).unwrap_or(rest.len());
    }

    #[inline]
    fn skip_spaces(&mut self) {
        let separator = self.separator.0;
        self.skip_to(|code| code != SPACE || code == separator);
    }

    /// Tells whether a row follows.
    #[inline]
    pub fn skip_line_ends(&mut self) -> bool {
        self.skip_to(|code| code != CR && code != LF);
        self.peek().is_some()
    }

    /// Stops at the row's line end.
    #[inline]
    pub fn row(&mut self, vm: &mut Mutator<'gc>, fields: &mut Fields<'gc>) -> Result<(), Fault> {
        fields.clear();
        loop {
            if fields.spilled() {
                check_pieces(vm, fields.len())?;
            }
            fields.push(self.field(vm)?.into());
            if self.peek() != Some(self.separator.0) {
                return Ok(());
            }
            self.next += 1;
        }
    }

    #[inline]
    fn field(&mut self, vm: &mut Mutator<'gc>) -> Result<Vector<'gc>, Fault> {
        let (start, separator) = (self.next, self.separator);
        self.skip_spaces();
        let opening = self.next;
        let fault = match (self.peek() == Some(QUOTE)).then(|| self.quoted(vm)) {
            Some(Ok(field)) => return Ok(*field),
            Some(Err(fault @ Fault::AfterQuote(_))) if opening > start => Some(fault),
            Some(Err(fault)) => return Err(fault),
            None => None,
        };
        self.next = opening;
        self.skip_to(|code| separator.ends_field(code));
        let field = &self.codes[start..self.next];
        // After a space, quotes that do not enclose the field are its own text, unless that would cut it within them.
        if let Some(fault) = fault.filter(|_| field.iter().filter(|&&code| code.into() == QUOTE).count() % 2 == 1) {
            return Err(fault);
        }
        let is_space = |code: &&T| self.trims && char::from_u32((**code).into()).is_some_and(char::is_whitespace);
        let first = start + field.iter().take_while(is_space).count();
        let end = self.next - field.iter().rev().take_while(is_space).count();
        Ok(substring(vm, self.text, first..end.max(first))?)
    }

    fn quoted(&mut self, vm: &mut Mutator<'gc>) -> Result<Text<'gc>, Fault> {
        let opening = self.next;
        let (mut field, mut copied) = (TextBuffer::default(), opening + 1);
        while self.peek() == Some(QUOTE) {
            self.next += 1;
            self.skip_to(|code| code == QUOTE);
            if self.peek().is_none() {
                return Err(Fault::Unclosed(opening));
            }
            field.push_all(self.text.part(copied..self.next));
            self.next += 1;
            // The second quote of a pair starts the next run.
            copied = self.next;
        }
        self.skip_spaces();
        if self.peek().is_some_and(|code| !self.separator.ends_field(code)) {
            return Err(Fault::AfterQuote(copied));
        }
        Ok(field.to_text(vm)?)
    }
}
