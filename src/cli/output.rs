//! What the command itself writes. Unlike `println!`, none of it panics when a stream is closed or full.

use std::io::{self, ErrorKind, Write};

use crate::syntax::{Diagnostic, Diagnostics, colour_on_stderr};

pub fn error(message: impl Into<String>) -> Diagnostics {
    Diagnostic::error(None, message).into()
}

/// Writes to standard output. A reader that has gone away is no error.
pub fn print(text: &[u8]) -> Result<(), Diagnostics> {
    let mut out = io::stdout().lock();
    match out.write_all(text).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(error(format!("cannot write the output: {cause}"))),
        _ => Ok(()),
    }
}

/// Writes to standard error.
pub fn tell(text: &str) {
    // There is nowhere left to report a failure.
    let _ = io::stderr().write_all(text.as_bytes());
}

pub fn diagnose(errors: &Diagnostics) {
    tell(&errors.render(colour_on_stderr()));
}

pub fn warn(warnings: &[Diagnostic]) {
    warnings.iter().for_each(|warning| tell(&warning.render_warning(colour_on_stderr())));
}
