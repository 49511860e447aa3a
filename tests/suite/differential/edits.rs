//! Code that was cached for a program is never used where an edit has made it wrong.

use std::fs;
use std::ops::Range;
use std::os::unix::fs::DirBuilderExt;

use super::program;
use crate::code_cache::row;
use crate::support::{Folder, Output, run};

const MOST_WARMING_RUNS: usize = 8;

/// Each is a list of replacements, for `witness.d` and for the generated programs.
const EDITS: [(&str, &[(&str, &str)]); 6] = [
    ("fields reordered", &[("class pair (x, y)", "class pair (y, x)"), (" (x, y, next) {", " (y, x, next) {")]),
    (
        "a subclass added",
        &[
            ("/* base */", "use plain later rank;"),
            (
                "fun quote ",
                "class heir (x, y, next) { use shape former x, y, next later get; fun get (a) { 5; } }\nfun quote ",
            ),
            ("shape (2, 1.5, nil)", "heir (2, 1.5, nil)"),
        ],
    ),
    (
        "a destroy added",
        &[("/* members */", "fun destroy { destroyed++; }"), ("fun set (a) {} }", "fun set (a) {} fun destroy {} }")],
    ),
    (
        "a fiber added",
        &[(
            "/* fiber */",
            "fiber stop { wait (progress > 5000) is_stopped = 1; }\nstop ();\nputln (spin (2000000000));",
        )],
    ),
    (
        "a callee changed",
        &[
            ("callee (n) { n + 1; }", "callee (n) { n - 1; }"),
            ("return x + 0;", "return x + 1;"),
            ("(n / 2)", "(n / 4)"),
        ],
    ),
    ("a constant changed", &[("factor = 3", "factor = 4"), (" = 1;\n", " = 6;\n"), (" = 0.5;\n", " = 0.75;\n")]),
];

#[test]
fn edited_programs_agree() {
    check(0..3);
}

#[test]
fn edited_programs_that_reflect_agree() {
    check(20..23);
}

#[test]
fn edited_programs_with_fibers_agree() {
    check(10..13);
}

fn check(seeds: Range<u64>) {
    let (folder, original) = (Folder::new(), program::batch(seeds) + include_str!("witness.d"));
    folder.write("counter.d", include_str!("counter.d"));
    let run = |mode: &str, cache: &str| -> Output {
        let output = run(folder.dino().env("DINO_CACHE_DIR", cache).args(["-s", mode, "generated.d"]));
        assert_eq!(output.status, Some(0), "{mode} on the cache {cache:?}: {output:?}");
        output
    };

    folder.write("generated.d", &original);
    let before = run("--jit=off", "").stdout;
    let is_native = |_| {
        let Output { stdout, stderr, .. } = run("--jit=eager", "warm");
        assert_eq!(stdout, before);
        row(&stderr, "Compiled") == "nothing" && row(&stderr, "From the cache") != "nothing"
    };
    assert!((0..MOST_WARMING_RUNS).any(is_native), "every run compiles something");

    for (edit, replacements) in EDITS {
        // Each edit meets the code of the original.
        for file in fs::read_dir(folder.path().join("warm")).unwrap().map(Result::unwrap) {
            let copy = folder.path().join(edit);
            fs::DirBuilder::new().recursive(true).mode(0o700).create(&copy).unwrap();
            fs::copy(file.path(), copy.join(file.file_name())).unwrap();
        }
        folder.write(
            "generated.d",
            replacements.iter().fold(original.clone(), |text, (old, new)| text.replace(old, new)),
        );
        let (wanted, got) = (run("--jit=off", "").stdout, run("--jit=eager", edit));
        assert_ne!(wanted, before, "{edit}: stale code would not show");
        assert_eq!(got.stdout, wanted, "{edit}");
        // A program's first `destroy` or fiber may outdate all of its code.
        if !["a destroy added", "a fiber added"].contains(&edit) {
            assert_ne!(row(&got.stderr, "From the cache"), "nothing", "{edit}");
        }
    }
}
