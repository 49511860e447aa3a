//! Why a unit did not become a library.

use std::fmt;
use std::time::Duration;

/// `Display` gives one line; [`Failure::compiler_output`] has the rest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// No compiler was found; holds what was looked for.
    NoCompiler(String),
    /// The compiler exited with an error.
    Rejected {
        status: i32,
        output: String,
    },
    Killed {
        signal: i32,
    },
    TimedOut(Duration),
    /// The compiler claimed success, but what it wrote is not this unit's shared object.
    Garbage(&'static str),
    /// The dynamic loader's reason.
    NotLoaded(String),
    /// The system refused us a file, a process or a thread.
    System(String),
    Cancelled,
}

impl Failure {
    pub(super) fn system(action: impl fmt::Display, error: impl fmt::Display) -> Failure {
        Failure::System(format!("cannot {action}: {error}"))
    }

    /// Whether other units would fare no better, so that a caller who can do without should stop asking.
    #[cfg(test)]
    pub fn is_lasting(&self) -> bool {
        matches!(self, Failure::NoCompiler(_) | Failure::TimedOut(_) | Failure::Garbage(_))
    }

    /// The symbol for want of which the unit did not load.
    pub fn undefined_symbol(&self) -> Option<&str> {
        let Failure::NotLoaded(reason) = self else { return None };
        reason.strip_prefix("undefined symbol: ")?.split(',').next()
    }

    /// What the compiler printed when it rejected the unit.
    pub fn compiler_output(&self) -> &str {
        match self {
            Failure::Rejected { output, .. } => output,
            _ => "",
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Failure::NoCompiler(wanted) => write!(f, "no C compiler: {wanted}"),
            Failure::Rejected { status, output } => {
                write!(f, "the C compiler failed with status {status}")?;
                match output.lines().find(|line| line.contains("error")).or_else(|| output.lines().next()) {
                    Some(line) => write!(f, ": {line:.300}"),
                    None => Ok(()),
                }
            }
            Failure::Killed { signal } => write!(f, "the C compiler was killed by signal {signal}"),
            Failure::TimedOut(limit) => write!(f, "the C compiler did not finish in {:.1} s", limit.as_secs_f64()),
            Failure::Garbage(fault) => write!(f, "the C compiler's output {fault}"),
            Failure::NotLoaded(reason) => write!(f, "the compiled code did not load: {reason}"),
            Failure::System(reason) => f.write_str(reason),
            Failure::Cancelled => f.write_str("the compilation was cancelled"),
        }
    }
}

impl std::error::Error for Failure {}
