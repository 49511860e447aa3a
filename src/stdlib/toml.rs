//! The space `toml`.

use ::toml::{Table as TomlTable, Value as Toml};

use super::search::{check_pieces, malformed, without_mark};
use crate::prelude::Class;
use crate::runtime::{Mutator, Result, Table, Text, Value, View};

/// The parser's own limit is a little below this.
const MAX_DEPTH: usize = 100;

fn from_toml<'gc>(vm: &mut Mutator<'gc>, value: &Toml) -> Result<Value<'gc>> {
    Ok(match value {
        Toml::String(text) => vm.new_string(text)?.into(),
        &Toml::Integer(int) => int.into(),
        &Toml::Float(float) => float.into(),
        &Toml::Boolean(truth) => Value::bool(truth),
        Toml::Datetime(time) => vm.new_string(&time.to_string())?.into(),
        Toml::Array(elements) => {
            let elements = elements.iter().map(|element| from_toml(vm, element)).collect::<Result<Vec<_>>>()?;
            vm.vector_of(&elements)?.into()
        }
        Toml::Table(entries) => {
            let table = vm.new_table();
            for (key, value) in entries {
                let (key, value) = (vm.new_string(key)?, from_toml(vm, value)?);
                table.insert(vm, key.into(), value)?;
            }
            table.into()
        }
    })
}

struct Writer<'a, 'gc> {
    vm: &'a mut Mutator<'gc>,
    values: usize,
}

impl<'gc> Writer<'_, 'gc> {
    fn value(&mut self, value: Value<'gc>, depth: usize) -> Result<Toml> {
        if depth == MAX_DEPTH {
            let message = format!("the value contains itself, or is nested more than {MAX_DEPTH} deep");
            return Err(self.vm.raise(Class::Parvalue, message));
        }
        self.values += 1 + value.as_vector().map_or(0, |vector| vector.len() / 16);
        check_pieces(self.vm, self.values * 4)?;
        Ok(match value.view() {
            View::Int(int) => value.as_bool().map_or(Toml::Integer(int), Toml::Boolean),
            View::Long(long) => Toml::Integer(
                long.get()
                    .to_i64()
                    .ok_or_else(|| self.vm.refuse(Class::Parvalue, "TOML has no way to write", value))?,
            ),
            View::Float(float) => Toml::Float(float),
            View::Vector(vector) if !vector.is_string() => {
                Toml::Array(vector.iter().map(|element| self.value(element, depth + 1)).collect::<Result<_>>()?)
            }
            View::Table(table) => Toml::Table(self.table(table, depth)?),
            _ => Toml::String(self.string(value, "TOML has no way to write")?),
        })
    }

    fn table(&mut self, table: Table<'gc>, depth: usize) -> Result<TomlTable> {
        let entries = table.iter().filter(|entry| !entry.1.is_nil()).map(|(key, value)| {
            Ok((
                self.string(key, "a key in TOML must be a string, a character or a number, not")?,
                self.value(value, depth + 1)?,
            ))
        });
        entries.collect()
    }

    fn string(&mut self, value: Value<'gc>, refusal: &str) -> Result<String> {
        self.vm
            .to_text(value)?
            .map(|text| text.to_string())
            .ok_or_else(|| self.vm.refuse(Class::Partype, refusal, value))
    }
}

/// `notation` is what a message calls the text.
fn parsed<'gc>(vm: &mut Mutator<'gc>, string: Text<'gc>, notation: &str) -> Result<Value<'gc>> {
    // The parser's tokens and trees take many times the room of the text.
    check_pieces(vm, string.len())?;
    let text = string.utf8();
    let text = text.strip_prefix('\u{feff}').unwrap_or(&text);
    match text.parse::<TomlTable>() {
        Ok(table) => from_toml(vm, &Toml::Table(table)),
        Err(error) => {
            let offset = error.span().map_or(0, |span| span.start);
            let index = text.char_indices().take_while(|character| character.0 < offset).count();
            Err(malformed(vm, notation, without_mark(string.elements()), index, error.message()))
        }
    }
}

crate::builtins! { Toml;
    /// The table of a TOML text. Dates and times are strings, which `time.parse` reads.
    #[addition]
    fn parse(vm, string: Text) -> Value { parsed(vm, string, "TOML") }

    /// Like `parse`, for the file at `path`.
    #[addition]
    fn read(vm, path: std::path::PathBuf) -> Value {
        let text = super::path::files::text_of(vm, &path, Default::default())?;
        parsed(vm, text, &format!("TOML in {path:?}"))
    }

    /// The TOML text of `table`. An entry whose value is nil is left out.
    #[addition]
    fn write(vm, table: Table) -> Text {
        let table = Writer { vm, values: 0 }.table(table, 0)?;
        let text = ::toml::to_string(&table).map_err(|error| vm.raise(Class::Parvalue, error))?;
        vm.new_string(&text)
    }
}
