//! The functions that write. Each makes all its text first, so one that throws has written nothing.

use super::{File, standard};
use crate::prelude::Class;
use crate::runtime::format::write_formatted;
use crate::runtime::print::write_value;
use crate::runtime::{Mutator, Result, Text, TextBuffer, Value, Vector};
use crate::system::stdio::Standard;

/// What is to be written.
#[derive(Clone, Copy)]
enum Form<'a, 'gc> {
    Converted(&'a [Value<'gc>]),
    Printed(&'a [Value<'gc>]),
    Formatted(Text<'gc>, &'a [Value<'gc>]),
}
use Form::{Converted, Formatted, Printed};

impl<'gc> Form<'_, 'gc> {
    #[inline(always)]
    fn render(self, vm: &mut Mutator<'gc>, ending: &[u8]) -> Result<TextBuffer> {
        let mut out = TextBuffer::default();
        match self {
            Converted(values) => push_converted(vm, &mut out, values)?,
            Printed(values) => values.iter().try_for_each(|&value| write_value(vm, &mut out, value))?,
            Formatted(format, values) => write_formatted(vm, &mut out, format, values)?,
        }
        out.tail().extend_from_slice(ending);
        Ok(out)
    }

    #[inline(always)]
    fn into_file(self, vm: &mut Mutator<'gc>, file: File, ending: &[u8]) -> Result<()> {
        if vm.has_waited() {
            return file.stream().send(vm);
        }
        let mut out = self.render(vm, ending)?;
        file.stream().write(vm, out.elements())
    }

    #[inline(always)]
    fn into_output(self, vm: &mut Mutator<'gc>, ending: &[u8]) -> Result<()> {
        let output = standard(vm, Standard::Output);
        self.into_file(vm, output, ending)
    }

    #[inline(always)]
    fn into_string(self, vm: &mut Mutator<'gc>, ending: &[u8]) -> Result<Vector<'gc>> {
        Ok(self.render(vm, ending)?.to_text(vm)?.frozen())
    }
}

fn push_converted<'gc>(vm: &mut Mutator<'gc>, out: &mut TextBuffer, values: &[Value<'gc>]) -> Result<()> {
    for &value in values {
        if !out.push_converted(vm, value)? {
            let message = "the `put` functions take strings, characters and numbers (`print` takes any value), not";
            return Err(vm.refuse(Class::Partype, message, value));
        }
    }
    Ok(())
}

crate::builtins! { Io;
    /// Writes strings, characters and numbers to the standard output.
    fn put(vm, values: &[Value]) -> () { Converted(values).into_output(vm, b"") }

    /// Like `put`, and then ends the line.
    fn putln(vm, values: &[Value]) -> () { Converted(values).into_output(vm, b"\n") }

    /// Writes values to the standard output as `format` says, much as C's `printf` does.
    fn putf(vm, format: Text, values: &[Value]) -> () { Formatted(format, values).into_output(vm, b"") }

    /// Writes any values to the standard output, as a program would spell them.
    fn print(vm, values: &[Value]) -> () { Printed(values).into_output(vm, b"") }

    /// Like `print`, and then ends the line.
    fn println(vm, values: &[Value]) -> () { Printed(values).into_output(vm, b"\n") }

    /// Like `put`, to `file`.
    fn fput(vm, file: File, values: &[Value]) -> () { Converted(values).into_file(vm, file, b"") }

    /// Like `putln`, to `file`.
    fn fputln(vm, file: File, values: &[Value]) -> () { Converted(values).into_file(vm, file, b"\n") }

    /// Like `putf`, to `file`.
    fn fputf(vm, file: File, format: Text, values: &[Value]) -> () { Formatted(format, values).into_file(vm, file, b"") }

    /// Like `print`, to `file`.
    fn fprint(vm, file: File, values: &[Value]) -> () { Printed(values).into_file(vm, file, b"") }

    /// Like `println`, to `file`.
    fn fprintln(vm, file: File, values: &[Value]) -> () { Printed(values).into_file(vm, file, b"\n") }

    /// The string that `put` would write.
    fn sput(vm, values: &[Value]) -> Vector { Converted(values).into_string(vm, b"") }

    /// The string that `putln` would write.
    fn sputln(vm, values: &[Value]) -> Vector { Converted(values).into_string(vm, b"\n") }

    /// The string that `putf` would write.
    fn sputf(vm, format: Text, values: &[Value]) -> Vector { Formatted(format, values).into_string(vm, b"") }

    /// The string that `print` would write.
    fn sprint(vm, values: &[Value]) -> Vector { Printed(values).into_string(vm, b"") }

    /// The string that `println` would write.
    fn sprintln(vm, values: &[Value]) -> Vector { Printed(values).into_string(vm, b"\n") }
}
