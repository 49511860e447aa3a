//! Runs the Dino programs that carry their own expectations: `tests/scripts/AREA/*.d`, `examples/*.d`, and the
//! `dino` code blocks of the Markdown pages.
//!
//! | Comment | Meaning |
//! |---|---|
//! | `// expect: LINE` | the next line of standard output |
//! | `// error: TEXT` | standard error holds this text, and the exit status is 1 |
//! | `// exit: N` | the exit status |
//! | `// args: WORDS` | the program's arguments |
//! | `// stdin: LINE` | the next line of standard input |
//! | `// needs: HEADER` | it is left to `externs.rs`, which runs it where that header is installed |
//!
//! A script runs in an empty folder of its own. A file with none of these comments must be named by another, which
//! includes or imports it. `DINO_SCRIPTS=text` runs only the scripts whose path holds that text.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{env, fs, thread};

use crate::support::{self, Folder, Output, root};

#[test]
fn interpreted() {
    check_all(|script, folder| script.run(folder, &["--jit=off"]));
}

#[test]
fn native() {
    check_all(|script, folder| script.run(folder, &["--jit=always"]));
}

#[test]
fn under_gc_stress() {
    check_all(|script, folder| script.run(folder, &["--gc-stress"]));
}

#[test]
fn from_bytecode_files() {
    check_all(|script, folder| {
        let dump = support::run(folder.dino().arg("-d").arg(script.path(folder)));
        if dump.status != Some(0) {
            return dump;
        }
        let elsewhere = Folder::new();
        let file = elsewhere.write("program.bc", dump.stdout);
        support::run_with_input(folder.dino().arg("-i").arg(file).args(&script.arguments), &script.stdin)
    });
}

#[test]
fn no_script_is_left_out() {
    let paths = files_under(&root().join("tests/scripts"), "d");
    let texts: Vec<String> =
        paths.iter().map(|path| String::from_utf8_lossy(&fs::read(path).unwrap()).into()).collect();
    let loads =
        texts.iter().flat_map(|text| text.lines()).filter(|line| line.contains("include") || line.contains("import"));
    let words: Vec<&str> = loads.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_')).collect();
    for (path, text) in paths.iter().zip(&texts) {
        let is_loaded = words.contains(&path.file_stem().unwrap().to_str().unwrap());
        assert!(is_loaded || Script::parse(String::new(), None, text).is_some(), "{} expects nothing", path.display());
    }
}

#[derive(Default)]
struct Script {
    name: String,
    /// Absent for a code block.
    file: Option<PathBuf>,
    text: String,
    arguments: Vec<String>,
    stdin: String,
    stdout: String,
    errors: Vec<String>,
    status: i32,
}

impl Script {
    fn parse(name: String, file: Option<PathBuf>, text: &str) -> Option<Self> {
        let values = |key: &str| -> Vec<&str> {
            let marker = format!("// {key}:");
            let rests = text.lines().filter_map(|line| Some(line.split_once(&marker)?.1));
            rests.map(|rest| rest.strip_prefix(' ').unwrap_or(rest)).collect()
        };
        let lines = |key| values(key).iter().map(|line| format!("{line}\n")).collect::<String>();
        let errors: Vec<String> = values("error").into_iter().map(str::to_owned).collect();
        let exit = values("exit").first().map(|status| status.trim().parse().unwrap());
        let script = Self {
            name,
            file,
            text: text.to_owned(),
            arguments: values("args").into_iter().flat_map(|words| shlex::split(words).unwrap()).collect(),
            stdin: lines("stdin"),
            stdout: lines("expect"),
            status: exit.unwrap_or(i32::from(!errors.is_empty())),
            errors,
        };
        (!script.stdout.is_empty() || !script.errors.is_empty() || exit.is_some()).then_some(script)
    }

    fn path(&self, folder: &Folder) -> PathBuf {
        self.file.clone().unwrap_or_else(|| folder.write("example.d", &self.text))
    }

    fn run(&self, folder: &Folder, flags: &[&str]) -> Output {
        support::run_with_input(folder.dino().args(flags).arg(self.path(folder)).args(&self.arguments), &self.stdin)
    }

    fn fault(&self, output: &Output) -> Option<String> {
        let (mut wanted, mut got) = (self.stdout.split_inclusive('\n'), output.stdout.split_inclusive('\n'));
        let pairs = (1..).map(|number| (number, wanted.next(), got.next()));
        let difference = pairs.take_while(|pair| pair.1.or(pair.2).is_some()).find(|pair| pair.1 != pair.2);
        let fault = if let Some((number, wanted, got)) = difference {
            format!("output line {number}: expected {:?}, got {:?}", wanted.unwrap_or(""), got.unwrap_or(""))
        } else if output.status != Some(self.status) {
            format!("expected exit status {}, got {:?}", self.status, output.status)
        } else {
            // A diagnostic quotes its source line, and with it the comment that says what to expect.
            let said = output.stderr.lines().filter_map(|line| line.split("// error:").next()).collect::<Vec<_>>();
            format!("standard error lacks {:?}", self.errors.iter().find(|text| !said.join("\n").contains(*text))?)
        };
        let stderr: String = output.stderr.lines().take(12).map(|line| format!("\n    {line}")).collect();
        Some(format!("{}: {fault}{stderr}", self.name))
    }
}

pub fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let files =
        paths.into_iter().flat_map(|path| if path.is_dir() { files_under(&path, extension) } else { vec![path] });
    files.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

fn scripts() -> Vec<Script> {
    let name = |path: &Path| path.strip_prefix(root()).unwrap().display().to_string();
    let read = |path: &Path| String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned();
    let mut scripts = Vec::new();
    for path in ["tests/scripts", "examples"].iter().flat_map(|folder| files_under(&root().join(folder), "d")) {
        if read(&path).contains("\n// needs: ") {
            continue;
        }
        scripts.extend(Script::parse(name(&path), Some(path.clone()), &read(&path)));
    }
    for path in files_under(&root().join("docs"), "md").into_iter().chain([root().join("README.md")]) {
        let page = read(&path);
        let mut lines = page.lines().zip(1..);
        while let Some((_, number)) = lines.find(|line| line.0.trim() == "```dino") {
            let block = lines.by_ref().take_while(|line| line.0.trim() != "```");
            let text: String = block.map(|line| format!("{}\n", line.0)).collect();
            scripts.extend(Script::parse(format!("{}:{number}", name(&path)), None, &text));
        }
    }
    let wanted = env::var("DINO_SCRIPTS").unwrap_or_default();
    scripts.retain(|script| script.name.contains(&wanted));
    scripts
}

fn check_all(run: impl Fn(&Script, &Folder) -> Output + Sync) {
    let scripts = scripts();
    assert!(!scripts.is_empty(), "no script was found");
    let (queue, faults) = (Mutex::new(scripts.iter()), Mutex::new(Vec::new()));
    let next = || queue.lock().unwrap().next();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(|| {
                while let Some(script) = next() {
                    let fault = script.fault(&run(script, &Folder::new()));
                    faults.lock().unwrap().extend(fault);
                }
            });
        }
    });
    let mut faults = faults.into_inner().unwrap();
    faults.sort();
    assert!(faults.is_empty(), "{} of {} scripts failed:\n\n{}\n", faults.len(), scripts.len(), faults.join("\n\n"));
}
