//! Every function of the library, and every operator, with arguments of every kind and size.

use std::process::Stdio;

use super::dino_within;
use crate::support::{self, Folder};

/// These would do what their odd arguments say: run them, wait for them, or leave.
const OBEDIENT: [&str; 5] = ["exit", "system", "popen", "sleep", "chdir"];

const SPACES: [&str; 12] = ["lang", "io", "sys", "math", "re", "text", "json", "csv", "yaep", "toml", "binary", "time"];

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

fn library_names(space: &str) -> Vec<String> {
    let listing = support::run_with_input(&mut support::dino(), &format!("help {space}\n")).stdout;
    let names = listing.split_whitespace().skip(1).filter(|name| !OBEDIENT.contains(name));
    names.map(|name| format!("{space}.{name}")).collect()
}

#[test]
fn the_library_takes_any_arguments() {
    for space in SPACES {
        check(library_names(space).iter().map(|name| format!("strain (\"{name}\", {name});\n")));
    }
}

/// Each of the values takes most of the heap, so a plain copy of one outside it would end the process.
#[test]
fn the_largest_values_abort_nothing() {
    let values = [
        "[100000000 : '\\xe9']",
        "[100000000 : '1']",
        "[25000000 : '\\u0416']",
        "[12000000 : 1]",
        "[6000000 : \"a\"]",
        "tab ([1500000 : 0])",
    ];
    let mut functions: Vec<String> = OPERATIONS.map(|it| format!("fun (a, b = 1, c = 2, d = 1) {{ {it}; }}")).into();
    functions.extend(SPACES.into_iter().flat_map(library_names));
    for value in values {
        let mut program = format!(
            "val huge = final {value};
             fun strain (name, f) {{
               if (type (f) != fun) return;
               fputln (stderr, name);
               for (val rest in tab [[huge], [huge, huge], [\"a\", huge], [huge, \"a\"], [huge, \"a\", \"b\"], [\"a\", huge, \"b\"]])
                 try (#rest == 1 ? f (rest[0]) : #rest == 2 ? f (rest[0], rest[1]) : f (rest[0], rest[1], rest[2]));
             }}\n"
        );
        program.extend(functions.iter().map(|function| format!("strain (`{function}`, {function});\n")));
        let folder = Folder::new();
        let mut dino = dino_within(&folder, 400);
        dino.arg("--jit=off").arg(folder.write("huge.d", program)).env_remove("RUST_BACKTRACE");
        dino.stdin(Stdio::null()).stdout(Stdio::null());
        let output = dino.output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(0), "{value}: {:#?}", said.lines().rev().take(4).collect::<Vec<_>>());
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
