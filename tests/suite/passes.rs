//! Shows that each optimization of the JIT happens, in the printed SSA form of the scripts in `tests/passes`.
//!
//! A script's comments say what the passes do to some text: `removes:`, `leaves loops:` (it may remain outside them),
//! `fewer:`, `adds:`, `has:`, `in a row:` for two with a comma between, or `absent:` for what is not even built.
//! `expect:` gives a line of its output.

use std::fs;

use crate::support::{dino, root, run};

/// The lines of all graphs whose heading ends in `stage`.
fn lines_at<'a>(printed: &'a str, stage: &str) -> Vec<&'a str> {
    let mut is_wanted = false;
    let is_in_wanted_graph = |line: &&str| {
        if line.starts_with("; ") {
            is_wanted = line.ends_with(stage);
            return false;
        }
        is_wanted
    };
    printed.lines().filter(is_in_wanted_graph).collect()
}

#[test]
fn each_pass_does_what_its_script_says() {
    for entry in fs::read_dir(root().join("tests/passes")).unwrap() {
        let path = entry.unwrap().path();
        let output = run(dino().env("DINO_CACHE_DIR", "").args(["--jit=eager", "--print-ir"]).arg(&path));
        let [built, optimized] = ["as built", "optimized"].map(|stage| lines_at(&output.stderr, stage));
        assert!(!optimized.is_empty(), "{}: nothing was compiled\n{}", path.display(), output.stderr);
        let source = fs::read_to_string(&path).unwrap();
        let mut claims = 0;
        for (claim, text) in source.lines().filter_map(|line| line.split_once("// ")?.1.split_once(": ")) {
            let count = |lines: &[&str]| lines.iter().filter(|line| line.contains(text)).count();
            let is_in_loop = |lines: &[&str]| lines.iter().any(|line| line.starts_with('|') && line.contains(text));
            let holds = match claim {
                "expect" => output.stdout.trim_end() == text,
                "removes" => count(&built) > 0 && count(&optimized) == 0,
                "leaves loops" => is_in_loop(&built) && !is_in_loop(&optimized),
                "fewer" => count(&optimized) < count(&built),
                "adds" => count(&built) == 0 && count(&optimized) > 0,
                "has" => count(&optimized) > 0,
                "in a row" => text.split_once(", ").is_some_and(|(first, second)| {
                    optimized.windows(2).any(|pair| pair[0].contains(first) && pair[1].contains(second))
                }),
                "absent" => count(&built) == 0,
                _ => continue,
            };
            assert!(holds, "{}: {claim}: {text}\n{}{}", path.display(), output.stdout, output.stderr);
            claims += 1;
        }
        assert!(claims > 1, "{} says nothing of its graphs", path.display());
    }
}
