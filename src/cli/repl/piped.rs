//! A session whose input is a file or a pipe: no banner and no prompts.

use std::io;
use std::ops::ControlFlow::Break;

use super::continuation::{is_extensible, is_extension, is_unfinished};
use super::evaluator::Evaluator;
use crate::cli::output;
use crate::runtime::signals;
use crate::syntax::Diagnostics;

pub fn run(evaluator: &mut Evaluator) -> Result<i32, Diagnostics> {
    let mut next = read_line()?;
    while let Some(mut input) = next.take() {
        loop {
            let text = String::from_utf8_lossy(&input);
            let must_go_on = is_unfinished(&text);
            if must_go_on || is_extensible(&text) {
                next = read_line()?;
            }
            let Some(line) = next.take_if(|line| must_go_on || is_extension(&String::from_utf8_lossy(line))) else {
                break;
            };
            input.extend(line);
        }
        if let Break(status) = evaluator.evaluate(input)? {
            return Ok(status);
        }
        signals::release(libc::SIGINT);
        if next.is_none() {
            next = read_line()?;
        }
    }
    Ok(0)
}

/// Reads through C's `stdin`, so that the program's `getln` finds the lines that follow.
fn read_line() -> Result<Option<Vec<u8>>, Diagnostics> {
    unsafe extern "C" {
        static stdin: *mut libc::FILE;
    }
    let (mut buffer, mut capacity) = (std::ptr::null_mut(), 0);
    // SAFETY: `getline` allocates the buffer and fills `length` bytes of it.
    unsafe {
        let length = usize::try_from(libc::getline(&mut buffer, &mut capacity, stdin));
        let cause = io::Error::last_os_error();
        let line = length.ok().map(|length| std::slice::from_raw_parts(buffer.cast(), length).to_vec());
        libc::free(buffer.cast());
        match line {
            None if libc::feof(stdin) == 0 => Err(output::error(format!("cannot read standard input: {cause}"))),
            line => Ok(line),
        }
    }
}
