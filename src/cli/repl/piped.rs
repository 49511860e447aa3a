//! A session whose input is a file or a pipe: no banner and no prompts.

use std::ops::ControlFlow::Break;

use super::continuation::{Lines, is_extensible, is_extension};
use super::evaluator::Evaluator;
use crate::cli::output;
use crate::syntax::Diagnostics;
use crate::system::signals;

pub fn run(evaluator: &mut Evaluator) -> Result<i32, Diagnostics> {
    loop {
        let (mut input, mut lines) = (Vec::new(), Lines::default());
        loop {
            let line = next_line(evaluator, true)?;
            lines.add(&String::from_utf8_lossy(&line));
            input.extend(&line);
            if line.is_empty() || !goes_on(evaluator, &lines)? {
                break;
            }
        }
        if input.is_empty() {
            return Ok(0);
        }
        if let Break(status) = evaluator.evaluate(input)? {
            return Ok(status);
        }
        signals::release(libc::SIGINT);
    }
}

fn goes_on(evaluator: &mut Evaluator, lines: &Lines) -> Result<bool, Diagnostics> {
    let mut is_extended = || next_line(evaluator, false).map(|line| is_extension(&String::from_utf8_lossy(&line)));
    Ok(lines.is_long() && is_extended()? || lines.is_unfinished() || is_extensible(lines.text()) && is_extended()?)
}

/// Unless it `takes` the line, that is still there for the program's `getln`.
fn next_line(evaluator: &mut Evaluator, takes: bool) -> Result<Vec<u8>, Diagnostics> {
    let vm = &mut evaluator.session.vm;
    vm.enter(|vm| crate::stdlib::raw_input_line(vm, takes)).map_err(|_| output::error(vm.failure().message))
}
