//! The space `csv`. The `csv` crate accepts any input, so it could not tell where a file is malformed.

mod reader;
pub mod stream;

use reader::{Fields, Reader};

use super::search::{check_pieces, without_mark};
use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::{Element, Elements, Mutator, Result, Text, TextBuffer, Value, Vector, VectorBuilder};

const QUOTE: u32 = '"' as u32;
const CR: u32 = '\r' as u32;
const LF: u32 = '\n' as u32;

#[derive(Clone, Copy)]
struct Separator(u32);

impl<'gc> Parameter<'gc> for Separator {
    const WANTED: &'static str = "one character";

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        match vm.to_text(value)?.filter(|text| text.len() == 1).and_then(|text| text.codes().next()) {
            Some(QUOTE | CR | LF) => Err(vm.refuse(Class::Parvalue, "fields cannot be separated by", value)),
            code => Ok(code.map(Self)),
        }
    }
}

impl Separator {
    #[inline]
    fn ends_field(self, code: u32) -> bool {
        code == self.0 || code == LF || code == CR
    }
}

fn all_rows<'gc, T: Copy + Into<u32>>(vm: &mut Mutator<'gc>, mut reader: Reader<'_, 'gc, T>) -> Result<Vector<'gc>> {
    let (mut rows, mut fields, mut count) = (VectorBuilder::with_capacity(vm, Element::Value, 0)?, Fields::new(), 0);
    while reader.skip_line_ends() {
        reader.row(vm, &mut fields).map_err(|fault| fault.throw(vm, "CSV", reader.text, 1))?;
        count += fields.len() + 1;
        check_pieces(vm, count)?;
        let row = vm.new_vector(Elements::Values(&fields))?;
        rows.push(vm, row.into())?;
    }
    Ok(rows.finish())
}

/// `is_delicate` tells that it would be lost, as a blank line or a byte-order mark, without quotes.
fn write_field(out: &mut TextBuffer, field: Elements, separator: Separator, is_delicate: bool) {
    let codes = field.iter().map(|character| character.bits() as u32);
    if !is_delicate && !codes.clone().any(|code| code == QUOTE || separator.ends_field(code)) {
        return out.push_all(field);
    }
    out.push(QUOTE);
    for code in codes {
        if code == QUOTE {
            out.push(QUOTE);
        }
        out.push(code);
    }
    out.push(QUOTE);
}

crate::builtins! { Csv;
    /// The rows of a CSV text, each a vector of strings. `separator` is by default a comma.
    #[addition]
    fn parse(vm, string: Text, separator: Option<Separator>) -> Vector {
        let (text, separator) = (without_mark(string.elements()), separator.unwrap_or(Separator(','.into())));
        match text {
            Elements::Bytes(codes) => all_rows(vm, Reader::new(codes, text, separator)),
            Elements::Chars(codes) => all_rows(vm, Reader::new(codes, text, separator)),
            _ => vm.vector_of(&[]),
        }
    }

    /// The CSV text of rows of strings, characters and numbers; nil is an empty field.
    #[addition]
    fn write(vm, rows: Value, separator: Option<Separator>) -> Text {
        let as_list = |value: Value<'gc>| value.as_vector().filter(|vector| !vector.is_string());
        let rows = as_list(rows).ok_or_else(|| vm.bad_argument("write", 1, "a vector of rows", rows))?;
        let separator = separator.unwrap_or(Separator(','.into()));
        let (mut out, mut field) = (TextBuffer::default(), TextBuffer::default());
        for row in rows.iter() {
            let row = row.as_vector().ok_or_else(|| vm.refuse(Class::Partype, "a row must be a vector, not", row))?;
            for (index, value) in row.iter().enumerate() {
                field.clear();
                if !value.is_nil() && !field.push_converted(vm, value)? {
                    return Err(vm.refuse(Class::Partype, "a field must be a string, a character, a number or nil, not", value));
                }
                if index > 0 {
                    out.push(separator.0);
                }
                out.check_room(vm, field.len())?;
                let field = field.elements();
                let is_delicate = field.is_empty() && row.len() == 1 || without_mark(field).len() < field.len();
                write_field(&mut out, field, separator, is_delicate);
            }
            out.push(LF);
            vm.check_signal()?;
        }
        out.to_text(vm)
    }
}
