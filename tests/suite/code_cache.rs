//! What one run leaves for the next, function by function, and how much C it takes.

use std::fs;

use crate::compiler_faults::mock_compiler;
use crate::support::{Folder, Output, run};

pub const SQUARES: &str = "fun squares (n) {\n  var total = 0;\n  for (var step = 0; step < n; step++)\n    \
                           total += step * step % 7;\n  total;\n}\n";
const CUBES: &str = "fun cubes (n) { var s = 0; for (var i = 0; i < n; i++) s += i * i * i % 11; s; }\n";

/// The value of one line in the report of `-s`.
#[track_caller]
pub fn row<'a>(report: &'a str, label: &str) -> &'a str {
    let value = report.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix(':'));
    value.unwrap_or_else(|| panic!("no {label:?} in\n{report}")).trim()
}

/// Gives the report of `-s`.
#[track_caller]
fn run_eagerly(folder: &Folder, file: &str, answer: &str) -> String {
    let Output { stdout, stderr, .. } =
        run(folder.dino().env("DINO_CACHE_DIR", "cache").args(["--jit=eager", "-s", file]));
    assert_eq!(stdout, answer, "{stderr}");
    stderr
}

fn origins(report: &str) -> [&str; 2] {
    ["From the cache", "Compiled"].map(|label| row(report, label))
}

/// The text of each unit that `--save-temps` shows for `program`.
fn saved_c(program: &str, flags: &[&str]) -> Vec<String> {
    let folder = Folder::new();
    folder.write("a.d", program);
    let output = run(folder.dino().args(flags).args(["--save-temps=temps", "a.d"]));
    assert_eq!(output, run(folder.dino().args(["--jit=off", "a.d"])));
    assert_eq!(output.status, Some(0), "{output:?}");
    let files = fs::read_dir(folder.path().join("temps")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| file.extension().unwrap() == "c").map(|file| fs::read_to_string(file).unwrap()).collect()
}

#[test]
fn after_an_edit_only_the_changed_function_is_compiled() {
    let (folder, program) = (Folder::new(), format!("{CUBES}{SQUARES}putln (squares (7000), \" \", cubes (11000));"));
    folder.write("a.d", &program);
    assert_eq!(row(&run_eagerly(&folder, "a.d", "14000 55000\n"), "From the cache"), "nothing");
    // The new line moves the other function too.
    folder.write("a.d", program.replace("% 11;", "% 2;\n"));
    assert_eq!(origins(&run_eagerly(&folder, "a.d", "14000 5500\n")), ["1 function (squares)", "1 function (cubes)"]);
}

#[test]
fn a_file_that_another_program_includes_starts_native() {
    let folder = Folder::new();
    folder.write("shared.d", SQUARES);
    folder.write("one.d", "include \"shared\";\nputln (squares (7000));");
    folder.write("other.d", format!("var n = 14000;\n{CUBES}include \"shared\";\nputln (squares (n));"));
    assert_eq!(origins(&run_eagerly(&folder, "one.d", "14000\n")), ["nothing", "1 function (squares)"]);
    assert_eq!(origins(&run_eagerly(&folder, "other.d", "28000\n")), ["1 function (squares)", "nothing"]);
}

#[test]
fn a_function_that_the_compiler_fails_on_is_given_up() {
    let folder = Folder::new();
    folder.write("a.d", format!("{SQUARES}putln (squares (7000000));"));
    let compiler = mock_compiler(&folder, "echo >> \"$here/runs\"; exit 1");
    let runs_so_far = || {
        let mut dino = folder.dino();
        dino.env("DINO_CACHE_DIR", folder.path().join("cache")).env("DINO_CC", &compiler).env("DINO_BACKGROUND", "1");
        assert_eq!(run(dino.arg("a.d")).stdout, "14000000\n");
        // What the run had no time to try, the detached process does. It holds this lock until it ends.
        let cache = fs::File::open(folder.path().join("cache")).unwrap();
        cache.lock().and_then(|()| cache.unlock()).unwrap();
        fs::read(folder.path().join("runs")).unwrap().len()
    };
    let first = runs_so_far();
    assert_eq!([runs_so_far(), runs_so_far()], [first, first]);
}

/// Twelve classes whose methods call each other through a site that sees them all.
fn mutual_recursion() -> String {
    let class = |n| {
        format!(
            "class node{n} (left, right) {{\n  fun value (depth) {{\n    if (depth == 0) return {n};\n    \
             (left.value (depth - 1) * {n} + right.value (depth - 1)) % 1009;\n  }}\n}}\n"
        )
    };
    let classes: String = (0..12).map(class).collect();
    let nodes: Vec<String> = (0..12).map(|n| format!("node{n} (nil, nil)")).collect();
    format!(
        "{classes}val nodes = [{}];\nvar sum = 0;\nfor (var round = 0; round < 600; round++) {{\n  \
         for (var i = 0; i < 12; i++) {{\n    nodes[i].left = nodes[(i + round) % 12];\n    \
         nodes[i].right = nodes[(i * 5 + round / 12) % 12];\n  }}\n  sum += nodes[round % 12].value (8);\n}}\nputln (sum);",
        nodes.join(", ")
    )
}

#[test]
fn mutual_recursion_through_twelve_classes_gives_little_c() {
    for mode in [&[][..], &["--jit=eager"]] {
        let units = saved_c(&mutual_recursion(), mode);
        assert!(units.iter().any(|unit| unit.contains("dino_value")), "no method was compiled");
        // Directives and indentation cost the compiler nothing.
        let lines = units.iter().flat_map(|unit| unit.lines()).map(str::trim).filter(|line| !line.starts_with("#line"));
        let size: usize = lines.map(str::len).sum();
        assert!(size < 1 << 20, "{mode:?}: {size} bytes of C");
    }
}

#[test]
fn saved_c_points_to_the_source_and_keeps_its_variable_names() {
    let c = saved_c(&format!("{SQUARES}putln (squares (700000));"), &[]).concat();
    let (directives, code): (Vec<&str>, Vec<&str>) =
        c.lines().map(str::trim).partition(|line| line.starts_with("#line "));
    assert!(directives.iter().any(|line| line.ends_with(" \"a.d\"")) && directives.contains(&"#line 4"), "{c}");
    // The quoted source has the names anyway.
    let code: Vec<&str> = code.into_iter().filter(|line| !line.starts_with("/*")).collect();
    for name in ["total", "step"] {
        let assigns = |line: &&str| line.split_once(" = ").is_some_and(|(target, _)| target.contains(name));
        assert!(code.iter().any(assigns), "no {name} in\n{c}");
    }
}
