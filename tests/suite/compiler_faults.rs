//! Whatever the C compiler or the cache does, the program's answer stays right and nothing is left behind.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use crate::support::{self, Folder, Output, PATIENCE, run};

/// Its first call waits for the compiler.
const HINTED: &str = "fun sum (n) !jit { var s = 0; for (var i = 0; i < n; i++) s += i; s; } putln (sum (1000));";
const ANSWER: &str = "499500\n";
const INLINE: &str = "try { %{ int unused; %} putln (\"loaded\"); } catch (sys.compile) { putln (e.msg); }";
/// Stays hot until the mock compiler has started, so the compiler is running in the background afterwards.
const UNTIL_COMPILING: &str = "for (var i = 1; i % 100000 != 0 || !try (fsize (\"pid\"), sys.enoent); i++);";
const HANG: &str = "touch \"$TMPDIR/litter\"; trap '' TERM; sleep 300 & echo $! > \"$here/next\"
                    mv \"$here/next\" \"$here/pid\"; wait";

/// A compiler that runs `body`, with `$here` the folder and `$out` the file to write.
pub fn mock_compiler(folder: &Folder, body: &str) -> PathBuf {
    let (path, script) =
        (folder.path().join("mock-cc"), format!("#!/bin/sh\nhere=$(dirname \"$0\"); out=$5\n{body}\n"));
    // Written by another process: a descriptor of ours could leak to a parallel test's child and cause ETXTBSY.
    let write = "printf %s \"$1\" > \"$0\" && chmod +x \"$0\"";
    assert!(Command::new("sh").args(["-c", write]).arg(&path).arg(script).status().unwrap().success());
    path
}

/// A folder with a cache and a temporary folder of its own.
struct Bench(Folder);

