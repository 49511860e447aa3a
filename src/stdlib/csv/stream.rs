//! Rows from a file, which `prelude/csv.d` hands over line by line.

use std::cell::RefCell;

use super::reader::{Fault, Fields, Reader};
use super::{CR, LF, QUOTE, Separator};
use crate::prelude::Class;
use crate::runtime::builtin::Strict;
use crate::runtime::{Elements, Mutator, Opaque, Result, Table, Text, Value, Vector};
use crate::stdlib::bytes::check_room;
use crate::stdlib::options::{OrNil, given, named};
use crate::stdlib::search::without_mark;
use crate::stdlib::state_of;

/// A row whose quote is still open is read again after each line while it is shorter than this, and then only when it
/// has doubled.
const SHORT_ROW: usize = 1024;

struct Rows {
    /// What messages call the file.
    name: String,
    /// `None` until the header shows it.
    separator: Option<Separator>,
    trims: bool,
    /// Lines that are not one row each: a row has several, or CRs end the rows of one.
    pending: Vec<u32>,
    used: usize,
    /// How much of `pending` was last found to end within quotes.
    tried: usize,
    /// The number of the line that comes next, and of the one on which the last row began.
    next_line: usize,
    row_line: usize,
}

/// The commonest of the usual separators outside quotes.
fn separator_of(header: Elements) -> Separator {
    let (mut counts, mut is_quoted) = ([('\t', 0), (';', 0), (',', 0)], false);
    for code in header
        .iter()
        .map(|character| character.bits() as u32)
        .skip_while(|&code| code == CR)
        .take_while(|&code| code != CR)
    {
        is_quoted ^= code == QUOTE;
        counts.iter_mut().filter(|count| !is_quoted && code == u32::from(count.0)).for_each(|count| count.1 += 1);
    }
    Separator(counts.into_iter().max_by_key(|count| count.1).map_or(',', |count| count.0).into())
}

fn line_ends(codes: &[u32], end: usize) -> usize {
    (0..end).filter(|&index| codes[index] == LF || codes[index] == CR && codes.get(index + 1) != Some(&LF)).count()
}

