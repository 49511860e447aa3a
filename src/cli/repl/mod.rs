//! The interactive session.

mod completion;
mod continuation;
mod evaluator;
pub mod help;
mod piped;
mod terminal;

use std::io::{self, IsTerminal};

use self::evaluator::Evaluator;
use super::arguments::Arguments;
use crate::syntax::Diagnostics;

/// Gives the exit status.
pub fn run(arguments: &Arguments) -> Result<i32, Diagnostics> {
    let mut evaluator = Evaluator::new(arguments);
    let status =
        if io::stdin().is_terminal() { terminal::converse(&mut evaluator) } else { piped::run(&mut evaluator) };
    let ended = evaluator.shut_down(*status.as_ref().unwrap_or(&1));
    status.map(|_| ended)
}
