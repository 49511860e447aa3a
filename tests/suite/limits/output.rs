//! Output is either written or reported as lost.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal};

use crate::support::{self, Folder};

#[test]
fn output_before_an_error_is_kept() {
    for ending in
        ["1 / 0;", "exit (3);", "fun f { 1 + f (); } f ();", "wait (0);", "class c { fun destroy { 1 / 0; } } c ();"]
    {
        let folder = Folder::new();
        let program = format!("val file = open (\"kept\", \"w\"); fput (file, \"a\"); put (\"b\"); {ending}");
        let output = support::run(folder.dino().args(["-c", &program]));
        assert!(output.stdout == "b" && matches!(output.status, Some(1 | 3)), "{ending}: {output:?}");
        assert_eq!(std::fs::read_to_string(folder.path().join("kept")).unwrap(), "a");
    }
}

#[test]
fn a_full_disk_is_an_error() {
    let writes = [
        "fput (file, [100000 : 'x']);",
        "fput (file, 1); flush (file);",
        "fput (file, 1); close (file);",
        "fput (file, 1); seek (file, 0, \"s\");",
        "fput (file, 1);",
        "fput (file, 1); exit (0);",
        "fput (file, 1); file = nil; gc ();",
        "put (1);",
        "put (1); exit (0);",
        "put (1); sys.system (\"true\");",
        "put (1); pclose (popen (\"true\", \"r\"));",
        "put (1); try (getln (), eof);",
        "for (;;) putln (1);",
    ];
    for write in writes {
        let mut dino = support::dino();
        dino.args(["-c", &format!("var file = open (\"/dev/full\", \"w\"); {write}")]);
        let output = dino.stdout(File::create("/dev/full").unwrap()).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("enospc"), "{write}: {message}");
    }
}

#[test]
fn a_limit_on_file_size_is_an_error() {
    let folder = Folder::new();
    let program = "val file = open (\"big\", \"w\"); putln (try (fput (file, [100000 : 'x']), sys.efbig));";
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -f 8; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_dino"), "-c", program]);
    assert_eq!(support::run(shell.current_dir(folder.path())).stdout, "0\n");
}

#[test]
fn closed_or_full_standard_streams_kill_nothing() {
    for redirection in [">&-", "2>&-", "2>/dev/full", "<&- >&- 2>&-"] {
        for program in ["putln (1); fputln (stderr, 1); getln ();", "syntax error"] {
            let mut shell = Command::new("sh");
            shell.args([
                "-c",
                &format!("exec \"$@\" {redirection}"),
                "sh",
                env!("CARGO_BIN_EXE_dino"),
                "-s",
                "-c",
                program,
            ]);
            assert_eq!(support::run(&mut shell).status, Some(1), "{program} {redirection}");
        }
    }
}

/// The lines of a program whose reader starts only when the pipe is full, after `meanwhile`.
fn read_late(program: &str, is_blocking: bool, meanwhile: impl FnOnce(&std::process::Child)) -> Vec<String> {
    let (reader, writer) = std::io::pipe().unwrap();
    rustix::io::ioctl_fionbio(&writer, !is_blocking).unwrap();
    let mut child = support::dino().args(["-c", program]).stdout(writer).spawn().unwrap();
    let is_asleep = || std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap().contains(") S ");
    while rustix::io::ioctl_fionread(&reader).unwrap() < 20_000 || !is_asleep() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    meanwhile(&child);
    let lines = std::io::read_to_string(reader).unwrap().lines().map(str::to_owned).collect();
    assert!(child.wait().unwrap().success());
    lines
}

#[test]
fn a_non_blocking_pipe_gets_all_the_output() {
    let lines = read_late("for (var i = 0; i < 50000; i++) putln (i);", false, |_| {});
    assert_eq!(lines, (0..50_000).map(|number| number.to_string()).collect::<Vec<_>>());
}

#[test]
fn a_signal_during_a_blocked_write_loses_nothing() {
    let program = "var i = 0; try { for (;; i++) putln (i); } catch (sys.sigterm) { putln (\"last\"); }";
    let terminate = |child: &_| rustix::process::kill_process(Pid::from_child(child), Signal::TERM).unwrap();
    let mut lines = read_late(program, true, terminate);
    assert_eq!(lines.pop().unwrap(), "last");
    assert!(lines.iter().zip(0..).all(|(line, number): (_, i32)| *line == number.to_string()));
}

#[test]
fn a_non_blocking_input_is_waited_for() {
    let (reader, mut writer) = std::io::pipe().unwrap();
    rustix::io::ioctl_fionbio(&reader, true).unwrap();
    let mut dino = support::dino();
    let mut child =
        dino.args(["-c", "put (1); putln (getln ());"]).stdin(reader).stdout(Stdio::piped()).spawn().unwrap();
    let mut output = child.stdout.take().unwrap();
    // The question comes out before the wait for its answer.
    output.read_exact(&mut [0]).unwrap();
    writer.write_all(b"answer\n").unwrap();
    assert_eq!(std::io::read_to_string(output).unwrap(), "answer\n");
    assert!(child.wait().unwrap().success());
}

#[test]
fn both_outputs_keep_their_order_in_one_pipe() {
    let mut shell = Command::new("sh");
    let program = "putln (1); fputln (stderr, 2); putln (3); 1 / 0;";
    shell.args(["-c", "\"$@\" 2>&1", "sh", env!("CARGO_BIN_EXE_dino"), "-c", program]);
    assert!(support::run(&mut shell).stdout.starts_with("1\n2\n3\n:1:"));
}

#[test]
fn files_are_written_out_when_c_code_exits() {
    let folder = Folder::new();
    let program = "%{\n#include <stdlib.h>\nvoid leave (void) { exit (0); }\n%}\nextern leave (): nil; val file = open (\"kept\", \"w\"); fput (file, 1); put (2); leave ();";
    assert_eq!(support::run(folder.dino().args(["-c", program])).stdout, "2");
    assert_eq!(std::fs::read_to_string(folder.path().join("kept")).unwrap(), "1");
}

#[test]
fn an_argument_that_is_not_utf8_names_its_file() {
    let (folder, name) = (Folder::new(), std::ffi::OsStr::from_bytes(b"men\xfa"));
    std::fs::write(folder.path().join(name), "in ").unwrap();
    let output =
        folder.dino().args(["-c", "put (fgetf (open (argv[0], \"r\")), argv[0]);"]).arg(name).output().unwrap();
    assert_eq!(output.stdout, b"in men\xfa");
}
