//! Running a program from Rust.

use std::fmt;

use super::{Data, Options, Purpose, Session, Source, compile, on_large_stack, report};
use crate::bytecode::Program;
use crate::runtime::Finish;
use crate::syntax::Diagnostics;

/// Why a program gave no result. Its `Display` form is what the `dino` command would print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The program could not be read or compiled.
    #[non_exhaustive]
    Compile {
        /// Every error, each with its position and source line.
        report: String,
    },
    /// Nothing caught an exception.
    #[non_exhaustive]
    Exception {
        /// The name of its class, such as `indexvalue`.
        class: String,
        /// Its `msg`.
        message: String,
        /// The class and the message, with the position and the source line.
        report: String,
    },
    /// The program called `exit` with this status.
    Exit(i32),
    /// An [`Interrupter`](super::Interrupter) stopped the call.
    Interrupted,
    /// A value does not fit the type that was asked for, or a name is unknown.
    #[non_exhaustive]
    Conversion {
        /// What was found, and what was wanted.
        message: String,
    },
}

impl Error {
    /// `finish` is no return.
    pub(super) fn of(program: &Program, finish: Finish) -> Self {
        match finish {
            Finish::Returned => Self::Exit(0),
            Finish::Exited(status, _) => Self::Exit(status),
            Finish::Failed(failure) => {
                let report = report::diagnostic(program, &failure).to_string();
                Self::Exception { class: failure.class, message: failure.message, report }
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Compile { report } | Self::Exception { report, .. } => out.write_str(report),
            Self::Exit(status) => write!(out, "the program exited with status {status}"),
            Self::Interrupted => out.write_str("the program was interrupted"),
            Self::Conversion { message } => out.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

/// Compiles and runs a program, and gives the value of its last statement if that is an expression.
///
/// The program shares the process's standard streams, environment and working folder, and may run C code: it is not
/// sandboxed. No signal handler is installed, and `exit` ends only the program.
pub fn run(source: &Source, options: &Options) -> Result<Data, Error> {
    let refused = |errors: Diagnostics| Error::Compile { report: errors.to_string() };
    on_large_stack(|| {
        let program = compile(source, options, Purpose::Embedding).map_err(refused)?;
        let mut session = Session::new(options, false);
        session.load(program).map_err(|error| refused(error.into()))?;
        let finish = session.vm.run();
        let result = outcome(&mut session, finish);
        match session.shut_down().into_iter().next() {
            Some(finish) if result.is_ok() => outcome(&mut session, finish),
            _ => result,
        }
    })
}

fn outcome(session: &mut Session, finish: Finish) -> Result<Data, Error> {
    match finish {
        Finish::Returned => Ok(session.vm.with_result(Data::copy)),
        finish => Err(Error::of(&session.vm.image().program, finish)),
    }
}
