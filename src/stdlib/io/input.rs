//! The functions that read.

use super::stream::Stream;
use super::{File, scan, standard};
use crate::prelude::Class;
use crate::runtime::{Mutator, Result, Thrown, Value, Vector};
use crate::stdlib::search::{Pieces, find_character, substring};
use crate::system::stdio::Standard;

#[cold]
pub(super) fn at_end(vm: &mut Mutator, stream: &Stream) -> Thrown {
    vm.raise(Class::Eof, format_args!("there is nothing more to read in {}", stream.name))
}

fn character<'gc>(vm: &mut Mutator<'gc>, stream: &mut Stream) -> Result<Value<'gc>> {
    stream.read_character(vm)?.map(Value::char).ok_or_else(|| at_end(vm, stream))
}

pub(super) fn next_line<'gc>(vm: &mut Mutator<'gc>, stream: &mut Stream) -> Result<Option<Vector<'gc>>> {
    Ok(stream.read_line(vm)?.map(|line| line.frozen()))
}

fn line<'gc>(vm: &mut Mutator<'gc>, stream: &mut Stream) -> Result<Vector<'gc>> {
    next_line(vm, stream)?.ok_or_else(|| at_end(vm, stream))
}

fn rest<'gc>(vm: &mut Mutator<'gc>, stream: &mut Stream, as_lines: bool) -> Result<Vector<'gc>> {
    let text = stream.read_rest(vm)?;
    if text.is_empty() {
        return Err(at_end(vm, stream));
    }
    if !as_lines {
        return Ok(text.frozen());
    }
    let (mut lines, text) = (Pieces::default(), text.elements());
    let mut start = 0;
    while start < text.len() {
        let end = find_character(text, b'\n'.into(), start).unwrap_or(text.len());
        let line = substring(vm, text, start..end)?.frozen();
        lines.push(vm, line)?;
        start = end + 1;
    }
    lines.to_vector(vm)
}

#[inline]
fn from_input<'gc, T>(
    vm: &mut Mutator<'gc>,
    read: impl FnOnce(&mut Mutator<'gc>, &mut Stream) -> Result<T>,
) -> Result<T> {
    let input = standard(vm, Standard::Input);
    read(vm, &mut input.stream())
}

crate::builtins! { Io;
    /// Reads a character from the standard input.
    fn get(vm) -> Value { from_input(vm, character) }

    /// Reads a line from the standard input, and gives it without its newline.
    fn getln(vm) -> Vector { from_input(vm, line) }

    /// Reads the rest of the standard input, as one string or as a vector of lines.
    fn getf(vm, as_lines: bool = false) -> Vector { from_input(vm, |vm, stream| rest(vm, stream, as_lines)) }

    /// Reads a value, spelled as in a program, from the standard input.
    fn scan(vm) -> Value { from_input(vm, scan::value) }

    /// Like `scan`, and then skips the rest of the line.
    fn scanln(vm) -> Value { from_input(vm, scan::value_and_line) }

    /// Like `get`, from `file`.
    fn fget(vm, file: File) -> Value { character(vm, &mut file.stream()) }

    /// Like `getln`, from `file`.
    fn fgetln(vm, file: File) -> Vector { line(vm, &mut file.stream()) }

    /// Like `getf`, from `file`.
    fn fgetf(vm, file: File, as_lines: bool = false) -> Vector { rest(vm, &mut file.stream(), as_lines) }

    /// Like `scan`, from `file`.
    fn fscan(vm, file: File) -> Value { scan::value(vm, &mut file.stream()) }

    /// Like `scanln`, from `file`.
    fn fscanln(vm, file: File) -> Value { scan::value_and_line(vm, &mut file.stream()) }
}
