//! The words of `--explain`.

use std::fmt::Write;

use crate::bytecode::{FunctionKind, Position, Program};
use crate::jit::explain::{Allocated, Explainer, Hindrance, HotSpot, Obstacle};
use crate::runtime::Vm;
use crate::vm::report;

const NAMES_SHOWN: usize = 6;
const WIDTH: usize = 100;
/// By `TAG_` constant. The empty ones are never told.
const TYPES: [&str; 16] = [
    "",
    "",
    "an int",
    "a float",
    "a char",
    "a type",
    "a hide",
    "",
    "a long",
    "a vector or string",
    "a table",
    "an object",
    "a function",
    "a thread",
    "a hideblock",
    "a slice",
];

pub fn report(vm: &mut Vm) -> String {
    let spots = vm.with_tier(|explainer: &mut Explainer, vm| explainer.hot_spots(vm)).unwrap_or_default();
    if spots.is_empty() {
        return "No line of the program ran often enough for its speed to matter.\n".to_owned();
    }
    spots.iter().map(|spot| describe_spot(&vm.image().program, spot)).collect::<Vec<_>>().join("\n")
}

fn describe_spot(program: &Program, spot: &HotSpot) -> String {
    let place = |position: Position| format!("{}:{}", report::file_name(program, position), position.line);
    let function = &program.functions[spot.function as usize];
    let owner = match function.kind {
        FunctionKind::Main => "the top level".to_owned(),
        _ if function.name.is_empty() => "a function without a name".to_owned(),
        _ => format!("`{}`", function.name),
    };
    let (part, share) = (if spot.is_loop { "a loop in " } else { "" }, spot.share * 100.0);
    let mut text = format!("{}: about {share:.0}% of the work is in {part}{owner}\n", place(spot.position));
    if spot.obstacles.is_empty() {
        text += "  Nothing was found that holds it back.\n";
    }
    for ((_, _, obstacle), &position) in &spot.obstacles {
        let source = program.files[usize::from(position.file)].text.as_deref();
        let source = source.and_then(|text| text.lines().nth((position.line as usize).checked_sub(1)?));
        let (problem, advice) = describe(obstacle);
        // Writing to a string cannot fail.
        let _ = writeln!(text, "  {}: {problem}", place(position));
        source.inspect(|line| _ = writeln!(text, "    | {:.WIDTH$}", line.trim()));
        let _ = writeln!(
            text,
            "{}",
            textwrap::fill(advice, textwrap::Options::new(WIDTH).initial_indent("    ").subsequent_indent("    "))
        );
    }
    text
}

fn list(names: &[String]) -> String {
    let mut names = names.to_vec();
    names.sort();
    names.dedup();
    let more = if names.len() > NAMES_SHOWN { ", ..." } else { "" };
    names[..names.len().min(NAMES_SHOWN)].join(", ") + more
}

/// What is wrong, and what to write instead.
fn describe(obstacle: &Obstacle) -> (String, &'static str) {
    const ALL_FLOATS: &str = "Store only floats in it from the start: write `0.0` for `0`, and `float (n)` for an int.";
    match obstacle {
        Obstacle::Unpacked { is_mixed: true } => ("a vector of mixed ints and floats".into(), ALL_FLOATS),
        Obstacle::Unpacked { is_mixed: false } => (
            "a vector of mixed types, such as ints and floats, so its numbers are not packed".into(),
            "Store one type in it from the start: write `[n : 0.0]` for floats, not `[n : 0]` or `[n : nil]`.",
        ),
        Obstacle::IntAndFloatVectors => ("mixed vectors: some hold ints, and others floats".into(), ALL_FLOATS),
        Obstacle::ChangesType { name, kinds } => {
            let types: Vec<_> = (0..).zip(TYPES).filter(|(tag, _)| kinds >> tag & 1 == 1).map(|it| it.1).collect();
            let advice = match types[..] {
                ["an int", "a float"] => {
                    "Keep it a float throughout: start it from `0.0`, not `0`, and convert ints with `float (n)`."
                }
                _ => "Keep it to one type: use a variable for each type, or convert the value before the hot code.",
            };
            let name = name.as_ref().map_or("a value".to_owned(), |name| format!("`{name}`"));
            (format!("{name} changes type: it has been {}", types.join(", and ")), advice)
        }
        Obstacle::SlowArithmetic => (
            "arithmetic on a long or a string".into(),
            "Use ints where 64 bits are enough, and convert a string once, with `int` or `float`, before the hot code.",
        ),
        Obstacle::ManyCallees(names) => (
            format!("a call with many targets ({}: {}), so none is inlined", names.len(), list(names)),
            "Group the data so that each loop calls only a few functions, or choose among them with `pmatch`.",
        ),
        Obstacle::ManyClasses(names) => (
            format!("a member of objects of many classes ({}: {})", names.len(), list(names)),
            "Group the objects so that each loop sees only a few classes, or keep this field in a vector of its own.",
        ),
        Obstacle::Allocation(allocated) => {
            let (what, advice) = match allocated {
                Allocated::Object(class) => (
                    format!("a new `{class}`"),
                    "It is stored, returned or passed to a call that is not inlined. Change one object in place, or keep its fields in variables.",
                ),
                Allocated::Scope => (
                    "the variables of a closure".into(),
                    "Make the function once, outside the hot code, and pass it what changes.",
                ),
                Allocated::Vector => (
                    "a new vector".into(),
                    "Make it once, outside the hot code, and assign to its elements; or use separate variables.",
                ),
                Allocated::Table => {
                    ("a new table".into(), "Make it once, outside the hot code; or use a class, if its keys are fixed.")
                }
                Allocated::Text => (
                    "a new string".into(),
                    "If it is only a key or a step on the way, use ints, or build it once outside the hot code.",
                ),
            };
            (format!("an allocation stays: {what}, each time"), advice)
        }
        Obstacle::NotVectorized(hindrance) => {
            let (why, advice) = match hindrance {
                Hindrance::Call => (
                    "it makes a call that is not inlined",
                    "Move the call to a loop of its own, and leave only arithmetic here.",
                ),
                Hindrance::EarlyExit => (
                    "it can end in the middle",
                    "If it seldom ends early, count or mark in the loop, and test afterwards.",
                ),
                Hindrance::Bounds => (
                    "an index is checked in each round",
                    "Index by the loop's counter, plus or minus a value that the loop does not change.",
                ),
                Hindrance::Check => {
                    ("it makes a test in each round", "Move tests, and reads of what does not change, out of the loop.")
                }
                Hindrance::FloatOrder => (
                    "each float depends on the one before, and their order is kept",
                    "If the order does not matter, keep four partial results, and combine them after the loop.",
                ),
                Hindrance::Division => (
                    "it divides ints",
                    "Use `&` and `>>` for powers of two, or take the remainder once, after the loop.",
                ),
                Hindrance::Recurrence => (
                    "each round needs the result of the one before",
                    "Do the independent arithmetic in a loop of its own, or over slices.",
                ),
            };
            (format!("the loop is not vectorized: {why}"), advice)
        }
        Obstacle::TooLong => ("it is too long to be compiled".into(), "Move parts of it into functions."),
    }
}
