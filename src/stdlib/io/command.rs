//! The shell commands of `popen` and `sys.system`.

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, PidfdFlags};

use super::device::{Device, Target};
use crate::runtime::Wait;

/// How often a command is asked whether it has ended, where no descriptor tells.
const RETRY: Duration = Duration::from_millis(2);

pub struct Command {
    child: process::Child,
    /// Readable once it has ended. Old kernels have none.
    ending: Option<OwnedFd>,
}

impl Command {
    pub fn start(line: &OsStr, input: Stdio, output: Stdio) -> io::Result<Self> {
        let child =
            process::Command::new("/bin/sh").arg0("sh").arg("-c").arg(line).stdin(input).stdout(output).spawn()?;
        Ok(Self { child, ending: None })
    }

    /// `mode` is as for C's `popen`.
    pub fn with_pipe(line: &OsStr, mode: &[u8]) -> io::Result<(Self, Device)> {
        let is_written = match mode {
            b"r" | b"re" => false,
            b"w" | b"we" => true,
            _ => return Err(rustix::io::Errno::INVAL.into()),
        };
        let (reader, writer) = io::pipe()?;
        let (command, ours) = match is_written {
            true => (Self::start(line, reader.into(), Stdio::inherit())?, OwnedFd::from(writer)),
            false => (Self::start(line, Stdio::inherit(), writer.into())?, OwnedFd::from(reader)),
        };
        rustix::io::ioctl_fionbio(&ours, true)?;
        Ok((command, Device::new(Target::File(ours.into()), is_written)))
    }

    /// Its wait status, or what to wait for until it has one.
    pub fn status(&mut self) -> io::Result<Result<i32, Wait>> {
        if let Some(status) = self.child.try_wait()? {
            return Ok(Ok(status.into_raw()));
        }
        if self.ending.is_none() {
            self.ending = rustix::process::pidfd_open(Pid::from_child(&self.child), PidfdFlags::empty()).ok();
        }
        Ok(Err(match &self.ending {
            Some(ending) => Wait::default().readable(ending),
            None => Wait::default().until(Instant::now() + RETRY),
        }))
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }
}
