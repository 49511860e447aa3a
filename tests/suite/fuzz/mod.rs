//! Damaged inputs for each parser. `docs/robustness.md` tells how to run these for longer.

mod editing;
mod mutate;

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs};

use fastrand::Rng;

use crate::limits::dino_within;
use crate::support::{self, Folder, root};

/// A damaged program may run, so none that can reach outside its process is a sample.
const UNSAFE_WORDS: [&str; 9] = ["sys", "io", "open", "remove", "include", "extern", "%{", "%<", "expose"];
/// So many inputs of the library's parsers share a process.
const BATCH: usize = 500;

/// Runs `attempt` a few times, or for `DINO_FUZZ_SECONDS`. It gives the folder of the input, if that was fatal.
fn fuzz(name: &str, quick_attempts: u64, mut attempt: impl FnMut(&mut Rng, &Folder) -> Option<String>) {
    let seconds = env::var("DINO_FUZZ_SECONDS").ok().map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let (started, first) = (Instant::now(), if seconds.is_some() { fastrand::u64(..1 << 60) } else { 0 });
    let (mut faults, mut count) = (Vec::new(), 0);
    while seconds.map_or(count < quick_attempts, |seconds| started.elapsed() < seconds) {
        let folder = Folder::new();
        if let Some(fault) = attempt(&mut Rng::with_seed(first + count), &folder) {
            let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fatal-{name}-{}", first + count));
            fs::copy(folder.path().join("input"), &kept).unwrap();
            eprintln!("{}: {fault}", kept.display());
            faults.push(kept);
        }
        count += 1;
    }
    eprintln!("{name}: {count} runs");
    assert!(faults.is_empty(), "{faults:#?}");
}

/// Tells what went wrong, unless it exits by itself. It is stopped after so much processor time.
fn fault_of(dino: &mut Command, time: Duration, may_run_on: bool) -> Option<String> {
    let it_value = libc::timeval { tv_sec: time.as_secs() as _, tv_usec: time.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 }, it_value };
    // SAFETY: `setitimer` may be called between `fork` and `exec`.
    unsafe { dino.pre_exec(move || Ok(_ = libc::syscall(libc::SYS_setitimer, libc::ITIMER_PROF, &timer, 0usize))) };
    let output = dino.env("DINO_CACHE_DIR", "").stdin(Stdio::null()).stdout(Stdio::null()).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    let is_fine = match output.status.signal() {
        Some(signal) => signal == libc::SIGPROF && may_run_on,
        None => !message.contains("panicked") && !message.contains("cannot compile the program"),
    };
    (!is_fine).then(|| format!("{:?}: {}: {message:.400}", dino.get_args(), output.status))
}

fn programs() -> Vec<Vec<u8>> {
    let areas = ["language", "errors", "jit"].map(|area| root().join("tests/scripts").join(area));
    let mut files: Vec<_> =
        areas.iter().flat_map(|area| fs::read_dir(area).unwrap()).map(|file| file.unwrap().path()).collect();
    files.sort();
    let without_comments =
        |text: String| text.lines().map(|line| line.split("//").next().unwrap().to_owned() + "\n").collect();
    let texts = files.iter().filter_map(|file| fs::read_to_string(file).ok()).map(without_comments);
    let is_safe = |text: &String| {
        !text
            .split(|next: char| !next.is_alphanumeric() && !"%{<".contains(next))
            .any(|word| UNSAFE_WORDS.contains(&word))
    };
    texts.filter(is_safe).map(String::into_bytes).collect()
}

fn fuzz_files(name: &str, samples: &[Vec<u8>], reader: &[&str]) {
    assert!(samples.len() > 10);
    fuzz(name, 60, |random, folder| {
        folder.write("input", mutate::mutant(random, samples));
        let flag = match random.u8(..40) {
            0 => "--jit=always",
            1..6 => "--gc-stress",
            6..12 => "-d",
            _ => "--jit=off",
        };
        let time = if flag == "-d" { Duration::from_secs(20) } else { Duration::from_millis(150) };
        fault_of(dino_within(folder, 1000).arg(flag).args(reader), time, flag != "-d")
    });
}

#[test]
fn source() {
    fuzz_files("source", &programs(), &["input"]);
}

