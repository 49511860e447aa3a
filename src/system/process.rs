//! Child processes that inherit nothing.
//!
//! `std::process` can close inherited descriptors only after a `fork`, which would stall a program with a large
//! heap, so this uses `posix_spawn` directly.

#![allow(unsafe_code)]

use std::ffi::{CString, OsStr, OsString};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::RawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use libc::{c_char, c_int, pid_t};

/// Has `SIGALRM` end this process.
pub fn die_after(seconds: u32) {
    // SAFETY: it only sets a timer.
    unsafe { libc::alarm(seconds) };
}

/// `None` while the child runs; then its status, unless that was lost. A thread that `waits` blocks all signals.
pub fn reap(child: pid_t, waits: bool) -> Option<Option<ExitStatus>> {
    let mut status = 0;
    // SAFETY: `status` is a valid place to write.
    match unsafe { libc::waitpid(child, &mut status, if waits { 0 } else { libc::WNOHANG }) } {
        0 => None,
        -1 => Some(None),
        _ => Some(Some(ExitStatus::from_raw(status))),
    }
}

/// The process group of a child.
#[derive(Clone, Copy)]
pub enum Group {
    /// This one, or for 0 a new one.
    Join(pid_t),
    /// That of a new session, with no terminal.
    Session,
}

/// Starts `program`, with default signal handling and no descriptors but the standard three, which are `/dev/null`
/// where none is given.
pub fn spawn(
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
