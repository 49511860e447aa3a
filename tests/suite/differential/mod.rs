//! Generated programs give the same output however they are run. `docs/robustness.md` tells how to run many.

mod generator;
mod grammar;
mod program;
mod reduce;

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use crate::support::{self, Folder, Output};

/// So many programs share a file, and so a process and some of its compilations.
const BATCH: u64 = 10;

const REFERENCE: &str = "--jit=off --unoptimized";
const OPTIMIZED: &str = "--jit=off";
/// Each batch is run in one of these ways.
const NATIVE: [&str; 7] = [
    "--jit=eager",
    "--jit=eager --gc-stress",
    "--jit=eager",
    "--jit=always",
    "--jit=eager",
    "--jit=eager --unoptimized",
    "--jit=eager",
];

#[test]
fn generated_programs_agree() {
    let range = env::var("DINO_SEEDS").unwrap_or(format!("0..{}", BATCH * NATIVE.len() as u64));
    let (first, end) = range.split_once("..").expect("DINO_SEEDS is FIRST..END");
    let (first, end): (u64, u64) = (first.parse().unwrap(), end.parse().unwrap());
    let batches = (first..end).step_by(BATCH as usize).map(|start| start..end.min(start + BATCH));
    let faults: Vec<String> = batches.filter_map(check).inspect(|fault| eprintln!("{fault}")).collect();
    assert!(faults.is_empty(), "{} batches differ:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn generated_programs_run_natively_and_fail_guards() {
    let report = run(&program::batch(0..3), "--jit=eager -s", support::PATIENCE).stderr;
    assert!(report.contains("of a new type"), "{report}");
}

#[test]
fn a_fault_is_reduced_to_its_lines() {
    let reduced = reduce::reduce("a;\nif (b) {\nc;\nd;\n}\n{\ne;\n}\n", |text| text.contains("d;"));
    assert_eq!(reduced, "d;\n");
}

fn run(program: &str, flags: &str, patience: Duration) -> Output {
    let folder = Folder::new();
    let mut dino = env::var_os("DINO_BINARY").map_or_else(support::dino, Command::new);
    dino.env("DINO_CACHE_DIR", "").args(flags.split(' ')).arg(folder.write("generated.d", program));
    support::run_within(&mut dino, "", patience)
}

fn differs(program: &str, flags: &str, patience: Duration) -> bool {
    let wanted = run(program, REFERENCE, patience);
    wanted.status == Some(0) && run(program, flags, support::PATIENCE) != wanted
}

/// Tells of the first fault, and saves a program that shows it.
fn check(seeds: Range<u64>) -> Option<String> {
    let (mut text, native) = (program::batch(seeds.clone()), NATIVE[(seeds.start / BATCH) as usize % NATIVE.len()]);
    let wanted = run(&text, REFERENCE, support::PATIENCE);
    let flags = match wanted.status {
        Some(0) => [OPTIMIZED, native].into_iter().find(|flags| run(&text, flags, support::PATIENCE) != wanted)?,
        _ => REFERENCE,
    };
    let mut singles = seeds.clone().map(|seed| program::batch(seed..seed + 1));
    if let Some(single) = singles.find(|single| differs(single, flags, support::PATIENCE)) {
        // Without some of its lines, a program may never end.
        let still_differs = |text: &str| differs(text, flags, Duration::from_secs(2));
        text = if env::var_os("DINO_REDUCE").is_some() { reduce::reduce(&single, still_differs) } else { single };
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("differs-{}.d", seeds.start));
    fs::write(&path, text).unwrap();
    Some(format!("dino {flags} {}", path.display()))
}