#[test]
fn bytecode() {
    let folder = Folder::new();
    let dump = |program| support::run(folder.dino().arg("-d").arg(folder.write("sample.d", program))).stdout;
    let code = |dump: String| {
        dump.lines().filter(|line| !line.trim().starts_with(';')).map(|line| format!("{line}\n")).collect()
    };
    let dumps = programs().into_iter().map(dump).filter(|dump| !dump.is_empty()).map(code).map(String::into_bytes);
    fuzz_files("bytecode", &dumps.collect::<Vec<_>>(), &["-i", "input"]);
}

/// Runs the statement `consume` for each `text` of a batch.
fn fuzz_texts(name: &str, samples: &[&str], consume: &str) {
    let samples: Vec<Vec<u8>> = samples.iter().map(|sample| sample.as_bytes().to_vec()).collect();
    let program = format!(
        "val texts = text.split (fgetf (open (\"input\", \"r\")), \"\\n\\f\\n\");
         for (var n = 0; n < #texts; n++) {{ val text = texts[n]; try {{ {consume} }} catch (except) {{}} }}"
    );
    assert_eq!(support::run(support::dino().args(["--check", "-c", &program])).stderr, "");
    fuzz(name, 2, |random, folder| {
        let texts: Vec<Vec<u8>> = (0..BATCH).map(|_| mutate::mutant(random, &samples)).collect();
        folder.write("input", String::from_utf8_lossy(&texts.join(&b"\n\x0c\n"[..])).as_bytes());
        fault_of(dino_within(folder, 400).args(["--jit=off", "-c", &program]), Duration::from_secs(60), false)
    });
}

#[test]
fn scan() {
    let samples = [
        "1 -2 +3.5e-3 0x1f 017 100l 1_000 'a' '\\n' '\\x41' \"a\\tb\\u0416\\101\" `raw``` nil\n",
        "[1, [2.5, 'c'], 3 : \"x\", []] tab [1 : 2, \"k\" : tab [], [1] : [2 : 0], 5]\n[ ]",
    ];
    let consume = "val file = open (\"one\", \"w+\"); fput (file, text); seek (file, 0, \"s\");
                   for (var i = 0; i < 30; i++) try (n % 4 ? fscan (file) : fscanln (file));
                   close (file); try (int (text)); try (long (text)); float (text);";
    fuzz_texts("scan", &samples, consume);
}

#[test]
fn formats() {
    let samples =
        ["%d", "%-+08.3d|", "%#o", "%#X", "%5.2s", "%-3c", "%#.0e", "% 10.17g", "%#G", "%012.3f", "%*.*f", "%*d %%"];
    let consume = "val values = [0, -5, 1 << 63, -100000000000000000000l, 0.1, -1e308, 0.0 / 0.0, '\\u0416', \"text\", nil];
                   for (var i = 0; i < #values; i++) {
                     try (sputf (text, values[i])); try (sputf (text, -7, values[i])); try (putf (text, 9, 400, values[i]));
                   }";
    fuzz_texts("formats", &samples, consume);
}

#[test]
fn grammars() {
    let samples = [
        "TERM NUMBER = 300 NAME;\ne : t # 0\n| e '+' t # plus 2 (0 2)\n| e '+' error # -\n;\nt : NUMBER # 0\n| '(' e ')' # 1\n;\n",
        "e : e '+' e # add 1 (0 2)\n| e e # pair (1 0)\n| 'a' # 0\n| '(' o ')' # group (- 1)\n;\no :\n| e # 0\n| error\n;\n",
        "/* lists */ s : l 'a' # s (0 1)\n;\nl : # -\n| l i # list (0 1)\n;\ni : 'a' # 0\n| '+' # 0\n| '(' l ')' # 1\n;\n",
    ];
    let consume = "val parser = yaep.parser (), codes = [300, 'a', '+', '(', ')', 'a', 'a'], tokens = [];
                   parser.set_one_parse (n & 1); parser.set_cost (n >> 1 & 1); parser.set_lookahead (n % 3);
                   parser.set_grammar (text, n >> 2 & 1);
                   for (var round = 0; round < 8; round++) {
                     try (parser.parse (tokens, fun (...) {}));
                     ins (tokens, yaep.token (int (codes[(n >> round) % 6 + (n % 5 > 0)])));
                   }";
    fuzz_texts("grammars", &samples, consume);
}
