//! Runs the compiler apart from the program.
//!
//! The compiler gets a process group of its own, so Ctrl-C at the terminal misses it and one signal ends it with all
//! that it started. It inherits no descriptor, and we wait only for our own process ids. The group's leader is a
//! watchdog that reads a pipe from us: should we die first, even by `kill -9`, it ends the group and removes the
//! scratch folder.

use std::ffi::OsString;
use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use libc::pid_t;
use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::Failure;
use crate::system::process::{Group, reap, spawn};

/// The watchdog's whole program. The scratch folder is its one argument.
const WATCHDOG: &str = r#"trap '' HUP TERM; read -r _; kill -TERM 0; command -p rm -rf -- "$1"; kill -KILL 0"#;
const MAX_MESSAGE_BYTES: usize = 64 << 10;
const CHECK_INTERVAL: Duration = Duration::from_millis(20);
/// How long killed processes get to disappear.
const DYING_TIME: Duration = Duration::from_millis(200);

pub(super) struct Run<'a> {
    pub command: &'a [OsString],
    /// `NAME=value` entries.
    pub environment: &'a [OsString],
    pub directory: &'a Path,
    pub scratch: &'a Path,
    pub timeout: Duration,
    /// Closing the other end cancels the run.
    pub cancel: &'a PipeReader,
    /// Asked now and then; an error ends the run.
    pub check: &'a dyn Fn() -> Result<(), Failure>,
}

pub(super) struct Outcome {
    /// `None` when the status was lost, because `SIGCHLD` is ignored or the program's C code waited for any child.
    pub status: Option<ExitStatus>,
    /// The start of what went to standard output and standard error.
    pub messages: String,
}

impl Run<'_> {
    /// When this returns, the compiler and its descendants are gone.
    pub fn finish(&self) -> Result<Outcome, Failure> {
        let mut group =
            Family::start(self).map_err(|error| Failure::system(format_args!("run {:?}", self.command[0]), error))?;
        let started = Instant::now();
        let mut pause = Duration::from_micros(50);
        let status = loop {
            if let Some(status) = group.reap_compiler(false) {
                break status;
            }
            if started.elapsed() > self.timeout {
                return Err(Failure::TimedOut(self.timeout));
            }
            (self.check)()?;
            // The pipe closes a moment before the exit can be seen.
            if group.pipe.is_none() {
                pause = (pause * 2).min(CHECK_INTERVAL);
            }
            let limit = if group.pipe.is_some() { CHECK_INTERVAL } else { pause };
            if group.listen(Some(self.cancel), limit) {
                return Err(Failure::Cancelled);
            }
        };
        group.end();
        Ok(Outcome { status, messages: String::from_utf8_lossy(&group.messages).into_owned() })
    }
}

/// The watchdog, the compiler and its descendants. Dropping it ends them all.
struct Family {
    id: Option<pid_t>,
    watchdog: Option<pid_t>,
    compiler: Option<pid_t>,
    pipe: Option<PipeReader>,
    messages: Vec<u8>,
    _lifeline: PipeWriter,
}

impl Family {
    fn start(run: &Run) -> io::Result<Family> {
        let (watched, lifeline) = io::pipe()?;
        let shell = ["/bin/sh", "-c", WATCHDOG, "dino-watchdog"].map(OsString::from);
        let shell = [&shell[..], &[run.scratch.into()]].concat();
        // Without a shell we lose only the clean-up after our own violent death.
        let watchdog =
            spawn(&shell[0], &shell, &[], Path::new("/"), [Some(watched.as_raw_fd()), None, None], Group::Join(0)).ok();
        let mut group =
            Family { id: watchdog, watchdog, compiler: None, pipe: None, messages: Vec::new(), _lifeline: lifeline };
        let (reader, writer) = io::pipe()?;
        let output = Some(writer.as_raw_fd());
        let compiler = spawn(
            &run.command[0],
            run.command,
            run.environment,
            run.directory,
            [None, output, output],
            Group::Join(watchdog.unwrap_or(0)),
        )?;
        group.id.get_or_insert(compiler);
        group.compiler = Some(compiler);
        group.pipe = Some(reader);
        Ok(group)
    }

    /// `None` while the compiler runs; then its status, unless that was lost.
    fn reap_compiler(&mut self, waits: bool) -> Option<Option<ExitStatus>> {
        let status = reap(self.compiler?, waits)?;
        self.compiler = None;
        Some(status)
    }

    /// Waits up to `limit` for messages and keeps them. Returns whether `cancel` was closed.
    fn listen(&mut self, cancel: Option<&PipeReader>, limit: Duration) -> bool {
        let pipes = self.pipe.iter().chain(cancel);
        let mut watched: Vec<_> = pipes.map(|pipe| PollFd::new(pipe, PollFlags::IN)).collect();
        // After an error nothing is ready.
        let _ = rustix::event::poll(&mut watched, limit.try_into().ok().as_ref());
        let is_ready = |pipe: Option<&PollFd>| pipe.is_some_and(|pipe| !pipe.revents().is_empty());
        let (has_messages, is_cancelled) = (is_ready(watched.first()), cancel.is_some() && is_ready(watched.last()));
        if let Some(pipe) = self.pipe.as_mut().filter(|_| has_messages) {
            let mut chunk = [0; 16 << 10];
            match pipe.read(&mut chunk) {
                Ok(0) | Err(_) => self.pipe = None,
                Ok(count) => self.messages.extend(chunk[..count].iter().take(MAX_MESSAGE_BYTES - self.messages.len())),
            }
        }
        is_cancelled
    }

    fn end(&mut self) {
        let Some(id) = self.id.take() else { return };
        // An id is not reused while its process or group is unreaped.
        Pid::from_raw(id).map(|group| kill_process_group(group, Signal::KILL));
        // A wrapper may have left the group.
        self.compiler.and_then(Pid::from_raw).map(|compiler| kill_process(compiler, Signal::KILL));
        // Descendants hold the pipe, so its end tells us that none can still write to the scratch folder.
        let killed = Instant::now();
        while self.pipe.is_some() && killed.elapsed() < DYING_TIME {
            self.listen(None, CHECK_INTERVAL);
        }
        self.reap_compiler(true);
        self.watchdog.take().map(|watchdog| reap(watchdog, true));
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.end();
    }
}
