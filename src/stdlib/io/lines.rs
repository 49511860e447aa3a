//! `for … of` over a file.

use super::File;
use super::input::next_line;
use crate::runtime::{Vector, View};
use crate::stdlib::search::substring;

crate::builtins! { Hidden;
    /// The next line of `file` without its LF or CRLF, or nil at the end.
    fn next_line(vm, file: File) -> Option<Vector> {
        let Some(line) = next_line(vm, &mut file.stream())? else { return Ok(None) };
        match line.len().checked_sub(1) {
            Some(last) if line.get(last).is_some_and(|end| matches!(end.view(), View::Char(0x0d))) => {
                Ok(Some(substring(vm, line.elements(), 0..last)?.frozen()))
            }
            _ => Ok(Some(line)),
        }
    }
}
