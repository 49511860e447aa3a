//! Whatever a program asks for, it gets an answer or an exception, and never a signal or a panic.

mod arguments;
mod growth;
mod memory;
mod output;
mod source;

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::support::Folder;

/// The binary with an address space of so many megabytes, so that memory runs out soon.
pub fn dino_within(folder: &Folder, megabytes: u64) -> Command {
    let limit = libc::rlimit { rlim_cur: megabytes << 20, rlim_max: megabytes << 20 };
    let mut dino = folder.dino();
    // SAFETY: `setrlimit` may be called between `fork` and `exec`.
    unsafe { dino.pre_exec(move || Ok(_ = libc::setrlimit(libc::RLIMIT_AS, &limit))) };
    dino
}
