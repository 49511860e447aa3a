//! A run never waits for the compiler: a detached process compiles what it leaves pending.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::code_cache::{SQUARES, row};
use crate::compiler_faults::mock_compiler;
use crate::support::{Folder, PATIENCE};

/// Compiles only once the file `go` is there.
const GATED: &str = "until [ -e \"$here/go\" ]; do [ -d \"$here\" ] || exit 1; sleep 0.05; done; exec cc \"$@\"";
const HANDED_OVER: &str = "1 function (squares); being compiled in the background";
const KEPT: &str = "1 function (squares)";

/// A hot program, a blocked compiler, and folders of their own.
struct Bench {
    folder: Folder,
    compiler: PathBuf,
}

impl Bench {
    fn new() -> Self {
        let folder = Folder::new();
        folder.write("work/a.d", format!("{SQUARES}putln (squares (7000000));"));
        for name in ["tmp", "home"] {
            fs::create_dir(folder.path().join(name)).unwrap();
        }
        Self { compiler: mock_compiler(&folder, GATED), folder }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn dino(&self) -> Command {
        let mut dino = self.folder.dino();
        dino.current_dir(self.path("work")).env_remove("DINO_BACKGROUND").args(["-s", "a.d"]);
        dino.env("DINO_CC", &self.compiler).env("DINO_CC_TIMEOUT", "300").env("DINO_CACHE_DIR", self.path("cache"));
        dino.env("TMPDIR", self.path("tmp")).env("HOME", self.path("home"));
        dino
    }

    /// The sessions of this bench's fillers: a filler's child looks just like it until it has started its program.
    fn fillers(&self) -> BTreeSet<libc::pid_t> {
        let session = |process: fs::DirEntry| {
            let read = |name| fs::read(process.path().join(name)).ok();
            let pid = process.file_name().to_str()?.parse().ok()?;
            (read("cmdline")? == b"dino-cache-filler\0").then_some(())?;
            let mark = [b"DINO_CC=", self.compiler.as_os_str().as_bytes()].concat();
            read("environ")?.split(|&byte| byte == 0).find(|&variable| variable == mark)?;
            // SAFETY: it only asks.
            Some(unsafe { libc::getsid(pid) }).filter(|&session| session > 0)
        };
        fs::read_dir("/proc").unwrap().flatten().filter_map(session).collect()
    }

    fn await_filler(&self) -> BTreeSet<libc::pid_t> {
        wait_until(|| !self.fillers().is_empty());
        self.fillers()
    }

    /// Lets the compiler go, and waits for the filler, which holds a lock on the cache until it ends.
    fn finish(&self) {
        self.folder.write("go", "");
        if let Ok(cache) = File::open(self.path("cache")) {
            // Closing would not unlock it while a parallel test's child has a copy of the descriptor.
            cache.lock().and_then(|()| cache.unlock()).unwrap();
        }
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        self.finish();
    }
}

#[track_caller]
fn wait_until(is_so: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Reads both pipes to their ends, as `$(...)` would, and gives the report of `-s`.
#[track_caller]
fn report(dino: &mut Command) -> String {
    let output = dino.output().unwrap();
    let report = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(0), &b"14000000\n"[..]), "{report}");
    report
}

#[test]
fn a_run_ends_while_the_compiler_is_blocked_and_the_next_starts_native() {
    let bench = Bench::new();
    let first = report(&mut bench.dino());
    assert_eq!(["Compiled", "Units failed", "Left pending"].map(|it| row(&first, it)), ["nothing", "0", HANDED_OVER]);
    // So the pipes have closed while it lives.
    assert_eq!(bench.await_filler().len(), 1);
    bench.finish();

    fs::remove_file(bench.path("go")).unwrap();
    let second = report(&mut bench.dino());
    assert_eq!(["From the cache", "Left pending"].map(|label| row(&second, label)), [KEPT, "nothing"]);
}

#[test]
fn a_cache_has_one_filler_however_many_runs_end() {
    let bench = Bench::new();
    assert_eq!(row(&report(&mut bench.dino()), "Left pending"), HANDED_OVER);
    let first = bench.await_filler();
    for _ in 0..4 {
        assert_eq!(row(&report(&mut bench.dino()), "Left pending"), KEPT);
    }
    assert_eq!(bench.fillers(), first);
}

#[test]
fn no_filler_starts_when_it_or_the_cache_is_off() {
    for (name, value) in [("DINO_BACKGROUND", "0"), ("DINO_CACHE_DIR", ""), ("DINO_CACHE_DIR", "a.d/below")] {
        let bench = Bench::new();
        assert_eq!(row(&report(bench.dino().env(name, value)), "Left pending"), KEPT, "{name}={value}");
        assert!(bench.fillers().is_empty(), "{name}={value}");
    }
}

#[test]
fn the_filler_leaves_no_file_outside_the_cache() {
    let bench = Bench::new();
    assert_eq!(row(&report(&mut bench.dino()), "Left pending"), HANDED_OVER);
    bench.finish();
    wait_until(|| bench.fillers().is_empty() && bench.names_in("tmp").is_empty());
    assert_eq!([bench.names_in("work"), bench.names_in("home")].concat(), ["a.d"]);
    assert!(bench.names_in("cache").iter().any(|name| name.ends_with(".unit")));
}

#[test]
fn the_filler_works_on_a_cache_with_a_relative_name() {
    let bench = Bench::new();
    let run = || report(bench.dino().env("DINO_CACHE_DIR", "../cache"));
    assert_eq!(row(&run(), "Left pending"), HANDED_OVER);
    bench.finish();
    assert_eq!(row(&run(), "From the cache"), KEPT);
}

#[test]
fn the_filler_gives_way_and_has_a_memory_limit() {
    let bench = Bench::new();
    assert_eq!(row(&report(&mut bench.dino()), "Left pending"), HANDED_OVER);
    // It leads its session.
    let filler = bench.await_filler().pop_first().unwrap();
    let read = |name: &str| fs::read_to_string(format!("/proc/{filler}/{name}")).unwrap();
    let data_limit = || read("limits").lines().find_map(|line| Some(line.strip_prefix("Max data size")?.to_owned()));
    wait_until(|| data_limit().unwrap().split_whitespace().take(2).eq(["2147483648"; 2]));
    let niceness = read("stat").rsplit_once(") ").unwrap().1.split(' ').nth(16).map(str::to_owned);
    assert_eq!(niceness.as_deref(), Some("19"));
}