impl Bench {
    fn new() -> Self {
        let bench = Self(Folder::new());
        fs::create_dir(bench.path("tmp")).unwrap();
        bench
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn dino(&self) -> Command {
        let mut dino = self.0.dino();
        dino.env("DINO_CACHE_DIR", self.path("cache")).env("TMPDIR", self.path("tmp"));
        dino
    }

    fn dino_with(&self, body: &str) -> Command {
        let mut dino = self.dino();
        dino.env("DINO_CC", mock_compiler(&self.0, body));
        dino
    }

    fn files(&self, folder: &str) -> Vec<PathBuf> {
        fs::read_dir(self.path(folder)).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }

    fn compiler_is_running(&self) -> bool {
        let pid = fs::read_to_string(self.path("pid")).unwrap_or_default();
        fs::read_to_string(format!("/proc/{}/status", pid.trim())).is_ok_and(|status| !status.contains("zombie"))
    }

    fn assert_nothing_remains(&self) {
        wait_until(|| !self.compiler_is_running() && self.files("tmp").is_empty());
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

/// Gives the report of `-s`.
#[track_caller]
fn assert_answers(dino: &mut Command) -> String {
    let Output { status, stdout, stderr } = run(dino.args(["-s", "-c", HINTED]));
    assert_eq!((status, &*stdout), (Some(0), ANSWER), "{stderr}");
    stderr
}

fn interrupt_group(child: &Child) {
    // SAFETY: the group is that of our own child, which is not yet reaped.
    unsafe { libc::kill(-(child.id() as i32), libc::SIGINT) };
}

#[test]
fn a_faulty_compiler_changes_no_answer() {
    let faults = [
        ("echo 'error: on strike' >&2; exit 1", "on strike"),
        ("kill -9 $$", "killed by signal 9"),
        ("true", "is empty"),
        ("head -c 9000 /dev/urandom > \"$out\"", "not a whole shared object"),
        ("cc \"$@\" && truncate -s 5000 \"$out\"", "not a whole shared object"),
        (HANG, "did not finish"),
    ];
    for (body, reason) in faults {
        let bench = Bench::new();
        let dino = || {
            let mut dino = bench.dino_with(body);
            dino.envs((body == HANG).then_some(("DINO_CC_TIMEOUT", "0.3")));
            dino
        };
        let report = assert_answers(&mut dino());
        assert!(report.contains(reason), "{report}");
        let forced = run(dino().args(["--jit=always", "-c", HINTED]));
        assert!(forced.status == Some(1) && forced.stderr.contains(reason), "{forced:?}");
        let inline = run(dino().args(["-c", INLINE]));
        assert!(inline.stdout.contains(reason), "{inline:?}");
        bench.assert_nothing_remains();
    }
}

#[test]
fn without_a_compiler_only_inline_c_raises() {
    let bench = Bench::new();
    for (name, value) in [("PATH", ""), ("DINO_CC", "no-such-compiler")] {
        assert!(assert_answers(bench.dino().env_remove("DINO_CC").env(name, value)).contains("no C compiler"));
        let inline = run(bench.dino().env_remove("DINO_CC").env(name, value).args(["-c", INLINE]));
        assert!(inline.stdout.starts_with("no C compiler"), "{inline:?}");
    }
}

#[test]
fn no_way_of_ending_leaves_a_compiler_behind() {
    for (ending, status) in [("", 0), ("exit (4);", 4), ("1 / 0;", 1)] {
        let bench = Bench::new();
        assert_eq!(
            run(bench.dino_with(HANG).args(["-c", &format!("{UNTIL_COMPILING} {ending}")])).status,
            Some(status)
        );
        assert!(bench.files("tmp").is_empty());
        bench.assert_nothing_remains();
    }
    let bench = Bench::new();
    let mut child = bench.dino_with(HANG).args(["-c", "for (;;);"]).spawn().unwrap();
    wait_until(|| bench.compiler_is_running());
    child.kill().unwrap();
    child.wait().unwrap();
    bench.assert_nothing_remains();
}

#[test]
fn ctrl_c_reaches_the_program_and_not_the_compiler() {
    let bench = Bench::new();
    let program = "try { for (;;); } catch (sys.sigint) { fputln (stderr, \"caught\"); } getln ();";
    let mut dino = bench.dino_with(HANG);
    dino.env("DINO_CC_TIMEOUT", "300").args(["-c", program]).process_group(0);
    let mut child = dino.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_until(|| bench.compiler_is_running());
    interrupt_group(&child);
    assert_eq!(BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap(), "caught");
    assert!(bench.compiler_is_running());
    child.stdin.take().unwrap().write_all(b"\n").unwrap();
    assert!(child.wait().unwrap().success());
    bench.assert_nothing_remains();
}

#[test]
fn ctrl_c_ends_a_wait_for_the_compiler() {
    for program in ["%{ int unused; %}", HINTED] {
        let bench = Bench::new();
        let mut dino = bench.dino_with(HANG);
        dino.env("DINO_CC_TIMEOUT", "30").args(["-s", "-c", program]).process_group(0);
        let child = dino.stderr(Stdio::piped()).spawn().unwrap();
        wait_until(|| bench.compiler_is_running());
        interrupt_group(&child);
        let report = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
        assert!(report.contains("sigint") && !report.contains("did not finish"), "{report}");
        bench.assert_nothing_remains();
    }
}

#[test]
fn the_compiler_takes_no_descriptor_and_no_input() {
    let bench = Bench::new();
    let mut dino = bench.dino_with("cat > \"$here/input\"; ls -l /proc/$$/fd > \"$here/fds\"; exec cc \"$@\"");
    let program = format!("val file = open (\"precious\", \"w\"); {HINTED} putln (getln ());");
    let output = support::run_with_input(dino.args(["-c", &program]), "mine\n");
    assert_eq!(output.stdout, format!("{ANSWER}mine\n"));
    assert_eq!(fs::read_to_string(bench.path("input")).unwrap(), "");
    assert!(!fs::read_to_string(bench.path("fds")).unwrap().contains("precious"));
}

#[test]
fn compiling_needs_little_of_its_surroundings() {
    let setups = ["mkdir gone; cd gone; rmdir ../gone", "export TMPDIR=/no/such/folder", "exec <&-"];
    for setup in setups {
        let bench = Bench::new();
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("{setup}; exec \"$@\"")).args(["sh", env!("CARGO_BIN_EXE_dino")]);
        shell.current_dir(bench.path("")).env("DINO_CACHE_DIR", "").env_remove("HOME");
        let output = run(shell.args(["--jit=always", "-c", &format!("{HINTED} {INLINE}")]));
        assert_eq!(output.stdout, format!("{ANSWER}loaded\n"), "{setup}: {output:?}");
    }
}

#[test]
fn lost_child_statuses_do_not_stop_the_compiler() {
    let bench = Bench::new();
    let mut dino = bench.dino();
    // SAFETY: `signal` may be called between `fork` and `exec`.
    unsafe { dino.pre_exec(|| Ok(_ = libc::signal(libc::SIGCHLD, libc::SIG_IGN))) };
    assert_answers(dino.arg("--jit=always"));
}

#[test]
fn with_no_room_for_files_the_interpreter_carries_on() {
    let bench = Bench::new();
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -f 0; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_dino"), "-c", HINTED]);
    let output = shell.env("DINO_CACHE_DIR", bench.path("cache")).env("TMPDIR", bench.path("tmp")).output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(0), ANSWER.as_bytes()));
    assert!(bench.files("cache").is_empty() && bench.files("tmp").is_empty());
}

