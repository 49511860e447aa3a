//! `assert`, and the message of a comparison that failed.

use std::fmt::Write;
use std::time::Duration;

use similar::TextDiff;

use crate::prelude::Class;
use crate::runtime::print::write_with_fields;
use crate::runtime::{Mutator, Result, TextBuffer, Value};

/// A value that takes more characters than this is long: a diff takes its place, or else it is cut short.
const SHORT: usize = 72;
const MAX_DIFF_LINES: usize = 200;
/// After this long, the diff is no longer the shortest.
const DIFF_PATIENCE: Duration = Duration::from_secs(1);

fn shown<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<String> {
    let mut out = TextBuffer::default();
    write_with_fields(vm, &mut out, value)?;
    Ok(out.to_utf8())
}

fn cut_short(text: &str) -> String {
    text.char_indices().nth(SHORT * 4).map_or_else(|| text.to_owned(), |(end, _)| format!("{} ...", &text[..end]))
}

/// What stands before the rest of a message: the program's own words, if it gave any.
fn heading<'gc>(vm: &mut Mutator<'gc>, message: Option<Value<'gc>>, otherwise: &str) -> Result<String> {
    let Some(message) = message else { return Ok(otherwise.to_owned()) };
    let mut out = TextBuffer::default();
    if out.push_converted(vm, message)? { Ok(out.to_utf8()) } else { shown(vm, message) }
}

/// A line for each line of a string, and for each element, entry or field of anything else.
fn as_lines<'gc>(vm: &mut Mutator<'gc>, value: Value<'gc>) -> Result<String> {
    let mut lines = String::new();
    if let Some(vector) = value.as_vector().filter(|vector| vector.is_string()) {
        let mut out = TextBuffer::default();
        out.push_converted(vm, vector.into())?;
        return Ok(out.to_utf8());
    } else if let Some(vector) = value.as_vector() {
        for element in vector.iter().collect::<Vec<_>>() {
            lines.extend([&shown(vm, element)?, "\n"]);
        }
    } else if let Some(table) = value.as_table() {
        for (key, item) in table.iter().collect::<Vec<_>>() {
            lines.extend([&shown(vm, key)?, " : ", &shown(vm, item)?, "\n"]);
        }
    } else if let Some(instance) = value.as_instance() {
        for (name, field) in vm.fields(instance, false) {
            lines.extend([&name, " = ", &shown(vm, field)?, "\n"]);
        }
    }
    Ok(lines)
}

/// The lines in which two values differ, if they have several.
fn difference<'gc>(vm: &mut Mutator<'gc>, left: Value<'gc>, right: Value<'gc>) -> Result<Option<String>> {
    let (left, right) = (as_lines(vm, left)?, as_lines(vm, right)?);
    let diff = TextDiff::configure()
        .timeout(DIFF_PATIENCE)
        .diff_lines(&left, &right)
        .unified_diff()
        .header("left", "right")
        .to_string();
    let mut lines = diff.lines().map(|line| cut_short(line) + "\n");
    let mut text: String = lines.by_ref().take(MAX_DIFF_LINES).collect();
    text.extend(lines.next().map(|_| "...\n"));
    Ok((!text.is_empty() && left.lines().count().max(right.lines().count()) > 1).then_some(text))
}

fn describe_sides<'gc>(vm: &mut Mutator<'gc>, operator: &str, left: Value<'gc>, right: Value<'gc>) -> Result<String> {
    let sides = [shown(vm, left)?, shown(vm, right)?];
    let wants_equal = matches!(operator, "==" | "equal");
    let is_long = sides.iter().any(|side| side.chars().count() > SHORT);
    let mut text = format!(" left: {}\nright: {}\n", cut_short(&sides[0]), cut_short(&sides[1]));
    // Writing to a string cannot fail.
    let _ = match sides[0].chars().zip(sides[1].chars()).position(|pair| pair.0 != pair.1) {
        _ if !wants_equal => Ok(()),
        _ if sides[0] == sides[1] && left.as_float().is_some() => {
            writeln!(text, "they differ by {:e}", gap(left, right))
        }
        _ if sides[0] == sides[1] && operator == "==" => {
            writeln!(text, "`==` looks one level deep; `equal (a, b)` looks at all")
        }
        first if is_long => match (difference(vm, left, right)?, first) {
            (Some(diff), _) => write!(text, "{diff}"),
            (None, Some(first)) => {
                let [left, right] =
                    sides.map(|side| side.chars().skip(first.saturating_sub(20)).take(60).collect::<String>());
                writeln!(text, "they differ first at character {first}:\n-{left}\n+{right}")
            }
            (None, None) => Ok(()),
        },
        _ => Ok(()),
    };
    Ok(text)
}

fn gap<'gc>(left: Value<'gc>, right: Value<'gc>) -> f64 {
    let number = |value: Value| value.as_float().or(value.as_int().map(|int| int as f64)).unwrap_or_default();
    number(left) - number(right)
}

crate::builtins! { Lang;
    /// Raises `assertion` unless `test` is true. If that is a comparison or a call of `equal`, the message shows both sides.
    #[addition]
    fn assert(vm, test: Value, message: Option<Value>) -> () {
        if vm.is_true(test)? {
            return Ok(());
        }
        let message = heading(vm, message, "the test is false")?;
        Err(vm.raise(Class::Assertion, message))
    }
}

pub mod hidden {
    use crate::prelude::Class;
    use crate::runtime::{Text, Value};

    crate::builtins! { Hidden;
        /// Raises for an `assert` whose comparison is false.
        fn fail_comparison(vm, operator: Text, left: Value, right: Value, message: Option<Value>) -> () {
            let operator = operator.to_string();
            let test = if operator == "equal" { "equal (left, right)".to_owned() } else { format!("left {operator} right") };
            let heading = super::heading(vm, message, &format!("`{test}` is false"))?;
            let sides = super::describe_sides(vm, &operator, left, right)?;
            Err(vm.raise(Class::Assertion, format_args!("{heading}\n{}", sides.trim_end())))
        }
    }
}
