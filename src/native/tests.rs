//! The compile path against the real compiler, and against shell scripts that misbehave in its place.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;
use std::time::{Duration, SystemTime};

use super::*;

/// A cache, a temporary folder and room for mock compilers, all a test's own.
struct Bench(tempfile::TempDir);

impl Bench {
    fn new() -> Bench {
        let bench = Bench(tempfile::Builder::new().prefix("dino test é ").tempdir().unwrap());
        fs::create_dir(bench.path("tmp")).unwrap();
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn config(&self) -> Config {
        let temp_dirs = vec![self.path("missing"), self.path("tmp")];
        Config { cache_dir: Some(self.path("cache")), temp_dirs, timeout: None, ..Config::from_env() }
    }

    fn toolchain(&self) -> Toolchain {
        Toolchain::new(self.config())
    }

    /// A compiler that runs `body`, with `$here` the bench and `$out` the file to write.
    fn mock(&self, name: &str, body: &str) -> Config {
        let script = format!("#!/bin/sh\nhere=$(dirname \"$0\"); out=$5\n{body}\n");
        // Written by another process: a descriptor of ours could leak to a parallel test's child and cause ETXTBSY.
        let write = r#"printf %s "$1" > "$0" && chmod +x "$0""#;
        assert!(Command::new("sh").args(["-c", write]).arg(self.path(name)).arg(script).status().unwrap().success());
        Config { compiler: Some(self.path(name).into()), ..self.config() }
    }

    fn failure_with(&self, body: &str) -> Failure {
        let toolchain = Toolchain::new(self.mock("cc", body));
        let failure = toolchain.build(answering(1)).unwrap_err();
        assert_eq!(toolchain.stats().problems, [failure.to_string()]);
        assert!(self.files("tmp").is_empty() && self.files("cache").is_empty());
        failure
    }

    fn files(&self, folder: &str) -> Vec<PathBuf> {
        fs::read_dir(self.path(folder)).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    fn await_line(&self, name: &str) -> String {
        loop {
            match fs::read_to_string(self.path(name)) {
                Ok(line) if line.ends_with('\n') => return line.trim().to_owned(),
                _ => std::thread::sleep(Duration::from_millis(5)),
            }
        }
    }
}

const HANG: &str = r#"touch "$TMPDIR/litter"; trap '' TERM; sleep 300 & echo $! > "$here/pid"; wait"#;

fn answering(answer: impl std::fmt::Display) -> Unit {
    Unit::new("test", format!("int answer(void) {{ return {answer}; }}\n"), &["-nostdlib"])
}

#[allow(unsafe_code)]
fn answer(library: &Library) -> i32 {
    // SAFETY: every unit here defines `int answer(void)`.
    let function: extern "C" fn() -> i32 = unsafe { std::mem::transmute(library.symbol("answer").unwrap()) };
    function()
}

fn assert_dies(pid: &str) {
    let alive = || fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| !stat.contains(") Z"));
    let died = (0..2000).any(|_| !alive() || (std::thread::sleep(Duration::from_millis(5)), false).1);
    assert!(died, "process {pid} is still there");
}

fn mapping_of(library: &Library) -> String {
    let address = library.symbol("answer").unwrap().addr().get();
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let holds_address = |line: &&str| {
        let mut bounds = line.split(['-', ' ']).map(|bound| usize::from_str_radix(bound, 16).unwrap());
        (bounds.next().unwrap()..bounds.next().unwrap()).contains(&address)
    };
    maps.lines().find(holds_address).unwrap().to_owned()
}

#[test]
fn units_loaded_in_turn_run_their_own_code_from_memfds() {
    let bench = Bench::new();
    let toolchain = bench.toolchain();
    let libraries = [1, 2].map(|n| toolchain.build(answering(n)).unwrap());
    assert_eq!(libraries.each_ref().map(answer), [1, 2]);
    assert!(mapping_of(&libraries[0]).contains("/memfd:dino-test"));
    assert!(libraries[0].symbol("absent").is_none());
    assert!(bench.files("tmp").is_empty());
}

#[test]
fn a_private_file_stands_in_for_the_memfd() {
    let bench = Bench::new();
    let library = Toolchain::new(Config { use_memfd: false, ..bench.config() }).build(answering(3)).unwrap();
    assert_eq!(answer(&library), 3);
    assert!(mapping_of(&library).ends_with("test.so (deleted)"));
    assert!(bench.files("tmp").is_empty());

    let picky = r#"case $out in /proc/*) echo "cannot open $out"; exit 1;; esac; exec cc "$@""#;
    assert_eq!(answer(&Toolchain::new(bench.mock("picky", picky)).build(answering(4)).unwrap()), 4);
}

#[test]
fn a_cached_unit_starts_no_compiler_and_has_its_own_variables() {
    let bench = Bench::new();
    let config = bench.mock("cc", r#"echo run >> "$here/runs"; exec cc "$@""#);
    let counter = Unit::new("counter", "static int n; int answer(void) { return ++n; }", &[]);
    let first = Toolchain::new(config.clone()).build(counter.clone()).unwrap();
    let toolchain = Toolchain::new(config);
    let second = toolchain.build(counter).unwrap();
    let by_key = toolchain.load_cached(first.key().to_string().parse().unwrap()).unwrap();
    assert_eq!([&first, &first, &second, &by_key].map(answer), [1, 2, 1, 1]);
    assert_eq!(bench.await_line("runs"), "run");
    assert_eq!((toolchain.stats().units_compiled, toolchain.stats().cache_hits), (0, 2));
    assert!(toolchain.load_cached(Key(7)).is_none());
}

#[test]
fn flags_reach_only_their_compiler_and_are_part_of_the_key() {
    let bench = Bench::new();
    let unit = |flag| {
        let source = "#ifndef N\n#define N 0\n#endif\nint answer(void) { return N + M; }";
        Unit::new("flags", source, &[flag]).with_gcc_flags(&["-DN=1"]).with_clang_flags(&["-DN=2"])
    };
    for (name, flag, expected) in [("gcc-9", "-DM=10", 11), ("gcc-9", "-DM=20", 21), ("clang", "-DM=10", 12)] {
        let toolchain = Toolchain::new(bench.mock(name, r#"exec cc "$@""#));
        assert_eq!(answer(&toolchain.build(unit(flag)).unwrap()), expected);
    }
    let launched = Config { compiler: Some("env cc -DM=5".into()), ..bench.config() };
    assert_eq!(answer(&Toolchain::new(launched).build(unit("-O1")).unwrap()), 5);
}

#[test]
fn gcc_is_preferred_and_no_compiler_is_a_lasting_failure() {
    let bench = Bench::new();
    let on_path = || Toolchain::new(Config { compiler: None, search_path: bench.path("").into(), ..bench.config() });
    let failure = on_path().build(answering(1)).unwrap_err();
    assert!(matches!(failure, Failure::NoCompiler(_)) && failure.is_lasting());
    for name in ["clang", "gcc"] {
        bench.mock(name, &format!("echo {name}; exit 1"));
        assert_eq!(on_path().build(answering(1)).unwrap_err().compiler_output().trim(), name);
    }
}

#[test]
fn errors_in_the_source_are_reported() {
    let toolchain = Bench::new();
    let failure = toolchain.toolchain().build(answering("undeclared_name")).unwrap_err();
    assert!(failure.to_string().contains("undeclared_name"), "{failure}");
    let unresolved = Unit::new("", "int nowhere(void); int answer(void) { return nowhere(); }", &[]);
    let failure = toolchain.toolchain().build(unresolved).unwrap_err();
    assert_eq!(failure, Failure::NotLoaded("undefined symbol: nowhere".to_owned()));
    assert!(toolchain.files("cache").is_empty());
}

#[test]
fn a_compiler_that_fails_or_dies_is_reported() {
    let bench = Bench::new();
    assert_eq!(bench.failure_with("echo no >&2; exit 3"), Failure::Rejected { status: 3, output: "no\n".to_owned() });
    assert_eq!(bench.failure_with(r#"cc "$@"; kill -9 $$"#), Failure::Killed { signal: 9 });
    assert_eq!(bench.failure_with("head -c 3000000 /dev/zero; exit 1").compiler_output().len(), 64 << 10);
}

#[test]
fn garbage_is_never_loaded() {
    let bench = Bench::new();
    let bodies = [
        "true",
        r#"echo garbage > "$out""#,
        r#"cc "$@" && truncate -s 5000 "$out""#,
        r#"echo 'int answer;' | cc -shared -fPIC -o "$out" -x c -"#,
        r#"truncate -s 1G "$out"; sleep 300"#,
    ];
    for body in bodies {
        assert!(matches!(bench.failure_with(body), Failure::Garbage(_)), "{body}");
    }
}

#[test]
fn a_hanging_compiler_times_out() {
    let bench = Bench::new();
    let timeout = Duration::from_millis(200);
    for body in [HANG, "exec >&- 2>&-; sleep 300", "yes"] {
        let toolchain = Toolchain::new(Config { timeout: Some(timeout), ..bench.mock("cc", body) });
        assert_eq!(toolchain.build(answering(1)).unwrap_err(), Failure::TimedOut(timeout));
        assert!(bench.files("tmp").is_empty());
    }
}

#[test]
fn dropping_a_job_leaves_no_process_and_no_file() {
    let bench = Bench::new();
    let toolchain = Toolchain::new(bench.mock("cc", HANG));
    let mut job = toolchain.start(answering(1), || {});
    let grandchild = bench.await_line("pid");
    assert!(!job.is_done());
    drop(job);
    assert!(bench.files("tmp").is_empty());
    assert_dies(&grandchild);
    assert!(toolchain.stats().problems.is_empty());
}

#[test]
fn jobs_for_one_unit_share_the_compiler_even_with_no_cache() {
    let bench = Bench::new();
    let gated = r#"echo >> "$here/runs"; until [ -e "$here/go" ]; do sleep 0.02; done; exec cc "$@""#;
    let toolchain = Toolchain::new(Config { cache_dir: None, ..bench.mock("cc", gated) });
    let (sender, woken) = mpsc::channel();
    let first = toolchain.start(answering(7), || {});
    let second = toolchain.clone().start(answering(7), move || sender.send(()).unwrap());
    bench.await_line("runs");
    drop(first);
    fs::write(bench.path("go"), "").unwrap();
    woken.recv().unwrap();
    let libraries = [second.finish().unwrap(), toolchain.build(answering(7)).unwrap()];
    assert_eq!(libraries.each_ref().map(answer), [7, 7]);
    assert_ne!(libraries[0].symbol("answer"), libraries[1].symbol("answer"));
    assert_eq!(fs::read_to_string(bench.path("runs")).unwrap(), "\n");
}

#[test]
fn what_a_successful_compiler_leaves_running_is_ended() {
    let bench = Bench::new();
    let toolchain = Toolchain::new(bench.mock("cc", r#"sleep 300 & echo $! > "$here/pid"; exec cc "$@""#));
    assert_eq!(answer(&toolchain.build(answering(5)).unwrap()), 5);
    assert_dies(&bench.await_line("pid"));
}

#[test]
fn a_job_wakes_its_owner_whether_compiled_or_cached() {
    let bench = Bench::new();
    for _ in 0..2 {
        let (sender, woken) = mpsc::channel();
        let mut job = bench.toolchain().start(answering(6), move || sender.send(()).unwrap());
        woken.recv().unwrap();
        assert!(job.is_done());
        assert_eq!(answer(&job.finish().unwrap()), 6);
    }
}

#[test]
fn the_compiler_gets_no_descriptor_no_input_and_a_group_of_its_own() {
    let bench = Bench::new();
    let file = File::create(bench.path("precious")).unwrap();
    // As C's `fopen` leaves it.
    rustix::io::fcntl_setfd(&file, rustix::io::FdFlags::empty()).unwrap();
    let failure = bench.failure_with("cut -d' ' -f5 /proc/$$/stat; ls -l /proc/$$/fd; exit 1");
    let (group, descriptors) = failure.compiler_output().split_once('\n').unwrap();
    assert_ne!(group.parse(), Ok(rustix::process::getpgrp().as_raw_pid()));
    assert!(descriptors.contains(" 0 -> /dev/null") && !descriptors.contains("precious"), "{descriptors}");
}

#[test]
fn saved_files_hold_a_command_that_rebuilds_them() {
    let bench = Bench::new();
    let unit = Unit { name: "../a b\n".to_owned(), ..answering(7) };
    bench.toolchain().build(unit.clone()).unwrap();
    let toolchain = Toolchain::new(bench.config().with_save_temps(SaveTemps::In(bench.path("it's kept"))));
    drop(toolchain.start(unit, || {}));
    let mut files = bench.files("it's kept");
    files.sort();
    let [source, object] = &files[..] else { panic!("{files:?}") };
    let text = fs::read_to_string(source).unwrap();
    assert!(text.ends_with("return 7; }\n"));
    fs::remove_file(object).unwrap();
    let command = text.lines().next().unwrap().strip_prefix("// ").unwrap();
    assert!(Command::new("sh").args(["-c", command]).status().unwrap().success());
    assert!(object.exists());
}

#[test]
fn a_changed_header_outdates_the_cached_unit() {
    let bench = Bench::new();
    let header = bench.path("my #1 $header.h");
    let unit = Unit::new("h", "#include \"my #1 $header.h\"\nint answer(void) { return N; }", &["-I."]);
    let unit = Unit { track_headers: true, directory: Some(bench.path("")), ..unit };
    let toolchain = bench.toolchain();
    for n in [1, 2] {
        fs::write(&header, format!("#define N {n}\n")).unwrap();
        File::open(&header).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        for _ in 0..2 {
            assert_eq!(answer(&toolchain.build(unit.clone()).unwrap()), n);
        }
    }
    assert_eq!((toolchain.stats().units_compiled, toolchain.stats().cache_hits), (2, 2));
    fs::remove_file(&header).unwrap();
    assert!(toolchain.build(unit).is_err());
}

#[test]
fn a_damaged_or_exposed_entry_is_not_loaded() {
    let bench = Bench::new();
    let toolchain = bench.toolchain();
    let key = toolchain.build(answering(8)).unwrap().key();
    let entry = &bench.files("cache")[0];
    let intact = fs::read(entry).unwrap();
    let mut flipped = intact.clone();
    flipped[intact.len() / 2] ^= 1;
    for damaged in [&flipped[..], &intact[..intact.len() / 2], &[]] {
        fs::write(entry, damaged).unwrap();
        assert!(toolchain.load_cached(key).is_none());
    }
    assert_eq!(answer(&toolchain.build(answering(8)).unwrap()), 8);
    assert!(toolchain.load_cached(key).is_some());
    fs::copy(entry, entry.with_file_name(format!("{}.unit", Key(1)))).unwrap();
    assert!(toolchain.load_cached(Key(1)).is_none());
    fs::set_permissions(entry, Permissions::from_mode(0o666)).unwrap();
    assert!(toolchain.load_cached(key).is_none());
}

#[test]
fn an_unusable_cache_folder_is_reported_and_left_alone() {
    let bench = Bench::new();
    fs::create_dir(bench.path("shared")).unwrap();
    fs::set_permissions(bench.path("shared"), Permissions::from_mode(0o777)).unwrap();
    fs::write(bench.path("file"), "").unwrap();
    for (folder, reason) in [("shared", "other users can write"), ("file/below", "ot a directory")] {
        let toolchain = Toolchain::new(Config { cache_dir: Some(bench.path(folder)), ..bench.config() });
        assert_eq!(answer(&toolchain.build(answering(9)).unwrap()), 9);
        assert!(toolchain.stats().problems[0].contains(reason));
        assert!(bench.files(folder).is_empty());
    }
}

#[test]
fn blobs_are_private_verified_and_bounded() {
    let bench = Bench::new();
    let toolchain = Toolchain::new(Config { cache_bytes: 100 << 10, ..bench.config() });
    assert_eq!(toolchain.read_blob("../index"), None);
    assert!(!bench.path("cache").exists());
    toolchain.store_blob("../index", b"old");
    toolchain.store_blob("../index", b"new");
    assert_eq!(toolchain.read_blob("../index").unwrap(), b"new");
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&bench.path("cache")), mode(&bench.files("cache")[0])), (0o700, 0o600));
    assert_eq!(Toolchain::new(bench.mock("other", "")).read_blob("../index"), None);

    for name in ["cache/notes.unit", "cache/dino-unfinished-x"] {
        File::create(bench.path(name)).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    (0..40).for_each(|n| assert!(toolchain.store_blob(&n.to_string(), &[0; 20 << 10])));
    toolchain.build(answering(1)).unwrap();
    assert!(bench.files("cache").iter().map(|file| fs::metadata(file).unwrap().len()).sum::<u64>() <= 100 << 10);
    assert!(bench.path("cache/notes.unit").exists() && !bench.path("cache/dino-unfinished-x").exists());
}

#[test]
fn many_toolchains_share_a_cache() {
    let bench = Bench::new();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                (0..6).for_each(|n| assert_eq!(answer(&bench.toolchain().build(answering(n % 2)).unwrap()), n % 2))
            });
        }
    });
    assert_eq!(bench.files("cache").len(), 2);
}
