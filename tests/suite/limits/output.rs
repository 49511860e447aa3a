//! Output is either written or reported as lost.

use std::fs::File;
use std::process::Command;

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
