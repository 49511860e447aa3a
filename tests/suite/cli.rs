//! The flags, and what the command reports.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::support::{Folder, Output, dino, run, run_with_input};

fn success(stdout: &str) -> Output {
    Output { status: Some(0), stdout: stdout.to_owned(), stderr: String::new() }
}

#[test]
fn what_follows_the_program_is_its_own() {
    let folder = Folder::new();
    folder.write("a.d", "println (argv);");
    folder.write("a.bc", run(folder.dino().args(["-d", "a.d"])).stdout);
    for program in [&["a.d"][..], &["-O", "a.d"], &["--", "a.d"], &["-c", "println (argv);"], &["-i", "a.bc"]] {
        let with = |arguments: &[&str]| run(folder.dino().args(program).args(arguments));
        assert_eq!(with(&[]), success("[]\n"));
        assert_eq!(with(&["-s", "--help", "x y"]), success("[\"-s\", \"--help\", \"x y\"]\n"), "{program:?}");
        assert_eq!(with(&["--", "-u", "--"]), success("[\"-u\", \"--\"]\n"), "{program:?}");
    }
}

#[test]
fn a_script_can_name_its_interpreter() {
    let folder = Folder::new();
    let script = folder.write("greet", "#!/usr/bin/env dino\nputln (\"hello, \", argv[0]);\n");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let binaries = Path::new(env!("CARGO_BIN_EXE_dino")).parent().unwrap();
    assert_eq!(run(Command::new(script).arg("-x").env("PATH", binaries)), success("hello, -x\n"));
}

#[test]
fn a_dash_stands_for_standard_input() {
    assert_eq!(run_with_input(dino().args(["-", "-x"]), "println (\nargv);"), success("[\"-x\"]\n"));
}

#[test]
fn include_folders_are_searched_in_order() {
    let folder = Folder::new();
    for name in ["first", "second", "third"] {
        folder.write(&format!("{name}/part.d"), format!("putln (\"{name}\");"));
    }
    let with =
        |flags: &[&str]| run(folder.dino().env("DINO_PATH", "third").args(flags).args(["-c", "include \"part\";"]));
    assert_eq!(with(&["-Ifirst", "-I", "second"]), success("first\n"));
    assert_eq!(with(&["-Isecond", "-Ifirst"]), success("second\n"));
    assert_eq!(with(&[]), success("third\n"));
}

#[test]
fn heap_sizes_are_read_or_refused() {
    let program = "var v = []; for (var i = 0; i < 20000; i++) v = [i, v]; putln (v[1][0]);";
    for size in ["0", "32000", "64k", "1m", "8M"] {
        assert_eq!(run(dino().args(["-m", size, "-c", program])), success("19998\n"), "{size}");
    }
    for size in ["3x", "k", "99999999999g"] {
        let output = run(dino().args(["-m", size, "-c", program]));
        assert!(output.status == Some(2) && output.stderr.contains(size), "{output:?}");
    }
}

#[test]
fn mistakes_in_the_command_are_named() {
    for (words, status, message) in [
        (&["--fast", "a.d"][..], 2, "--fast"),
        (&["--jit=sometimes", "a.d"], 2, "auto, hints, off, always"),
        (&["-c"], 2, "-c <TEXT>"),
        (&["--check"], 2, "FILE"),
        (&["missing.d"], 1, "cannot read `missing.d`: No such file"),
        (&["-i", "missing.bc"], 1, "cannot read `missing.bc`"),
        (&["."], 1, "Is a directory"),
    ] {
        let output = run(dino().args(words));
        assert!(output.status == Some(status) && output.stderr.contains(message), "{words:?}: {output:?}");
    }
}

#[test]
fn every_flag_is_in_the_manual_the_completions_and_the_docs() {
    assert_eq!(run(dino().arg("--version")), success(concat!("dino ", env!("CARGO_PKG_VERSION"), "\n")));
    let help = run(dino().arg("-h")).stdout;
    let words = help.lines().filter(|line| line.trim_start().starts_with('-')).flat_map(|line| line.split(' ').take(8));
    let flags: Vec<_> =
        words.filter(|word| word.starts_with('-')).filter_map(|word| word.split([',', '[']).next()).collect();
    assert!(flags.contains(&"-c") && flags.contains(&"--save-temps"), "{flags:?}");
    let pages = [
        run(dino().arg("--man")).stdout.replace("\\-", "-"),
        run(dino().args(["--completions", "bash"])).stdout,
        run(dino().args(["--completions", "zsh"])).stdout,
        include_str!("../../docs/command-line.md").to_owned(),
    ];
    for (number, page) in pages.iter().enumerate() {
        assert_eq!(flags.iter().find(|flag| !page.contains(*flag)), None, "page {number}");
    }
}

