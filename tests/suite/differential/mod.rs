//! Generated programs give the same output however they are run. `docs/robustness.md` tells how to run many.

mod edits;
mod generator;
mod grammar;
pub mod program;
mod reduce;

use std::ops::Range;
use std::path::Path;
use std::time::Duration;
use std::{env, fs};

use crate::support::{self, Folder, Output, PATIENCE};

/// So many programs share a file, and so a process and some of its compilations.
const BATCH: u64 = 10;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Flags(&'static str),
    /// A second run, which starts from the code and the feedback that the first has cached.
    Again,
    FromBytecode,
}

const INTERPRETED: Way = Way::Flags("--jit=off");
const UNOPTIMIZED: Way = Way::Flags("--jit=off --unoptimized");
/// Each batch is run in one of these ways too.
const NATIVE: [Way; 7] = [
    Way::Flags("--jit=eager"),
    Way::Flags("--jit=eager --gc-stress"),
    Way::Again,
    Way::Flags("--jit=always"),
    Way::Flags("--jit=eager -m 4k"),
    Way::FromBytecode,
    Way::Flags("--jit=eager"),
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
    let report = run(&program::batch(0..5), Way::Flags("--jit=eager -s"), PATIENCE).stderr;
    assert!(report.contains("of a new type"), "{report}");
}

#[test]
fn a_fault_is_reduced_to_its_lines() {
    let reduced = reduce::reduce("a;\nif (b) {\nc;\nd;\n}\n{\ne;\n}\n", |text| text.contains("d;"));
    assert_eq!(reduced, "d;\n");
}

fn run(program: &str, way: Way, patience: Duration) -> Output {
    let folder = Folder::new();
    folder.write("generated.d", program);
    folder.write("counter.d", include_str!("counter.d"));
    let run = |flags: &str, cache: &str| {
        let mut dino = folder.dino();
        dino.env("DINO_CACHE_DIR", cache).arg("-t").args(flags.split(' '));
        support::run_within(&mut dino, "", patience)
    };
    match way {
        Way::Flags(flags) => run(&format!("{flags} generated.d"), ""),
        Way::Again => {
            let [first, second] = [(); 2].map(|()| run("--jit=eager generated.d", "cache"));
            if first == second { first } else { Output { stderr: format!("{first:?}"), ..second } }
        }
        Way::FromBytecode => {
            folder.write("generated.bc", run("-d generated.d", "").stdout);
            run("--jit=eager -i generated.bc", "")
        }
    }
}

fn agrees(wanted: &Output, program: &str, way: Way) -> bool {
    let got = run(program, way, PATIENCE);
    match way {
        // `!inline` leaves calls out of the stack, and a bytecode file has no lines to quote.
        UNOPTIMIZED | Way::FromBytecode => {
            (got.status, &got.stdout, got.stderr.lines().next())
                == (wanted.status, &wanted.stdout, wanted.stderr.lines().next())
        }
        _ => got == *wanted,
    }
}

fn has_run(output: &Output) -> bool {
    output.status == Some(0) || output.status == Some(1) && output.stderr.contains("run time error")
}

/// Tells of the first fault, and saves a program that shows it.
fn check(seeds: Range<u64>) -> Option<String> {
    let (mut text, native) = (program::batch(seeds.clone()), NATIVE[(seeds.start / BATCH) as usize % NATIVE.len()]);
    let wanted = run(&text, INTERPRETED, PATIENCE);
    let has_printed = |seed| wanted.stdout.lines().any(|line| line.starts_with(&format!("{seed}: ")));
    let way = match has_run(&wanted) && seeds.clone().all(has_printed) {
        true => [UNOPTIMIZED, native].into_iter().find(|&way| !agrees(&wanted, &text, way))?,
        false => INTERPRETED,
    };
    // Without some of its lines, a program may never end.
    let differs = |text: &str| {
        let wanted = run(text, INTERPRETED, Duration::from_secs(2));
        has_run(&wanted) && !agrees(&wanted, text, way)
    };
    if let Some(single) = seeds.clone().map(|seed| program::batch(seed..seed + 1)).find(|single| differs(single)) {
        text = if env::var_os("DINO_REDUCE").is_some() { reduce::reduce(&single, differs) } else { single };
    }
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("differs-{}.d", seeds.start));
    fs::write(&path, text).unwrap();
    fs::write(path.with_file_name("counter.d"), include_str!("counter.d")).unwrap();
    Some(format!("{way:?} differs on {}", path.display()))
}
