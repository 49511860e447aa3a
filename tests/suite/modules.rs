//! `import`, which takes several files.

use crate::support::{self, Folder, Output};

const IDS: &str = "put (\"<ids>\"); var count = 0; pub val start = 1; pub var step = 1;
pub fun next { count += step; count; }
pub class tagged () { fun tag { next (); } }";

fn project() -> Folder {
    let folder = Folder::new();
    folder.write("lib/ids.d", IDS);
    folder.write("lib/shapes.d", "import ids; var count = 100; pub class shape () { val id = ids.next () + count; }");
    folder
}

fn run(folder: &Folder, main: &str) -> Output {
    support::run(folder.dino().arg(folder.write("main.d", main).file_name().unwrap()))
}

#[test]
fn a_module_runs_once_and_has_its_own_top_level() {
    let folder = project();
    let main = "put (\"<main>\"); import \"lib/shapes\", \"lib/../lib/ids.d\" as serial; expose shapes.shape;
        var count = 7; class mine () { use serial.tagged; }
        serial.step = 2; put (shape ().id, \" \", serial.next (), \" \", mine ().tag (), \" \", count);";
    assert_eq!(run(&folder, main).stdout, "<main><ids>102 4 6 7");
    for mode in ["--jit=always", "--gc-stress"] {
        assert_eq!(support::run(folder.dino().args([mode, "main.d"])).stdout, "<main><ids>102 4 6 7");
    }
    let dump = support::run(folder.dino().args(["-d", "main.d"])).stdout;
    assert!(!dump.lines().any(|line| line.contains("get_member") && line.contains("\"next\"")), "{dump}");
    let elsewhere = Folder::new();
    let file = elsewhere.write("main.dbc", dump);
    assert_eq!(support::run(elsewhere.dino().arg("-i").arg(file)).stdout, "<main><ids>102 4 6 7");
}

#[test]
fn the_first_import_that_is_executed_runs_it() {
    let main = "fun lazy { import \"lib/ids\"; ids.next (); } if (0) { import \"lib/ids\"; }
        put (\"a\"); put (lazy (), lazy ()); import \"lib/ids\"; put (ids.next ());";
    assert_eq!(run(&project(), main).stdout, "a<ids>123");
}

#[test]
fn a_module_is_a_value_as_an_obj_is() {
    let main =
        "import \"lib/ids\"; fun ask (m) { put (m.next (), try (m.count, accessop)); } ask (ids); put (ids.next ());";
    assert_eq!(run(&project(), main).stdout, "<ids>102");
}

#[test]
fn the_library_can_be_imported() {
    let main = "import math as m, ieee; put (m.sqrt (4), ieee.ieees.single () != nil);";
    assert_eq!(run(&Folder::new(), main).stdout, "21");
}

#[test]
fn mistakes_are_compile_errors() {
    let folder = project();
    folder.write("peek.d", "putln (secret); return;");
    folder.write("first.d", "import second;");
    folder.write("second.d", "import first;");
    for (main, message) in [
        ("import \"lib/ids\"; ids.count;", "main.d:1:22: error: `count` is private to `ids`"),
        ("import \"lib/ids\"; expose ids.count;", "`count` is private to `ids`"),
        ("import \"lib/ids\"; ids.start = 2;", "cannot assign to `start`, which is a `val`"),
        ("import \"lib/ids\"; ids.nxt ();", "`ids` has no member `nxt`"),
        ("import \"lib/shapes\"; ids.next ();", "`ids` is not declared"),
        ("val secret = 1; import peek;", "peek.d:1:8: error: `secret` is not declared"),
        ("import peek;", "peek.d:1:17: error: `return` can stand only in a function"),
        ("import peek;", "main.d:1:8: note: imported from here"),
        ("import first;", "a cycle: `first.d` imports `second.d` imports `first.d`"),
        ("import absent;", "cannot find `absent.d` to import"),
        ("import \"my-file\";", "expected `as` and a name"),
    ] {
        let output = run(&folder, main);
        assert!(output.stdout.is_empty() && output.stderr.contains(message), "{main}: {output:?}");
    }
}

#[test]
fn each_module_has_its_own_inline_c() {
    let folder = Folder::new();
    for (name, number) in [("one", 1), ("two", 2)] {
        let c = format!("%{{ val_t plain (int count, val_t *values) {{ return dino_int ({number}); }}");
        let typed = format!("static long typed (void) {{ return {number}; }} %}}");
        folder.write(&format!("{name}.d"), format!("{c}\n{typed}\npub extern plain (), typed (): int;"));
    }
    let output = run(&folder, "import one, two; put (two.plain (), one.plain (), two.typed (), one.typed ());");
    assert_eq!((output.stdout.as_str(), output.stderr.as_str()), ("2121", ""));
}

#[test]
fn the_repl_keeps_a_module_across_inputs() {
    let inputs = "import \"lib/ids\"; oops;\nimport \"lib/ids\";\nids.next ()\nimport \"lib/shapes\";\nshapes.shape ()\n\
        class mine () { use ids.tagged; }\nmine ().tag ()\n";
    let output = support::run_with_input(&mut project().dino(), inputs);
    assert_eq!(output.stdout.replace("dino> ", ""), "<ids>1\nshape (id = 102)\n3\n", "{}", output.stderr);
}

#[test]
fn a_case_that_declares_true_gets_a_warning() {
    let output = run(&Folder::new(), "pmatch (0) { case true: put (true); }");
    assert_eq!((output.status, output.stdout.as_str()), (Some(0), "0"));
    assert!(output.stderr.starts_with("main.d:1:19: warning:") && output.stderr.contains("`(true)`"), "{output:?}");
}
