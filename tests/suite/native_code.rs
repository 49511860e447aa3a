//! Hot code really runs as a shared object in a memfd, and `--save-temps` shows its source.

use std::fs;
use std::process::Command;

use crate::support::{Folder, dino, run};

/// Each function loops until its calls stop coming from the interpreter, and gives the address that they then come
/// from. The map of the process's memory follows.
const WHERE_AM_I: &str = r#"%{
__attribute__((always_inline)) static inline long caller(void) { return (long)__builtin_return_address(0); }
%}
extern caller (): int;
caller (); // This call binds it.
val interpreter = caller ();
fun first (n) { for (;;) { val here = caller (); if (here != interpreter) return [n + 1, here]; } }
fun second (n) { for (;;) { val here = caller (); if (here != interpreter) return [n * 2, here]; } }
fun show (result) { putln (result[0], " ", result[1]); }
show ([0, interpreter]);
show (first (10));
show (second (10));
put (fgetf (open ("/proc/self/maps", "r")));"#;

#[test]
fn two_units_loaded_in_turn_each_run_their_own_code_from_a_memfd() {
    let output = run(dino().env("DINO_CACHE_DIR", "").args(["-c", WHERE_AM_I]));
    assert_eq!(output.status, Some(0), "{output:?}");
    let lines: Vec<&str> = output.stdout.lines().collect();
    let (reports, mappings) = lines.split_at(3);
    let wanted = [("0", "/dino"), ("11", "/memfd:dino-first"), ("20", "/memfd:dino-second")];
    for (report, (answer, file)) in reports.iter().zip(wanted) {
        let (given, address) = report.split_once(' ').unwrap();
        let holds_it = |mapping: &&&str| {
            let mut bounds = mapping.split(['-', ' ']).map(|bound| u64::from_str_radix(bound, 16).unwrap());
            (bounds.next().unwrap()..bounds.next().unwrap()).contains(&address.parse::<u64>().unwrap())
        };
        let mapping = mappings.iter().find(holds_it).unwrap();
        assert!(given == answer && mapping.contains(file), "{given} came from {mapping}");
    }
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

#[test]
fn a_loop_too_long_to_compile_is_reported() {
    let program = format!("var s = 1;\nfor (var i = 0; i < 3000; i++) {{ {} }}\nputln (s);", "s = s ^ i;".repeat(3000));
    let output = run(Folder::new().dino().args(["--jit=eager", "-s", "-c", &program]));
    assert_eq!(output.stdout, "1\n");
    assert!(output.stderr.contains("Never compiled") && output.stderr.contains(":2: hot"), "{}", output.stderr);
}