#[test]
fn a_second_run_starts_no_compiler_unless_the_cache_is_damaged() {
    let bench = Bench::new();
    let mut dino = bench.dino_with("echo >> \"$here/runs\"; exec cc \"$@\"");
    dino.args(["--jit=hints", "-c", HINTED]);
    let mut runs = || {
        assert_eq!(run(&mut dino).stdout, ANSWER);
        fs::read(bench.path("runs")).unwrap().len()
    };
    assert_eq!([runs(), runs()], [1, 1]);
    let damages: [fn(&mut Vec<u8>); 2] = [|bytes| bytes.truncate(bytes.len() / 2), |bytes| bytes[20] ^= 1];
    for (damage, total) in damages.into_iter().zip(2..) {
        for file in bench.files("cache") {
            let mut bytes = fs::read(&file).unwrap();
            bytes.resize(bytes.len().max(21), 0);
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        assert_eq!([runs(), runs()], [total, total]);
    }
}

#[test]
fn the_cache_is_private_and_optional() {
    let bench = Bench::new();
    let at_home = || {
        let mut dino = bench.dino();
        dino.env_remove("DINO_CACHE_DIR").env_remove("XDG_CACHE_HOME").env("HOME", bench.path("home"));
        dino.arg("--jit=always");
        dino
    };
    assert_answers(at_home().env("DINO_CACHE_DIR", ""));
    assert_answers(at_home().env_remove("HOME"));
    assert_answers(at_home().env("DINO_CACHE_DIR", bench.0.write("file", "").join("below")));
    assert!(!bench.path("home").exists());
    assert_answers(&mut at_home());
    assert_answers(at_home().env("XDG_CACHE_HOME", bench.path("xdg")));
    for folder in ["home/.cache/dino", "xdg/dino"] {
        assert_eq!(fs::metadata(bench.path(folder)).unwrap().permissions().mode() & 0o777, 0o700);
        assert!(!bench.files(folder).is_empty());
    }

    fs::create_dir(bench.path("cache")).unwrap();
    fs::set_permissions(bench.path("cache"), Permissions::from_mode(0o777)).unwrap();
    assert!(assert_answers(&mut bench.dino()).contains("other users can write"));
    assert!(bench.files("cache").is_empty());
}

#[test]
fn many_dinos_share_a_cache_while_some_are_killed() {
    let bench = Bench::new();
    let start = |_| bench.dino().args(["--jit=always", "-c", HINTED]).stdout(Stdio::piped()).spawn().unwrap();
    let mut children: Vec<Child> = (0..8).map(start).collect();
    for mut victim in children.split_off(4) {
        std::thread::sleep(Duration::from_millis(30));
        victim.kill().unwrap();
        victim.wait().unwrap();
    }
    for child in children {
        assert_eq!(child.wait_with_output().unwrap().stdout, ANSWER.as_bytes());
    }
    assert_answers(bench.dino().arg("--jit=always"));
}

#[test]
fn save_temps_names_a_private_folder_with_both_files() {
    let bench = Bench::new();
    for program in [HINTED, INLINE] {
        run(bench.dino().args(["-c", program]));
        let output = run(bench.dino().args(["--save-temps", "-c", program]));
        let folder = output.stderr.trim().strip_prefix("dino: saving C code in ").unwrap();
        assert_eq!(fs::metadata(folder).unwrap().permissions().mode() & 0o777, 0o700);
        let mut files = bench.files(folder);
        files.sort();
        assert_eq!(files[0].with_extension("so"), files[1]);
        assert!(fs::read_to_string(&files[0]).unwrap().lines().next().unwrap().contains(" -shared "));
    }
}
