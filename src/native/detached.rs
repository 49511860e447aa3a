//! The process that goes on compiling after a program has ended: this executable again, under another name.
//!
//! It has a session of its own, the lowest priority, limits on time and memory, and none of the program's descriptors.
//! Its work comes in a memfd as standard input. As standard output it holds a lock on the cache's folder, which is
//! taken before it starts, so that there is never more than one for a cache.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustix::process::{Resource, Rlimit, setpriority_process, setrlimit};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::compiler::Compiler;
use super::{Config, Toolchain};
use crate::system::process::{self, Group};

const NAME: &str = "dino-cache-filler";
const MOST_SECONDS: u32 = 150;
/// For itself and for each compiler.
const MOST_MEMORY: u64 = 2 << 30;

/// Whether this executable looks for [`NAME`] when it starts.
static CAN_SERVE: AtomicBool = AtomicBool::new(false);

/// In the detached process, does `work` and exits. In any other, lets [`Toolchain::detach`] start one, and returns.
pub fn serve<T: DeserializeOwned>(work: impl FnOnce(T, Toolchain)) {
    if std::env::args_os().next().is_none_or(|name| name != NAME) {
        return CAN_SERVE.store(true, Relaxed);
    }
    let _ = setpriority_process(None, 19);
    // A lower limit than ours stays, since it cannot be raised.
    let _ = setrlimit(Resource::Data, Rlimit { current: Some(MOST_MEMORY), maximum: Some(MOST_MEMORY) });
    process::die_after(MOST_SECONDS);
    // Where Linux groups processes by session, priorities count only within one, and each has a priority of its own.
    let _ = std::fs::write("/proc/self/autogroup", "19");
    let mut request = Vec::new();
    if io::stdin().read_to_end(&mut request).is_ok()
        && let Ok((config, compiler, task)) = postcard::from_bytes::<(Config, Compiler, T)>(&request)
    {
        work(task, Toolchain::with_compiler(config, compiler));
    }
    std::process::exit(0);
}

impl Toolchain {
    /// Gives `task` to a detached process, unless that is not allowed or one is at work. Tells whether it has.
    pub fn detach(&self, task: &impl Serialize) -> bool {
        let config = self.config();
        let folder = config.cache_dir.as_ref().filter(|_| config.may_detach && CAN_SERVE.load(Relaxed));
        folder
            .zip(self.compiler().ok())
            .is_some_and(|(folder, compiler)| start(folder, &(config, compiler, task)).is_ok())
    }
}

fn start(folder: &Path, request: &impl Serialize) -> io::Result<()> {
    let lock = File::open(folder)?;
    lock.try_lock()?;
    let bytes = postcard::to_stdvec(request).map_err(io::Error::other)?;
    super::scratch::check_size_limit(bytes.len())?;
    let mut input = memfd::MemfdOptions::new().create(NAME).map_err(io::Error::other)?.into_file();
    io::Write::write_all(&mut input, &bytes)?;
    input.rewind()?;
    let environment: Vec<OsString> =
        std::env::vars_os().map(|(name, value)| [name, value].join("=".as_ref())).collect();
    let streams = [Some(input.as_raw_fd()), Some(lock.as_raw_fd()), None];
    let child = process::spawn(
        "/proc/self/exe".as_ref(),
        &[NAME.into()],
        &environment,
        Path::new("/"),
        streams,
        Group::Session,
    )?;
    // A host that goes on running would otherwise be left with a zombie.
    super::without_signals(|| std::thread::Builder::new().spawn(move || process::reap(child, true))).map(drop)
}
