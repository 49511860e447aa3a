//! Numbers and strings in records of a fixed layout.

use rug::Integer;

use crate::prelude::Class;
use crate::runtime::builtin::Parameter;
use crate::runtime::{Mutator, Result, Text, Value, Vector, View};
use crate::stdlib::bytes::{Bytes, check_room};
use crate::stdlib::search::check_pieces;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
    Bytes,
    Padding,
}

/// `count` values of `size` bytes each.
#[derive(Clone, Copy)]
struct Run {
    letter: char,
    kind: Kind,
    size: usize,
    count: usize,
}

struct Layout {
    is_big_endian: bool,
    runs: smallvec::SmallVec<[Run; 8]>,
}

impl Layout {
    /// The error tells what is wrong with `format`.
    fn parse(format: &str) -> std::result::Result<Self, String> {
        let mut layout = Self { is_big_endian: format.starts_with(['>', '!']), runs: Default::default() };
        let mut rest = format.strip_prefix(['<', '>', '!', '=']).unwrap_or(format).trim_start();
        while !rest.is_empty() {
            let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
            let count = if digits.is_empty() { Ok(1) } else { digits.parse::<u32>() };
            let count = count.map_err(|_| format!("the count {digits} is too large in"))? as usize;
            let letter = after.chars().next().ok_or("no letter follows the last count in")?;
            let sign = if letter.is_lowercase() { Kind::Signed } else { Kind::Unsigned };
            let (kind, size, count) = match letter {
                'b' | 'B' => (sign, 1, count),
                'h' | 'H' => (sign, 2, count),
                'i' | 'I' | 'l' | 'L' => (sign, 4, count),
                'q' | 'Q' => (sign, 8, count),
                'f' => (Kind::Float, 4, count),
                'd' => (Kind::Float, 8, count),
                's' => (Kind::Bytes, count, 1),
                'x' => (Kind::Padding, count, 1),
                _ => return Err(format!("`{letter}` is none of the letters bBhHiIlLqQfdsx, in")),
            };
            layout.runs.push(Run { letter, kind, size, count });
            rest = after[1..].trim_start();
        }
        Ok(layout)
    }

    fn size(&self) -> usize {
        self.runs.iter().fold(0, |size, run| size.saturating_add(run.size * run.count))
    }

    fn value_count(&self) -> usize {
        self.runs.iter().filter(|run| run.kind != Kind::Padding).map(|run| run.count).sum()
    }

    fn fields(&self) -> impl Iterator<Item = Run> {
        self.runs.iter().flat_map(|&run| std::iter::repeat_n(run, run.count))
    }
}

impl<'gc> Parameter<'gc> for Layout {
    const WANTED: &'static str = "a format";

    fn convert(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<Option<Self>> {
        vm.need_buffers_for(&[value])?;
        let Some(format) = vm.to_text(value)? else { return Ok(None) };
        Self::parse(&format.utf8()).map(Some).map_err(|fault| vm.refuse(Class::Invfmt, &fault, value))
    }
}

/// The bits of a number in `field`. `argument` is its place in the call.
fn bits_of<'gc>(vm: &mut Mutator<'gc>, field: Run, value: Value<'gc>, argument: usize) -> Result<u64> {
    let bits = if field.kind == Kind::Float {
        let float: f64 = vm.argument("pack", argument, value)?;
        let narrow = Some(float as f32).filter(|narrow| narrow.is_finite() == float.is_finite());
        if field.size == 8 { Some(float.to_bits()) } else { narrow.map(|narrow| narrow.to_bits().into()) }
    } else {
        let int = match value.view() {
            View::Int(int) => Some(int.into()),
            View::Char(code) => Some(code.into()),
            View::Long(long) => long.get().to_i128(),
            _ => return Err(vm.bad_argument("pack", argument, "an int or a long", value)),
        };
        let span = 1i128 << (8 * field.size);
        let range = if field.kind == Kind::Signed { -span / 2..span / 2 } else { 0..span };
        int.filter(|int| range.contains(int)).map(|int| int as u64)
    };
    bits.ok_or_else(|| {
        vm.refuse(Class::Parvalue, &format!("`{}` cannot hold argument {argument},", field.letter), value)
    })
}

fn number_of<'gc>(vm: &mut Mutator<'gc>, field: Run, bits: u64) -> Value<'gc> {
    let unused = 64 - 8 * field.size;
    match field.kind {
        Kind::Float if field.size == 4 => f64::from(f32::from_bits(bits as u32)).into(),
        Kind::Float => f64::from_bits(bits).into(),
        Kind::Signed => Value::int((bits as i64) << unused >> unused),
        _ => i64::try_from(bits).map_or_else(|_| vm.new_long(&Integer::from(bits)).into(), Value::int),
    }
}

crate::builtins! { Binary;
    /// The bytes of the values, laid out as `format` says.
    #[addition]
    fn pack(vm, format: Layout, values: &[Value]) -> Text {
        if values.len() != format.value_count() {
            let message = format!("the format has {} values, and `pack` was given {}", format.value_count(), values.len());
            return Err(vm.raise(Class::Parnumber, message));
        }
        check_room(vm, format.size())?;
        let (mut out, mut values) = (Vec::new(), values.iter().copied().zip(2..));
        for field in format.fields() {
            let end = out.len() + field.size;
            if field.kind != Kind::Padding && let Some((value, argument)) = values.next() {
                if field.kind == Kind::Bytes {
                    out.extend_from_slice(&vm.argument::<Bytes>("pack", argument, value)?);
                } else if format.is_big_endian {
                    out.extend_from_slice(&bits_of(vm, field, value, argument)?.to_be_bytes()[8 - field.size..]);
                } else {
                    out.extend_from_slice(&bits_of(vm, field, value, argument)?.to_le_bytes()[..field.size]);
                }
                if out.len() > end {
                    return Err(vm.refuse(Class::Parvalue, &format!("`{}s` cannot hold argument {argument},", field.size), value));
                }
            }
            out.resize(end, 0);
        }
        vm.new_latin1(&out)
    }

    /// A vector of the values that `bytes` hold from `offset` on, laid out as `format` says.
    #[addition, frugal]
    fn unpack(vm, format: Layout, bytes: Bytes, offset: i64 = 0) -> Vector {
        let rest = usize::try_from(offset).ok().and_then(|offset| bytes.get(offset..));
        let Some(mut rest) = rest.filter(|rest| rest.len() >= format.size()) else {
            let (size, length) = (format.size(), bytes.len());
            return Err(vm.raise(Class::Invinput, format_args!("the format needs {size} bytes at offset {offset}, but the string has {length} in all")));
        };
        check_pieces(vm, format.value_count())?;
        let mut values = Vec::new();
        for field in format.fields() {
            let own;
            (own, rest) = rest.split_at(field.size);
            let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
            values.push(match field.kind {
                Kind::Padding => continue,
                Kind::Bytes => vm.new_latin1(own)?.into(),
                _ if format.is_big_endian => number_of(vm, field, own.iter().fold(0, append)),
                _ => number_of(vm, field, own.iter().rfold(0, append)),
            });
        }
        vm.vector_of(&values)
    }

    /// How many bytes a record of `format` takes.
    #[addition]
    fn packed_size(_vm, format: Layout) -> usize { Ok(format.size()) }
}
