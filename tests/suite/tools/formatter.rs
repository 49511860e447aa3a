use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::differential::program;
use crate::scripts::files_under;
use crate::support::{Folder, dino, root, run, run_with_input};

fn formatted(text: &str) -> String {
    let output = run_with_input(dino().args(["--format", "-"]), text);
    assert_eq!((output.status, &*output.stderr), (Some(0), ""));
    output.stdout
}

#[test]
fn the_style() {
    let tidy = include_str!("tidy.d");
    assert_eq!(formatted(include_str!("untidy.d")), tidy);
    assert_eq!(formatted(tidy), tidy);
}

/// The formatter itself compares the tokens and the comments before and after, and fails if they differ.
#[test]
fn every_file_is_formatted_once_and_for_all() {
    let folder = Folder::new();
    let files = ["benchmarks", "examples", "src", "tests"].iter().flat_map(|part| files_under(&root().join(part), "d"));
    for (index, file) in files.enumerate() {
        folder.write(&format!("{index}-{}", file.file_name().unwrap().display()), fs::read(&file).unwrap());
    }
    let first = run(folder.dino().args(["--format", "."]));
    assert!(!first.stderr.contains("cannot be formatted"), "{}", first.stderr);
    let second = run(folder.dino().args(["--format", "--check", "."]));
    assert_eq!((second.stdout, second.stderr), (String::new(), first.stderr));
}

#[test]
fn generated_programs_keep_their_meaning() {
    let folder = Folder::new();
    folder.write("counter.d", include_str!("../differential/counter.d"));
    let outcome = |text: &str| run(folder.dino().arg("--jit=off").arg(folder.write("generated.d", text))).stdout;
    for first in (0..60).step_by(10) {
        // A column is the one thing that a program can tell of its layout.
        let original = program::batch(first..first + 10).replace("backtrace (e)[0][\"column\"]", "0");
        let once = formatted(&original);
        assert_eq!(formatted(&once), once);
        assert_eq!(outcome(&once), outcome(&original));
    }
}

#[test]
fn check_shows_a_diff_and_changes_nothing() {
    let folder = Folder::new();
    let path = folder.write("a.d", "f(1);\n");
    let output = run(folder.dino().args(["--format", "a.d", "--check"]));
    assert_eq!((output.status, &*output.stdout), (Some(1), "--- a.d\n+++ a.d\n@@ -1 +1 @@\n-f(1);\n+f (1);\n"));
    assert_eq!(fs::read(path).unwrap(), b"f(1);\n");
}

#[test]
fn a_file_keeps_all_but_its_spacing() {
    let folder = Folder::new();
    let cases: [(&[u8], &[u8]); 4] = [
        (b"\xef\xbb\xbff(1);\r\ng(2);", b"\xef\xbb\xbff (1);\r\ng (2);\r\n"),
        (b"// -*- coding: latin1 -*-\nf(\"\xe9\");", b"// -*- coding: latin1 -*-\nf (\"\xe9\");\n"),
        (b"f(1);\ng(2", b"f(1);\ng(2"),
        (b"#!/usr/bin/env dino\nf(1);", b"#!/usr/bin/env dino\nf (1);\n"),
    ];
    let paths: Vec<_> =
        cases.iter().enumerate().map(|(index, case)| folder.write(&format!("{index}.d"), case.0)).collect();
    fs::set_permissions(&paths[3], fs::Permissions::from_mode(0o751)).unwrap();
    symlink("3.d", folder.path().join("link")).unwrap();
    let output = run(folder.dino().args(["--format", "0.d", "1.d", "2.d", "link"]));
    assert!(output.status == Some(1) && output.stderr.starts_with("2.d:2:"), "{output:?}");
    paths.iter().zip(cases).for_each(|(path, case)| assert_eq!(fs::read(path).unwrap(), case.1));
    assert_eq!(fs::metadata(&paths[3]).unwrap().permissions().mode() & 0o777, 0o751);
    assert!(folder.path().join("link").is_symlink());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 5);
}