impl Rows {
    /// Tells whether `line` is exactly one row.
    #[inline]
    fn whole_row<'gc, T: Copy + Into<u32>>(
        &self,
        vm: &mut Mutator<'gc>,
        mut line: Reader<'_, 'gc, T>,
        fields: &mut Fields<'gc>,
    ) -> Result<bool> {
        line.trims = self.trims;
        match line.row(vm, fields) {
            Ok(()) => Ok(line.next > 0 && line.next + 1 >= line.text.len()),
            Err(Fault::Thrown(thrown)) => Err(thrown),
            Err(_) => Ok(false),
        }
    }

    /// Tells whether there is a row now.
    #[inline]
    fn add_line<'gc>(&mut self, vm: &mut Mutator<'gc>, line: Text<'gc>, fields: &mut Fields<'gc>) -> Result<bool> {
        let text = if self.next_line == 1 && self.pending.is_empty() {
            without_mark(line.elements())
        } else {
            line.elements()
        };
        let separator = match self.separator {
            Some(separator) => separator,
            None => return self.add_first_line(vm, text, fields),
        };
        self.add_text(vm, text, separator, fields)
    }

    #[cold]
    fn add_first_line<'gc>(
        &mut self,
        vm: &mut Mutator<'gc>,
        text: Elements<'_, 'gc>,
        fields: &mut Fields<'gc>,
    ) -> Result<bool> {
        let start: String =
            text.iter().take(8).filter_map(|character| char::from_u32(character.bits() as u32)).collect();
        // Spreadsheets take a first line such as `sep=;` to name the separator.
        let named = start.trim_end_matches('\r').strip_prefix("sep=").and_then(|rest| rest.parse::<char>().ok());
        if named.is_some() || text.iter().all(|character| matches!(character.bits(), 0x20 | 0x0d)) {
            self.separator = named.filter(|&named| named != '"').map(|named| Separator(named.into()));
            self.next_line += 1;
            return Ok(false);
        }
        let separator = *self.separator.insert(separator_of(text));
        self.add_text(vm, text, separator, fields)
    }

    #[inline]
    fn add_text<'gc>(
        &mut self,
        vm: &mut Mutator<'gc>,
        text: Elements<'_, 'gc>,
        separator: Separator,
        fields: &mut Fields<'gc>,
    ) -> Result<bool> {
        let is_row = match text {
            _ if !self.pending.is_empty() => false,
            Elements::Bytes(codes) => self.whole_row(vm, Reader::new(codes, text, separator), fields)?,
            Elements::Chars(codes) => self.whole_row(vm, Reader::new(codes, text, separator), fields)?,
            _ => false,
        };
        if is_row {
            (self.row_line, self.next_line) = (self.next_line, self.next_line + 1);
            return Ok(true);
        }
        check_room(vm, 4 * (self.pending.len() + text.len()))?;
        self.pending.drain(..std::mem::take(&mut self.used));
        self.pending.extend(text.iter().map(|character| character.bits() as u32).chain([LF]));
        self.pending_row(vm, fields, false)
    }

    /// Tells whether there is one. After `is_last`, no more lines will come.
    fn pending_row<'gc>(&mut self, vm: &mut Mutator<'gc>, fields: &mut Fields<'gc>, is_last: bool) -> Result<bool> {
        let codes = &self.pending[self.used..];
        let Some(separator) =
            self.separator.filter(|_| is_last || codes.len() < SHORT_ROW || codes.len() >= 2 * self.tried)
        else {
            return Ok(false);
        };
        let mut reader = Reader::new(codes, Elements::Chars(codes), separator);
        reader.trims = self.trims;
        let (has_row, start) = (reader.skip_line_ends(), reader.next);
        match if has_row { reader.row(vm, fields) } else { Ok(()) } {
            Err(Fault::Unclosed(_)) if !is_last => {
                self.tried = codes.len();
                return Ok(false);
            }
            outcome => outcome
                .map_err(|fault| fault.throw(vm, &format!("CSV in {}", self.name), reader.text, self.next_line))?,
        }
        reader.skip_line_ends();
        if has_row {
            self.row_line = self.next_line + line_ends(codes, start);
        }
        (self.next_line, self.used, self.tried) =
            (self.next_line + line_ends(codes, reader.next), self.used + reader.next, 0);
        if self.used == self.pending.len() {
            (self.pending, self.used) = (Vec::new(), 0);
        }
        Ok(has_row)
    }

    /// `None` for a row with nothing in it. `names` has nil for a column that is not wanted.
    fn record<'gc>(
        &self,
        vm: &mut Mutator<'gc>,
        fields: &[Value<'gc>],
        names: Vector<'gc>,
    ) -> Result<Option<Table<'gc>>> {
        let is_blank = |field: &Value| {
            field.as_vector().is_some_and(|field| field.iter().all(|character| character.bits() == 0x20))
        };
        if fields.iter().all(is_blank) {
            return Ok(None);
        }
        if !fields.get(names.len()..).is_some_and(|extra| extra.iter().all(is_blank)) {
            let (file, line, count, wanted) = (&self.name, self.row_line, fields.len(), names.len());
            let plural = if count == 1 { "" } else { "s" };
            let message =
                format!("bad CSV in {file} at line {line}: the row has {count} field{plural}, and the header {wanted}");
            return Err(vm.raise(Class::Invinput, message));
        }
        let table = vm.new_table();
        for (name, &field) in names.iter().zip(fields).filter(|column| !column.0.is_nil()) {
            table.insert(vm, name, field)?;
        }
        Ok(Some(table))
    }
}

crate::builtins! { Hidden;
    /// The state of a reader of the file `name`.
    fn csv_start(vm, name: Text, options: Table, has_header: bool) -> Opaque {
        let [separator, trim, _] = match has_header {
            true => named(vm, Some(options), ["separator", "trim", "encoding", "columns"]).map(|[one, two, three, _]| [one, two, three])?,
            false => named(vm, Some(options), ["separator", "trim", "encoding"])?,
        };
        let separator = separator.get(vm)?.or((!has_header).then_some(Separator(','.into())));
        let (name, trims) = (name.to_string(), trim.get(vm)?.unwrap_or(false));
        let rows = Rows { name, separator, trims, pending: Vec::new(), used: 0, tried: 0, next_line: 1, row_line: 0 };
        Ok(vm.new_opaque(RefCell::new(rows), size_of::<Rows>()))
    }

    /// The next row, as a table if there are `names`; or nil if that needs another `line`. A nil line ends the file.
    fn csv_row(vm, state: Opaque, names: Option<OrNil<Strict<Vector>>>, line: Option<Value>) -> Option<Value> {
        let (mut rows, mut fields, names) = (state_of::<Rows>(vm, &state)?, Fields::new(), given(names));
        let is_last = line.is_some_and(Value::is_nil);
        let mut has_row = match line.and_then(|line| line.as_vector()?.as_text(vm)) {
            Some(line) => rows.add_line(vm, line, &mut fields)?,
            None => !rows.pending.is_empty() && rows.pending_row(vm, &mut fields, is_last)?,
        };
        while has_row {
            let Some(names) = names else { return Ok(Some(vm.new_vector(Elements::Values(&fields))?.into())) };
            if let Some(record) = rows.record(vm, &fields, names.0)? {
                return Ok(Some(record.into()));
            }
            has_row = rows.pending_row(vm, &mut fields, is_last)?;
        }
        Ok(None)
    }

    /// The line on which the last row began.
    fn csv_line(vm, state: Opaque) -> usize { Ok(state_of::<Rows>(vm, &state)?.row_line) }
}
