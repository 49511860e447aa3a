//! Hot code really runs as a shared object in a memfd, and `--save-temps` shows its source.

use std::fs;
use std::process::Command;

use crate::support::{Folder, run};

/// Prints the address that each of two functions makes a call from, and then the map of the process's memory.
const WHERE_AM_I: &str = r#"%{
__attribute__((always_inline)) static inline long caller(void) { return (long)__builtin_return_address(0); }
%}
extern caller (): int;
fun first (n) !jit { [n + 1, caller ()]; }
fun second (n) !jit { [n * 2, caller ()]; }
fun show (f) {
  for (var i = 0; i < 100; i++) f (i); // Native code calls only the externs that the interpreter has called.
  val [answer, address] = f (10);
  putln (answer, " ", address);
}
val functions = [first, second];
for (var i = 0; i < 2; i++) show (functions[i]);
put (fgetf (open ("/proc/self/maps", "r")));"#;

/// Each function's answer, and the file that its code is mapped from.
fn answers_and_files(folder: &Folder, mode: &str) -> Vec<(String, String)> {
    let output = run(folder.dino().env("DINO_CACHE_DIR", "cache").args([mode, "-c", WHERE_AM_I]));
    assert_eq!(output.status, Some(0), "{output:?}");
    let file_at = |address: u64| {
        let holds = |mapping: &&str| {
            let mut bounds = mapping.split(['-', ' ']).map(|bound| u64::from_str_radix(bound, 16).unwrap());
            (bounds.next().unwrap()..bounds.next().unwrap()).contains(&address)
        };
        let mapping = output.stdout.lines().skip(2).find(holds).unwrap();
        mapping[mapping.find('/').unwrap()..].to_owned()
    };
    let reports = output.stdout.lines().take(2).map(|line| line.split_once(' ').unwrap());
    reports.map(|(answer, address)| (answer.to_owned(), file_at(address.parse().unwrap()))).collect()
}

#[test]
fn two_units_loaded_in_turn_each_run_their_own_code_from_a_memfd() {
    let folder = Folder::new();
    let native = answers_and_files(&folder, "--jit=hints");
    assert_eq!([&native[0].0, &native[1].0], ["11", "20"]);
    assert!(
        native[0].1.starts_with("/memfd:dino-first") && native[1].1.starts_with("/memfd:dino-second"),
        "{native:?}"
    );
    let interpreted = answers_and_files(&folder, "--jit=off");
    assert!(interpreted.iter().all(|(_, file)| file.ends_with("/dino")), "{interpreted:?}");
}

#[test]
fn saved_c_names_the_function_quotes_its_lines_and_compiles_by_its_own_command() {
    let folder = Folder::new();
    let program = "fun triangle (n) !jit {\n  var sum = 0;\n  for (var i = 1; i <= n; i++)\n    sum += i; /* all */\n  sum;\n}\n\
        putln (triangle (4));";
    folder.write("a.d", program);
    let output = run(folder.dino().args(["--save-temps=my temps", "a.d"]));
    assert_eq!((&*output.stdout, &*output.stderr), ("10\n", ""));
    let mut files = fs::read_dir(folder.path().join("my temps")).unwrap().map(|entry| entry.unwrap().path());
    let source = files.find(|file| file.extension().unwrap() == "c").unwrap();
    let text = fs::read_to_string(&source).unwrap();
    for wanted in ["dino_triangle", "a.d:3: for (var i = 1; i <= n; i++)", "a.d:4: sum += i;"] {
        assert!(text.contains(wanted), "no {wanted:?} in\n{text}");
    }
    let object = source.with_extension("so");
    fs::remove_file(&object).unwrap();
    let command = text.lines().next().unwrap().strip_prefix("// ").unwrap();
    assert_eq!(run(Command::new("sh").args(["-c", command])).status, Some(0));
    assert!(object.exists());

    let refused = run(folder.dino().args(["--save-temps=a.d/below", "a.d"]));
    assert!(refused.stdout.is_empty() && refused.stderr.contains("cannot make `a.d/below`"), "{refused:?}");
}
