//! An uncaught exception as a diagnostic, and the calls that led to it.

use std::fmt::Write;

use crate::bytecode::{Function, FunctionKind, Opcode, Position, Program};
use crate::runtime::{Failure, Place};
use crate::syntax::{Diagnostic, Location};

/// The longest cycle of calls that is recognized as recursion.
const LONGEST_CYCLE: usize = 16;
/// Recursion is shown in full up to this many rounds.
const ROUNDS_SHOWN: usize = 10;
/// How many lines are kept at each end of a trace that folding leaves long.
const LINES_AT_EACH_END: usize = 50;

pub fn locate(program: &Program, position: Position) -> Option<Location> {
    let file = program.files.get(position.file as usize)?;
    let line = file.text.as_deref().and_then(|text| text.lines().nth((position.line as usize).checked_sub(1)?));
    Some(Location::new(&file.name, position.line, position.column.into(), line))
}

pub fn file_name(program: &Program, position: Position) -> &str {
    program.files.get(position.file as usize).map_or("", |file| &file.name)
}

pub fn diagnostic(program: &Program, failure: &Failure) -> Diagnostic {
    let location = failure.position.and_then(|position| locate(program, position));
    Diagnostic::run_time(location, &failure.class, &failure.message)
}

/// An anonymous function is named by its position, as in the original.
pub fn function_name(function: &Function) -> String {
    match function.kind {
        FunctionKind::Main => "<top level>".to_owned(),
        _ if function.name.is_empty() => format!("$anon.ln{}.pos{}", function.position.line, function.position.column),
        _ => function.name.clone(),
    }
}

/// One line `file:line:col:calling name` for each call in progress, innermost first, with long recursion folded.
pub fn trace(program: &Program, frames: &[Place]) -> String {
    let function = |place: &Place| &program.functions[place.function as usize];
    let frames: Vec<&Place> = frames.iter().filter(|place| !function(place).in_library).collect();
    let calls: Vec<_> = frames
        .windows(2)
        // Where an exception was thrown again, nothing was called.
        .filter(|pair| function(pair[1]).code[pair[1].pc as usize].opcode != Opcode::Throw)
        .map(|pair| (function(pair[1]).code[pair[1].pc as usize].position, pair[0].function))
        .collect();

    let lines = fold(&calls);
    let hidden = lines.len().saturating_sub(2 * LINES_AT_EACH_END);
    let mut text = String::new();
    for (index, line) in lines.iter().enumerate() {
        // Writing to a string cannot fail.
        let _ = match (index.checked_sub(LINES_AT_EACH_END), line) {
            (Some(0), _) if hidden > 1 => writeln!(text, " ... {hidden} lines left out"),
            (Some(past), _) if hidden > 1 && past < hidden => Ok(()),
            (_, Line::Call((position, callee))) => {
                let (file, name) = (file_name(program, *position), function_name(&program.functions[*callee as usize]));
                writeln!(text, "{file}:{}:{}:calling {name}", position.line, position.column)
            }
            (_, Line::Repeat { calls: 1, times }) => writeln!(text, " ... that call repeats {times} more times"),
            (_, Line::Repeat { calls, times }) => writeln!(text, " ... those {calls} calls repeat {times} more times"),
        };
    }
    text
}

#[derive(Debug, PartialEq)]
enum Line<T> {
    Call(T),
    /// The latest `calls` happen so many more `times`.
    Repeat {
        calls: usize,
        times: usize,
    },
}

fn fold<T: Copy + PartialEq>(mut calls: &[T]) -> Vec<Line<T>> {
    let mut lines = Vec::new();
    while !calls.is_empty() {
        let rounds = |length: usize| calls.chunks(length).take_while(|round| *round == &calls[..length]).count();
        let mut cycles = (1..=LONGEST_CYCLE.min(calls.len())).map(|length| (length, rounds(length)));
        let (length, rounds) = cycles.find(|cycle| cycle.1 > ROUNDS_SHOWN).unwrap_or((1, 1));
        lines.extend(calls[..length].iter().copied().map(Line::Call));
        lines.extend((rounds > 1).then_some(Line::Repeat { calls: length, times: rounds - 1 }));
        calls = &calls[length * rounds..];
    }
    lines
}
