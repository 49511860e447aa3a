//! Runs the compiler apart from the program.
//!
//! The compiler gets a process group of its own, so Ctrl-C at the terminal misses it and one signal ends it with all
//! that it started. It inherits no descriptor, and we wait only for our own process ids. The group's leader is a
//! watchdog that reads a pipe from us: should we die first, even by `kill -9`, it ends the group and removes the
//! scratch folder.
//!
//! `std::process` can close inherited descriptors only after a `fork`, which would stall a program with a large
//! heap, so this uses `posix_spawn` directly.

use std::ffi::{CString, OsStr, OsString};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use libc::{c_char, c_int, pid_t};

use super::Failure;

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
            if let Some(status) = group.reap_compiler(libc::WNOHANG) {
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
    fn reap_compiler(&mut self, options: c_int) -> Option<Option<ExitStatus>> {
        let status = reap(self.compiler?, options)?;
        self.compiler = None;
        Some(status)
    }

    /// Waits up to `limit` for messages and keeps them. Returns whether `cancel` was closed.
    fn listen(&mut self, cancel: Option<&PipeReader>, limit: Duration) -> bool {
        let mut watched = [self.pipe.as_ref(), cancel].map(|pipe| libc::pollfd {
            fd: pipe.map_or(-1, AsRawFd::as_raw_fd),
            events: libc::POLLIN,
            revents: 0,
        });
        let limit = libc::timespec { tv_sec: limit.as_secs() as _, tv_nsec: limit.subsec_nanos().into() };
        // SAFETY: the array has the two entries stated. After an error no `revents` is set.
        unsafe { libc::ppoll(watched.as_mut_ptr(), 2, &limit, std::ptr::null()) };
        if let Some(pipe) = self.pipe.as_mut().filter(|_| watched[0].revents != 0) {
            let mut chunk = [0; 16 << 10];
            match pipe.read(&mut chunk) {
                Ok(0) | Err(_) => self.pipe = None,
                Ok(count) => self.messages.extend(chunk[..count].iter().take(MAX_MESSAGE_BYTES - self.messages.len())),
            }
        }
        watched[1].revents != 0
    }

    fn end(&mut self) {
        let Some(id) = self.id.take() else { return };
        // SAFETY: `kill` touches no memory. An id is not reused while its process or group is unreaped.
        unsafe {
            libc::kill(-id, libc::SIGKILL);
            // A wrapper may have left the group.
            self.compiler.map(|compiler| libc::kill(compiler, libc::SIGKILL));
        }
        // Descendants hold the pipe, so its end tells us that none can still write to the scratch folder.
        let killed = Instant::now();
        while self.pipe.is_some() && killed.elapsed() < DYING_TIME {
            self.listen(None, CHECK_INTERVAL);
        }
        self.reap_compiler(0);
        self.watchdog.take().map(|watchdog| reap(watchdog, 0));
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.end();
    }
}

pub(super) fn reap(child: pid_t, options: c_int) -> Option<Option<ExitStatus>> {
    let mut status = 0;
    // SAFETY: `status` is a valid place to write. This thread blocks all signals, so the wait is not interrupted.
    match unsafe { libc::waitpid(child, &mut status, options) } {
        0 => None,
        -1 => Some(None),
        _ => Some(Some(ExitStatus::from_raw(status))),
    }
}

/// The process group of a child.
#[derive(Clone, Copy)]
pub(super) enum Group {
    /// This one, or for 0 a new one.
    Join(pid_t),
    /// That of a new session, with no terminal.
    Session,
}

/// Starts `program`, with default signal handling and no descriptors but the standard three, which are `/dev/null`
/// where none is given.
pub(super) fn spawn(
    program: &OsStr,
    command: &[OsString],
    environment: &[OsString],
    directory: &Path,
    [input, output, errors]: [Option<RawFd>; 3],
    group: Group,
) -> io::Result<pid_t> {
    let c_string = |text: &OsStr| CString::new(text.as_bytes());
    let c_strings = |texts: &[OsString]| texts.iter().map(|text| c_string(text)).collect::<Result<Vec<_>, _>>();
    let pointers = |texts: &[CString]| -> Vec<*mut c_char> {
        texts.iter().map(|text| text.as_ptr().cast_mut()).chain([std::ptr::null_mut()]).collect()
    };
    let (command, environment) = (c_strings(command)?, c_strings(environment)?);
    let (argv, envp) = (pointers(&command), pointers(&environment));
    let (program, directory) = (c_string(program)?, c_string(directory.as_os_str())?);
    let streams = [(0, input), (1, output), (2, errors)];

    let mut actions = MaybeUninit::uninit();
    let mut attributes = MaybeUninit::uninit();
    let mut signals = MaybeUninit::uninit();
    let (actions, attributes, signals) = (actions.as_mut_ptr(), attributes.as_mut_ptr(), signals.as_mut_ptr());
    let mut child = 0;
    // SAFETY: each structure is initialized before use and destroyed after; the strings outlive the call.
    let error = unsafe {
        libc::posix_spawn_file_actions_init(actions);
        // Copies come first: if the program closed a standard stream, one of our pipes may have its number.
        for (target, source) in streams {
            source.map(|source| libc::posix_spawn_file_actions_adddup2(actions, source, target));
        }
        for (target, _) in streams.iter().filter(|(_, source)| source.is_none()) {
            libc::posix_spawn_file_actions_addopen(actions, *target, c"/dev/null".as_ptr(), libc::O_RDWR, 0);
        }
        close_other_descriptors(actions);
        libc::posix_spawn_file_actions_addchdir_np(actions, directory.as_ptr());

        libc::posix_spawnattr_init(attributes);
        let grouping = match group {
            Group::Join(group) => {
                libc::posix_spawnattr_setpgroup(attributes, group);
                libc::POSIX_SPAWN_SETPGROUP as libc::c_short
            }
            Group::Session => libc::POSIX_SPAWN_SETSID as libc::c_short,
        };
        let resets = (libc::POSIX_SPAWN_SETSIGMASK | libc::POSIX_SPAWN_SETSIGDEF) as libc::c_short;
        libc::posix_spawnattr_setflags(attributes, grouping | resets);
        libc::sigemptyset(signals);
        libc::posix_spawnattr_setsigmask(attributes, signals);
        libc::sigfillset(signals);
        libc::posix_spawnattr_setsigdefault(attributes, signals);

        let error = libc::posix_spawn(&mut child, program.as_ptr(), actions, attributes, argv.as_ptr(), envp.as_ptr());
        libc::posix_spawnattr_destroy(attributes);
        libc::posix_spawn_file_actions_destroy(actions);
        error
    };
    if error == 0 { Ok(child) } else { Err(io::Error::from_raw_os_error(error)) }
}

/// # Safety
/// `actions` is initialized.
unsafe fn close_other_descriptors(actions: *mut libc::posix_spawn_file_actions_t) {
    type CloseFrom = unsafe extern "C" fn(*mut libc::posix_spawn_file_actions_t, c_int) -> c_int;
    // SAFETY: the symbol, where it exists (glibc 2.34 and later), has this type.
    unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"posix_spawn_file_actions_addclosefrom_np".as_ptr());
        if symbol.is_null() {
            for descriptor in 3..libc::FD_SETSIZE as c_int {
                libc::posix_spawn_file_actions_addclose(actions, descriptor);
            }
        } else {
            std::mem::transmute::<*mut libc::c_void, CloseFrom>(symbol)(actions, 3);
        }
    }
}
