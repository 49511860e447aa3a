//! `-d` and `-i`. That every script survives the round trip is checked in `scripts`.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use dino::Source;
use dino::internals::{Compiled, names_in_bytecode};
use wait_timeout::ChildExt;

use crate::support::{self, Folder, root, run};

/// A damaged program may well loop for ever, which is no fault of ours.
const LONG_ENOUGH: Duration = Duration::from_millis(700);

#[test]
fn the_documented_file_runs() {
    let (folder, page) = (Folder::new(), fs::read_to_string(root().join("docs/bytecode.md")).unwrap());
    folder.write("count.dbc", page.split("```dbc\n").nth(1).unwrap().split("```").next().unwrap());
    for flag in ["--jit=off", "--jit=always"] {
        assert_eq!(run(folder.dino().args([flag, "-i", "count.dbc"])).stdout, "0\n1\n2\n");
    }
}

#[test]
fn an_edit_takes_effect_and_a_bad_one_is_refused_on_its_line() {
    let folder = Folder::new();
    let dump =
        run(folder.dino().args(["-d", "-c", "var n = 12345; for (var i = 0; i < #argv; i++) n += i; putln (n);"]));
    let edited = |new: &str| {
        folder.write("edited.dbc", dump.stdout.replace(", 12345", new));
        run(folder.dino().args(["-i", "edited.dbc", "a", "b"]))
    };
    assert_eq!(edited(", 7").stdout, "8\n");
    // The file still says that the addition's operands are ints.
    assert_eq!(edited(", 0.5").stdout, "1.5\n");
    assert!(edited(", nil").stderr.contains("run time error - optype"));
    let line = dump.stdout.lines().position(|line| line.contains(", 12345")).unwrap() + 1;
    let refused = edited(", r99");
    assert!(refused.status == Some(1) && refused.stderr.starts_with(&format!("edited.dbc:{line}:")), "{refused:?}");
}

/// `format-N.dbc` is what the release with that format wrote for `format-N.d`. It is never written again.
#[test]
fn a_file_of_each_release_still_runs() {
    for name in ["format-1.dbc", "format-2.dbc"] {
        let stored = root().join("tests/bytecode").join(name);
        let expected = fs::read_to_string(stored.with_extension("out")).unwrap();
        for flag in ["--jit=off", "--jit=always", "--gc-stress"] {
            let output = run(support::dino().args([flag, "-i"]).arg(&stored));
            assert_eq!((output.status, &output.stdout), (Some(0), &expected), "{name} {flag}: {}", output.stderr);
        }
    }
}

/// A stored file may use any instruction or library name of its release, so `released.names` only grows. Before a
/// release, add the new lines of `target/tmp/released.names`, which this test writes.
#[test]
fn every_name_that_a_stored_file_may_use_is_kept() {
    let names: BTreeSet<_> = names_in_bytecode().into_iter().map(|name| name + "\n").collect();
    fs::write(concat!(env!("CARGO_TARGET_TMPDIR"), "/released.names"), String::from_iter(names.clone())).unwrap();
    let released = include_str!("../bytecode/released.names").split_inclusive('\n');
    let lost: Vec<_> = released.filter(|&name| !names.contains(name)).collect();
    assert!(lost.is_empty(), "stored files may use {lost:?}");
}

/// Changes one thing, mostly into something else of its kind, so that many results get past the verifier.
fn mutate(lines: &mut Vec<String>, random: &mut fastrand::Rng) {
    let at = random.usize(..lines.len());
    let words = |line: &str| -> Vec<String> {
        let code = line.split([';']).next().unwrap().split(" at ").next().unwrap();
        code.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let mut own = words(&lines[at]);
    match random.u8(..12) {
        _ if own.is_empty() => {}
        0 => drop(lines.remove(at)),
        1 => lines.swap(at, at.saturating_sub(random.usize(1..4))),
        2 => lines.insert(at, lines[at].clone()),
        3..6 => {
            let (names, name) = (names_in_bytecode(), own[0].split('.').next().unwrap());
            let instructions = || names.iter().filter_map(|line| line.split_once(' '));
            let Some((_, kinds)) = instructions().find(|known| known.0 == name) else { return };
            let alike: Vec<_> = instructions().filter(|other| other.1 == kinds).collect();
            own[0] = random.choice(alike).unwrap().0.to_owned();
            lines[at] = own.join(" ");
        }
        _ => {
            let old = &own[random.usize(..own.len())];
            let class = |word: &str| word.chars().next().filter(|first| !first.is_ascii_digit());
            let constants =
                ["nil", "0", "-1", "3", "2.5", "'x'", "\"\"", "\"s\"", "5L", "type.int", "unassigned", "r1"];
            let reach = if old.starts_with(['r', 'L']) { 15 } else { lines.len() };
            let near = lines.iter().skip(at.saturating_sub(reach)).take(2 * reach).flat_map(|line| words(line));
            let alike: Vec<String> = near.filter(|word| class(word) == class(old)).collect();
            let new =
                if random.u8(..4) == 0 { random.choice(constants).map(str::to_owned) } else { random.choice(alike) };
            lines[at] = lines[at].replacen(&format!(" {old}"), &format!(" {}", new.unwrap_or_default()), 1);
        }
    }
}

/// `DINO_MUTATIONS=FIRST..END` chooses the seeds, for a longer search.
#[test]
fn damaged_files_are_refused_or_run_without_a_crash() {
    let seeds = env::var("DINO_MUTATIONS").unwrap_or_else(|_| "0..250".to_owned());
    let (first, end) = seeds.split_once("..").unwrap();
    let dump = run(support::dino().arg("-d").arg(root().join("tests/bytecode/varied.d"))).stdout;
    let (folder, mut accepted, mut crashes) = (Folder::new(), 0, Vec::new());
    for seed in first.parse::<u64>().unwrap()..end.parse().unwrap() {
        let (mut lines, mut random) = (dump.lines().map(str::to_owned).collect(), fastrand::Rng::with_seed(seed));
        (0..random.u8(1..4)).for_each(|_| mutate(&mut lines, &mut random));
        let file = folder.write("damaged.dbc", lines.join("\n"));
        if Compiled::new(&Source::Bytecode(file.clone()), &Default::default()).is_none() {
            continue;
        }
        accepted += 1;
        let flag = match seed % 25 {
            0 => "--jit=always",
            turn if turn % 2 == 0 => "--gc-stress",
            _ => "--jit=off",
        };
        let mut dino = folder.dino();
        dino.args([flag, "-i"]).arg(&file).env("DINO_CACHE_DIR", "");
        let mut child = dino.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        match child.wait_timeout(if flag == "--jit=always" { 20 * LONG_ENOUGH } else { LONG_ENOUGH }).unwrap() {
            Some(status) if !matches!(status.code(), Some(0 | 1)) => {
                let kept = format!("{}/crash-{seed}.dbc", env!("CARGO_TARGET_TMPDIR"));
                fs::copy(file, &kept).unwrap();
                crashes.push(format!("dino {flag} -i {kept}: {status}"));
            }
            Some(_) => {}
            None => drop(child.kill().and_then(|()| child.wait()).unwrap()),
        }
    }
    assert!(crashes.is_empty(), "{}", crashes.join("\n"));
    assert!(accepted > 0, "no damaged file got as far as running");
}
