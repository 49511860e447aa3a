//! A running command and the pipes to it, none of which ever blocks.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process;
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::process::{Pid, PidfdFlags, Signal};

const CHUNK: usize = 1 << 16;
/// How long a command that is told to stop may take to tidy up.
const GRACE: Duration = Duration::from_millis(250);
/// How often a command is asked whether it has ended, where no descriptor tells.
const RETRY: Duration = Duration::from_millis(2);
/// While there is a pipe to write to, another fiber may take in the output that this one waits for.
const RECHECK: Duration = Duration::from_millis(100);

/// One end of a pipe, until it is closed, and the bytes that wait at it.
#[derive(Default)]
pub struct Pipe {
    file: Option<File>,
    bytes: Vec<u8>,
    /// How many of `bytes` have been passed on.
    used: usize,
    /// How many bytes have been passed on in all.
    pub offset: usize,
}

impl Pipe {
    fn new(end: Option<impl Into<OwnedFd>>) -> io::Result<Self> {
        let file = end.map(|end| File::from(end.into()));
        file.as_ref().map(|file| rustix::io::ioctl_fionbio(file, true)).transpose()?;
        Ok(Self { file, ..Self::default() })
    }

    pub fn is_open(&self) -> bool {
        self.file.is_some()
    }

    pub fn waiting(&self) -> &[u8] {
        &self.bytes[self.used..]
    }

    pub fn add(&mut self, bytes: &[u8]) {
        if self.used > self.bytes.len() / 2 {
            self.bytes.drain(..std::mem::take(&mut self.used));
        }
        self.bytes.extend_from_slice(bytes);
    }

    pub fn consume(&mut self, count: usize) {
        (self.used, self.offset) = (self.used + count, self.offset + count);
    }

    /// Tells whether anything has changed.
    fn receive(&mut self) -> io::Result<bool> {
        let Some(file) = &mut self.file else { return Ok(false) };
        let mut chunk = [0; CHUNK];
        match file.read(&mut chunk) {
            Ok(0) => self.file = None,
            Ok(count) => self.add(&chunk[..count]),
            Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    /// Tells whether anything has changed. A reader that has gone leaves bytes waiting at a closed pipe.
    fn send(&mut self, then_close: bool) -> io::Result<bool> {
        let Some(file) = &mut self.file else { return Ok(false) };
        match &self.bytes[self.used..] {
            [] if then_close => self.file = None,
            [] => return Ok(false),
            waiting => match file.write(waiting) {
                Ok(count) => self.consume(count),
                Err(error) if error.kind() == ErrorKind::BrokenPipe => self.file = None,
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(false),
                Err(error) => return Err(error),
            },
        }
        Ok(true)
    }
}

pub struct Child {
    pub process: process::Child,
    /// Whether it leads a group of processes, which then get its signals too.
    leads_group: bool,
    /// Readable once it has ended. Old kernels have none.
    ending: Option<OwnedFd>,
    pub input: Pipe,
    /// Whether `input` is closed once all of it has been sent.
    pub is_input_whole: bool,
    pub output: Pipe,
    pub errors: Pipe,
    /// As a shell shows it: 128 more than the number of a signal that ended it.
    pub status: Option<i32>,
}

impl Child {
    /// `merged` is the pipe that has both of its outputs, if they share one.
    pub fn new(mut process: process::Child, merged: Option<OwnedFd>, leads_group: bool) -> io::Result<Self> {
        Ok(Self {
            leads_group,
            ending: rustix::process::pidfd_open(Pid::from_child(&process), PidfdFlags::empty()).ok(),
            input: Pipe::new(process.stdin.take())?,
            is_input_whole: false,
            output: Pipe::new(merged.or(process.stdout.take().map(OwnedFd::from)))?,
            errors: Pipe::new(process.stderr.take())?,
            status: None,
            process,
        })
    }

    pub fn has_ended(&mut self) -> io::Result<bool> {
        if self.status.is_none() {
            self.status = self
                .process
                .try_wait()?
                .and_then(|status| status.code().or(status.signal().map(|signal| 128 + signal)));
        }
        Ok(self.status.is_some())
    }

    /// Moves what can be moved in every direction, so that the command never waits for us. Tells whether any was.
    pub fn exchange(&mut self) -> io::Result<bool> {
        Ok(self.input.send(self.is_input_whole)? | self.output.receive()? | self.errors.receive()?)
    }

    /// What to wait for before the next `exchange`, and for how long at most.
    pub fn awaited(&self, wants_end: bool) -> (Vec<(BorrowedFd<'_>, PollFlags)>, Option<Duration>) {
        let input = self.input.file.as_ref().filter(|_| !self.input.waiting().is_empty());
        let outputs = [&self.output, &self.errors].into_iter().flat_map(|pipe| &pipe.file);
        let mut events: Vec<_> = outputs.map(|file| (file.as_fd(), PollFlags::IN)).collect();
        events.extend(input.map(|file| (file.as_fd(), PollFlags::OUT)));
        if wants_end && self.status.is_none() {
            let Some(ending) = &self.ending else { return (events, Some(RETRY)) };
            events.push((ending.as_fd(), PollFlags::IN));
        }
        (events, self.input.is_open().then_some(RECHECK))
    }

    /// A command that has ended gets none, since its number may be another's by now.
    pub fn signal(&mut self, signal: Signal) {
        let id = Pid::from_child(&self.process);
        // A group's number is not reused while anyone in it still holds our pipes.
        let _ = match (self.leads_group, self.status) {
            (true, None) => rustix::process::kill_process_group(id, signal),
            (true, Some(_)) if self.output.is_open() || self.errors.is_open() => {
                rustix::process::kill_process_group(id, signal)
            }
            (false, None) => rustix::process::kill_process(id, signal),
            _ => Ok(()),
        };
    }

    /// Asks it to end, and soon makes it.
    pub fn stop(&mut self) {
        self.signal(Signal::TERM);
        let start = Instant::now();
        while start.elapsed() < GRACE && !self.has_ended().unwrap_or(true) {
            std::thread::sleep(RETRY);
        }
        let _ = self.exchange();
        self.signal(Signal::KILL);
        let _ = self.process.wait().and_then(|_| self.has_ended());
        for pipe in [&mut self.input, &mut self.output, &mut self.errors] {
            pipe.file = None;
        }
    }
}
