//! The process of one test, seen from outside.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use wait_timeout::ChildExt;

use super::Test;
use crate::cli::arguments::Arguments;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// How long a test that is out of time has for saying where it was, and for its `finally` blocks.
const GRACE: Duration = Duration::from_secs(1);
/// How much is shown of the end of what a test wrote.
const MAX_OUTPUT: u64 = 64 << 10;

pub struct Outcome {
    /// If it failed, what follows its name.
    pub failure: Option<String>,
    pub output: String,
    /// What [`super::coverage::counts`] gave.
    pub counts: Vec<u8>,
}

pub fn run(test: &Test, arguments: &Arguments) -> io::Result<Outcome> {
    let (mut output, counts) = (tempfile::tempfile()?, tempfile::NamedTempFile::new()?);
    let mut child = Command::new(std::env::current_exe()?)
        .arg("--run-test")
        .args([test.file.as_os_str(), test.name.as_ref(), counts.path().as_os_str()])
        .args(std::env::args_os().skip(1))
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output.try_clone()?)
        .spawn()?;
    let timeout = arguments.timeout.unwrap_or(DEFAULT_TIMEOUT);
    let failure = match child.wait_timeout(timeout)? {
        Some(status) if status.success() => None,
        Some(status) => Some(status.signal().map(|signal| format!(" (killed by signal {signal})")).unwrap_or_default()),
        None => Some(stop(&mut child).map(|()| format!(" (timed out after {} s)", timeout.as_secs_f64()))?),
    };
    let output = if failure.is_some() { end_of(&mut output)? } else { String::new() };
    Ok(Outcome { failure, output, counts: fs::read(counts.path())? })
}

fn stop(child: &mut Child) -> io::Result<()> {
    // The child has not been waited for, so the id is still its own.
    let _ = kill_process(Pid::from_child(child), Signal::TERM);
    if child.wait_timeout(GRACE)?.is_none() {
        child.kill()?;
        child.wait()?;
    }
    Ok(())
}

fn end_of(output: &mut File) -> io::Result<String> {
    let skipped = output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(MAX_OUTPUT)))?;
    let mut bytes = if skipped > 0 { format!("... {skipped} bytes left out\n").into_bytes() } else { Vec::new() };
    output.take(MAX_OUTPUT).read_to_end(&mut bytes)?;
    bytes.extend(bytes.last().filter(|&&last| last != b'\n').map(|_| b'\n'));
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
