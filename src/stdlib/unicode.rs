//! The functions of `text` that see strings as people do: their width, case and order, and the numbers in them.

use std::cmp::Ordering;

use rug::Integer;
use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthStr;

use crate::prelude::Class;
use crate::runtime::{Elements, Mutator, Result, Text, TextBuffer, Value, View};

/// `before` tells how many of the missing columns go to the left.
fn padded<'gc>(
    vm: &mut Mutator<'gc>,
    string: Text<'gc>,
    width: i64,
    fill: Option<Text<'gc>>,
    before: fn(usize) -> usize,
) -> Result<Text<'gc>> {
    let code = match fill {
        None => ' '.into(),
        Some(fill) => {
            (fill.codes().next().filter(|_| fill.len() == 1 && fill.utf8().width() == 1)).ok_or_else(|| {
                vm.refuse(Class::Parvalue, "padding must be one character, one column wide, not", fill.into())
            })?
        }
    };
    let missing = (width.max(0) as usize).saturating_sub(string.utf8().width());
    let mut out = TextBuffer::default();
    out.check_room(vm, missing.saturating_add(string.len()))?;
    (0..before(missing)).for_each(|_| out.push(code));
    out.push_all(string.elements());
    (before(missing)..missing).for_each(|_| out.push(code));
    out.to_text(vm)
}

fn collected<'gc>(vm: &mut Mutator<'gc>, characters: impl Iterator<Item = char>) -> Result<Text<'gc>> {
    let mut out = TextBuffer::default();
    for character in characters {
        out.check_room(vm, 1)?;
        out.push(character.into());
    }
    out.to_text(vm)
}

/// Runs of digits count as numbers, and case only settles a tie.
fn natural_order(left: &str, right: &str) -> Ordering {
    fn runs(text: &str) -> impl Iterator<Item = (bool, usize, &[u8])> {
        text.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()).map(|run| {
            let digits = &run[run.iter().take_while(|&&digit| digit == b'0').count()..];
            if run[0].is_ascii_digit() { (false, digits.len(), digits) } else { (true, 0, run) }
        })
    }
    let [one, other] = [left, right].map(caseless::default_case_fold_str);
    runs(&one).cmp(runs(&other)).then_with(|| left.cmp(right))
}

/// The number that `text` spells in decimal.
pub fn decimal<'gc>(vm: &mut Mutator<'gc>, text: &str) -> Option<Value<'gc>> {
    let text = text.trim();
    if let Ok(int) = text.parse() {
        return Some(Value::int(int));
    }
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    if unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
        return text.parse::<Integer>().ok().map(|long| vm.new_long(&long).into());
    }
    // Rust also reads "inf" and "NaN", and gives an infinity for what is too large.
    text.parse::<f64>().ok().filter(|float| float.is_finite()).map(Value::float)
}

crate::builtins! { Text;
    /// The number that `string` spells in decimal, or nil: an int, a long if that is too small, or a float.
    #[addition, keeps]
    fn number(vm, string: Value) -> Option<Value> {
        if matches!(string.view(), View::Int(_) | View::Long(_) | View::Float(_)) {
            return Ok(Some(string));
        }
        let string: Text = vm.argument("number", 1, string)?;
        Ok(decimal(vm, &string.utf8()))
    }

    /// How many columns `string` takes on a terminal.
    #[addition]
    fn width(_vm, string: Text) -> usize { Ok(string.utf8().width()) }

    /// A copy with enough of `fill`, by default a space, before it to take `width` columns.
    #[addition]
    fn pad_left(vm, string: Text, width: i64, fill: Option<Text>) -> Text { padded(vm, string, width, fill, |missing| missing) }

    /// Like `pad_left`, with the padding after it.
    #[addition]
    fn pad_right(vm, string: Text, width: i64, fill: Option<Text>) -> Text { padded(vm, string, width, fill, |_| 0) }

    /// Like `pad_left`, with the padding on both sides.
    #[addition]
    fn center(vm, string: Text, width: i64, fill: Option<Text>) -> Text { padded(vm, string, width, fill, |missing| missing / 2) }

    /// A copy without distinctions of case, by Unicode's full folding: "Straße" and "STRASSE" give the same.
    #[addition]
    fn casefold(vm, string: Text) -> Text {
        match string.elements() {
            Elements::Bytes(bytes) if bytes.is_ascii() => vm.new_latin1(&bytes.to_ascii_lowercase()),
            _ => collected(vm, caseless::Caseless::default_case_fold(string.utf8().chars())),
        }
    }

    /// A copy in a normal form of Unicode: "NFC", which is the default, "NFD", "NFKC" or "NFKD".
    #[addition]
    fn normalize(vm, string: Text, form: Option<Text>) -> Text {
        let text = string.utf8();
        match form.as_ref().map(Text::utf8).as_deref().unwrap_or("NFC") {
            "NFC" | "NFD" | "NFKC" | "NFKD" if text.is_ascii() => vm.new_string(&text),
            "NFC" => collected(vm, text.nfc()),
            "NFD" => collected(vm, text.nfd()),
            "NFKC" => collected(vm, text.nfkc()),
            "NFKD" => collected(vm, text.nfkd()),
            _ => Err(vm.refuse(Class::Parvalue, "the normal forms are NFC, NFD, NFKC and NFKD, and not", form.into())),
        }
    }

    /// -1, 0 or 1, as `left` comes before, with or after `right` by its characters' codes.
    #[addition]
    fn compare(_vm, left: Text, right: Text) -> i64 {
        Ok(match (left.elements(), right.elements()) {
            (Elements::Bytes(left), Elements::Bytes(right)) => left.cmp(right),
            _ => left.codes().cmp(right.codes()),
        } as i64)
    }

    /// Like `compare`, in the order of a file manager: "a2" comes before "A10". Case only settles a tie.
    #[addition]
    fn compare_natural(_vm, left: Text, right: Text) -> i64 { Ok(natural_order(&left.utf8(), &right.utf8()) as i64) }
}
