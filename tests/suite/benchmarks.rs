//! The benchmarks stay valid programs. Running them is left to `benchmarks/run.py`.

use crate::scripts::files_under;
use crate::support::{dino, root, run};

#[test]
fn every_benchmark_compiles() {
    let programs = files_under(&root().join("benchmarks"), "d");
    assert!(!programs.is_empty());
    for program in programs {
        let output = run(dino().arg("--check").arg(&program));
        assert_eq!(output.status, Some(0), "{}", output.stderr);
    }
}
