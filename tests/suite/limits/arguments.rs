//! Every function of the library, and every operator, with arguments of every kind and size.

use super::dino_within;
use crate::support::{self, Folder};

/// These would do what their odd arguments say: run them, wait for them, or leave.
const OBEDIENT: [&str; 5] = ["exit", "system", "popen", "sleep", "chdir"];

const OPERATIONS: [&str; 31] = [
    "a + b",
    "a * b",
    "a / b",
    "a % b",
    "a << b",
    "a >>> b",
    "a & b",
    "a < b",
    "a == b",
    "a === b",
    "a @ b",
    "a in b",
    "a[b]",
    "a[b] = c",
    "[a : b]",
    "[1, a : b, c : d]",
    "tab [a : b, c : d]",
    "a[b:c:d]",
    "a[b:][:c]",
    "a[b:c] = d",
    "a[::b] = c[:]",
    "a[:] * b[::c] + d",
    "a[:][:] == b",
    ".+a[b:]",
    ".@a[:][:]",
    "vec (a, b)",
    "try (-a) + try (~a) + try (#a) + try (new a) + try (tab (a)) + try (vec (a))",
    "try (char (a)) + try (int (a)) + try (long (a)) + try (float (a))",
    "a (b, c)",
    "pmatch (a) { case [(b) : _, ...]: ; case tab [(b) : _, ...]: ; case c (...): ; }",
    "rmatch (a) { case b: ; }",
];

fn check(calls: impl Iterator<Item = String>) {
    let folder = Folder::new();
    let program = include_str!("odd_values.d").to_owned() + &calls.collect::<String>();
    let output = support::run(dino_within(&folder, 400).arg("--jit=off").arg(folder.write("odd.d", program)));
    let last: Vec<&str> = output.stderr.lines().rev().take(6).collect();
    assert_eq!(output.status, Some(0), "{last:#?}");
    assert!(!last.is_empty());
}

#[test]
fn the_library_takes_any_arguments() {
    for space in ["lang", "io", "sys", "math", "re", "text", "json", "csv", "yaep", "toml", "binary", "time"] {
        let listing = support::run_with_input(&mut support::dino(), &format!("help {space}\n")).stdout;
        let names = listing.split_whitespace().skip(1).filter(|name| !OBEDIENT.contains(name));
        check(names.map(|name| format!("strain (\"{space}.{name}\", {space}.{name});\n")));
    }
}

#[test]
fn the_functions_that_only_look_at_paths_take_any_arguments() {
    let names =
        "join split parts parent name stem extension normalize absolute relative resolve exists is_link matches read";
    check(names.split(' ').map(|name| format!("strain (\"path.{name}\", path.{name});\n")));
}

#[test]
fn the_operators_take_any_operands() {
    let call = |operation: &&str| format!("strain (`{operation}`, fun (a, b = 1, c = 2, d = 1) {{ {operation}; }});\n");
    check(OPERATIONS.iter().map(call));
}
