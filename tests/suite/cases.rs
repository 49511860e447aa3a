//! Runs `tests/cases/AREA/NAME.d`: whole programs, and programs too heavy for `--gc-stress`.
//!
//! `NAME.out` is the exact output, and `NAME.in` the input, if any. `// args:` and `// exit:` are as in a script.

use std::fs;
use std::process::Stdio;

use crate::scripts::files_under;
use crate::support::{Folder, root};

fn check(area: &str, mode: &str) {
    let programs = files_under(&root().join("tests/cases").join(area), "d");
    assert!(!programs.is_empty());
    for program in programs {
        let (text, folder) = (fs::read_to_string(&program).unwrap(), Folder::new());
        let setting = |key| text.lines().find_map(|line| line.strip_prefix(key));
        let input = fs::File::open(program.with_extension("in")).map_or(Stdio::null(), Stdio::from);
        let arguments = setting("// args:").unwrap_or("").split_whitespace();
        let output = folder.dino().arg(mode).arg(&program).args(arguments).stdin(input).output().unwrap();
        let context = format!("{}: {}", program.display(), String::from_utf8_lossy(&output.stderr));
        let status = setting("// exit:").map_or(0, |status| status.trim().parse().unwrap());
        assert_eq!(output.status.code(), Some(status), "{context}");
        assert!(output.stdout == fs::read(program.with_extension("out")).unwrap(), "wrong output from {context}");
    }
}

#[test]
fn programs_interpreted() {
    check("programs", "--jit=off");
}

#[test]
fn programs_native() {
    check("programs", "--jit=always");
}

#[test]
fn robustness_by_default() {
    check("robustness", "--jit=auto");
}

#[test]
fn robustness_native() {
    check("robustness", "--jit=always");
}