#[test]
fn check_reports_every_error_and_runs_nothing() {
    assert_eq!(run(dino().args(["--check", "-c", "putln (1);"])), success(""));
    let folder = Folder::new();
    folder.write("a.d", "var total;\ntotl = 1;\nvar total;\n");
    let output = run(folder.dino().args(["--check", "a.d"]));
    let headings: Vec<_> = output.stderr.lines().filter(|line| !line.starts_with(' ')).collect();
    assert!(output.status == Some(1) && output.stderr.contains("did you mean `total`"), "{output:?}");
    assert!(headings[0].starts_with("a.d:2:1: error: "), "{output:?}");

    assert!(run(dino().args(["--check", "-c", "", "a.d"])).stderr.contains("`a.d` is not checked"));

    folder.write("b.d", "%{\nint broken = ;\n%}\n");
    let output = run(folder.dino().args(["--check", "b.d"]));
    assert!(output.status == Some(1) && output.stderr.contains("b.d:2"), "{output:?}");
}

#[test]
fn an_uncaught_exception_shows_its_line_and_keeps_the_output() {
    let folder = Folder::new();
    folder.write(
        "a.d",
        "class k { fun destroy { putln (\"bye\"); } }\nval o = k (); put (\"hi \");\nthrow error (\"no\");",
    );
    let stderr = "a.d:3:1: run time error - error: no\n    3 | throw error (\"no\");\n      | ^\n";
    let expected = Output { status: Some(1), stdout: "hi bye\n".into(), stderr: stderr.into() };
    assert_eq!(run(folder.dino().arg("a.d")), expected);
}

#[test]
fn a_trace_is_the_same_from_native_code_and_folds_recursion() {
    let folder = Folder::new();
    let program = "fun odd (n);\nfun even (n) { if (n == 0) throw except (); 1 + odd (n - 1); }\n\
        fun odd (n) { 1 + even (n - 1); }\nfun start (n) { 1 + even (n); }\nmap (start, [100000]);\n";
    folder.write("a.d", program);
    for mode in ["--jit=off", "--jit=always"] {
        let stderr = run(folder.dino().args([mode, "-t", "a.d"])).stderr;
        let trace: Vec<_> = stderr.lines().skip(3).collect();
        let folded = " ... those 2 calls repeat 49999 more times";
        let outer = ["a.d:4:26:calling even", "a.d:5:5:calling start"];
        assert_eq!(trace, ["a.d:3:24:calling even", "a.d:2:53:calling odd", folded, outer[0], outer[1]], "{mode}");
    }
    assert!(!run(folder.dino().arg("a.d")).stderr.contains("calling"));
}

#[test]
fn a_trace_without_a_cycle_is_cut_in_the_middle() {
    let functions: String = (1..300).map(|n| format!("fun f{n} {{ 1 + f{} (); }}\n", n - 1)).collect();
    let stderr = run(dino().args(["-t", "-c", &format!("fun f0 {{ nil (); }}\n{functions}f299 ();")])).stderr;
    assert!(stderr.contains(" ... 200 lines left out\n") && stderr.ends_with("calling f299\n"), "{stderr}");
}

#[test]
fn exit_sets_the_status_and_can_be_traced() {
    let output = run(dino().args(["-t", "-c", "fun f { put (1); exit (3); put (2); } f (); put (3);"]));
    assert_eq!(output, Output { status: Some(3), stdout: "1".into(), stderr: ":1:41:calling f\n".into() });
}

#[test]
fn a_damaged_bytecode_file_is_refused_with_its_line() {
    let folder = Folder::new();
    let dump = run(dino().args(["-d", "-c", "putln (\"first\");"])).stdout;
    folder.write("edited.bc", dump.replace("\"first\"", "\"second\""));
    assert_eq!(run(folder.dino().args(["-i", "edited.bc"])), success("second\n"));

    let stderr = run(folder.dino().arg("edited.bc")).stderr;
    assert_eq!(stderr, "dino: error: `edited.bc` is a bytecode file: run it with -i\n");

    let line = 1 + dump.lines().position(|line| line.contains("call_builtin")).unwrap();
    folder.write("damaged.bc", dump.replace("call_builtin", "call_nothing"));
    let output = run(folder.dino().args(["-i", "damaged.bc"]));
    assert!(output.status == Some(1) && output.stderr.starts_with(&format!("damaged.bc:{line}:")), "{output:?}");
}

#[test]
fn a_reader_that_leaves_ends_the_program_quietly() {
    let mut command = dino();
    command.args(["-c", "for (var i = 0; i < 100000000; i++) putln (i); fputln (stderr, \"went on\");"]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap(), "0");
    let mut stderr = String::new();
    child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
    child.wait().unwrap();
    assert_eq!(stderr, "");
}

#[test]
fn output_that_cannot_be_written_is_an_error() {
    for flags in [&[][..], &["-d"]] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        let output = dino().args(flags).args(["-c", "putln (1);"]).stdout(full).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && stderr.contains("No space left"), "{flags:?}: {stderr}");
    }
}

#[test]
fn a_small_address_space_is_enough() {
    let script = "ulimit -v 200000 && exec \"$0\" -c 'putln (6 * 7);'";
    assert_eq!(run(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_dino")])), success("42\n"));
}
