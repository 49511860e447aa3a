//! C code that needs more than a script: plugins, headers, flags and the cache.

use std::path::PathBuf;
use std::process::Command;

use crate::compiler_faults::mock_compiler;
use crate::support::{self, Folder, Output, root, run};

/// Builds `NAME.so` with nothing but the printed header.
fn plugin(folder: &Folder, name: &str, source: &str) -> PathBuf {
    folder.write("d_api.h", run(folder.dino().arg("--print-header")).stdout);
    let source = folder.write(&format!("{name}.c"), source);
    let library = source.with_extension("so");
    let built = run(Command::new("cc").args(["-shared", "-fPIC", "-o"]).arg(&library).arg(source));
    assert_eq!((built.status, &*built.stderr), (Some(0), ""));
    library
}

fn named(name: &str) -> String {
    format!(
        r#"#include "d_api.h"
           const char *helper(void) {{ return "{name}"; }}
           val_t who(int count, val_t *args) {{ return dino_string(helper()); }}
           val_t only_{name}(int count, val_t *args) {{ return dino_string(helper()); }}
"#
    )
}

#[track_caller]
fn assert_prints(command: &mut Command, stdout: &str) {
    assert_eq!(run(command), Output { status: Some(0), stdout: stdout.to_owned(), stderr: String::new() });
}

#[track_caller]
fn assert_fails(command: &mut Command, texts: &[&str]) {
    let output = run(command);
    assert!(output.status == Some(1) && texts.iter().all(|text| output.stderr.contains(text)), "{output:?}");
}

/// Takes every value apart and makes it again, where C can.
const REBUILD: &str = r#"#include "d_api.h"
val_t rebuild(int count, val_t *args) {
    val_t value = args[0], made;
    size_t size;
    switch (dino_type(value)) {
    case DINO_NIL: return dino_nil();
    case DINO_INT: return dino_int(dino_to_int(value));
    case DINO_FLOAT: return dino_float(dino_to_float(value));
    case DINO_CHAR: return dino_char(dino_to_char(value));
    case DINO_LONG: return dino_long(dino_to_string(value));
    case DINO_HIDE: return dino_hide(dino_to_hide(value));
    case DINO_HIDEBLOCK:
        made = dino_hideblock(size = dino_length(value));
        memcpy(dino_to_hideblock(made), dino_to_hideblock(value), size);
        return made;
    case DINO_VECTOR:
        made = dino_vector(NULL, 0);
        for (size_t i = 0; i < dino_length(value); i++) dino_push(made, rebuild(1, (val_t[]){dino_at(value, i)}));
        return made;
    case DINO_TABLE:
        made = dino_table();
        for (size_t i = 0; i < dino_length(value); i++) {
            val_t key = dino_at(dino_keys(value), i);
            dino_set(made, key, rebuild(1, (val_t[]){dino_get(value, key)}));
        }
        return made;
    default: return value;
    }
}
val_t hidden(int count, val_t *args) {
    val_t both[] = {dino_hide(&both), dino_hideblock(3)};
    strcpy(dino_to_hideblock(both[1]), "ab");
    return dino_vector(both, 2);
}"#;

#[test]
fn a_plugin_passes_every_type_both_ways() {
    let folder = Folder::new();
    plugin(&folder, "rebuild", REBUILD);
    let program = r#"extern rebuild (), hidden ();
        class c (x) {} fiber f () {} fun g () {}
        val all = [nil, -5, 2.5, 'я', 1l * 1000000000000 * 1000000000000, hidden ()[0], hidden ()[1], "тext",
                   [1, 2.5], tab ["k" : 1], c (1), c, g, f, f (), int, putln];
        for (var i = 0; i < #all; i++) {
          val back = rebuild (all[i]);
          gc ();
          put (type (back) == type (all[i]) && back == all[i]);
        }"#;
    for flag in ["--jit=off", "--jit=always", "--gc-stress"] {
        assert_prints(folder.dino().args([flag, "-L", "rebuild.so", "-c", program]), &"1".repeat(17));
    }
}

#[test]
fn the_example_plugin_works() {
    let (folder, example) = (Folder::new(), root().join("examples/plugin"));
    let library = plugin(&folder, "statistics", &std::fs::read_to_string(example.join("statistics.c")).unwrap());
    let expected = "mean length: 5\nlongest: 6\nan empty vector has no mean\n";
    assert_prints(folder.dino().arg("-L").arg(library).arg(example.join("statistics.d")), expected);
}

#[test]
fn the_header_compiles_without_warnings() {
    let folder = Folder::new();
    plugin(&folder, "named", &named("a"));
    let is_installed = |compiler: &&str| Command::new(compiler).arg("--version").output().is_ok();
    for compiler in ["cc", "clang", "c++"].into_iter().filter(is_installed) {
        let strict = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-Wno-unused-parameter", "-O2", "-c", "named.c"];
        assert_prints(Command::new(compiler).args(strict).current_dir(folder.path()), "");
    }
}

#[test]
fn libraries_are_searched_in_order() {
    let folder = Folder::new();
    let [_, b, c] = ["a", "b", "c"].map(|name| plugin(&folder, name, &named(name)));
    let program = "extern who (), only_a (), only_b (); chdir (\"/\"); put (who (), only_a (), only_b ());";
    assert_prints(folder.dino().args(["-La.so", "-L", "./b.so", "-c", program]), "aab");
    assert_prints(folder.dino().args(["-Lb.so", "-La.so", "-c", program]), "bab");
    let listed = format!("{}::a.so:{}", c.display(), b.display());
    assert_prints(folder.dino().env("DINO_EXTERN_LIBS", &listed).args(["-c", program]), "cab");
    assert_prints(folder.dino().env("DINO_EXTERN_LIBS", &listed).args(["-Lb.so", "-c", program]), "bab");
    let inline = format!("%{{ val_t who(int count, val_t *args) {{ return dino_int(1); }} %}} {program}");
    assert_prints(folder.dino().args(["-La.so", "-Lb.so", "-c", &inline]), "1ab");
}

#[test]
fn a_library_that_does_not_load_gives_the_reason() {
    let folder = Folder::new();
    plugin(&folder, "needy", "int nowhere(void); int f(void) { return nowhere(); }");
    plugin(&folder, "foreign", "int f(void) { return 0; }");
    folder.write("text.so", "This is not a library, though it is long enough to hold the header of one.");
    let reasons = [
        ("absent.so", "cannot open shared object file"),
        ("needy.so", "undefined symbol: nowhere"),
        ("text.so", "invalid ELF header"),
        ("foreign.so", "not built with d_api.h"),
    ];
    for (library, reason) in reasons {
        let mut dino = folder.dino();
        assert_fails(dino.env("DINO_EXTERN_LIBS", library).args(["-c", "extern f (); f ();"]), &["noextern", reason]);
    }
    let output = run(folder.dino().args(["-Labsent.so", "-c", "put (1);"]));
    assert!(output.stdout == "1" && output.stderr.contains("warning: the library absent.so"), "{output:?}");
}

#[test]
fn a_typed_extern_finds_its_library_by_either_flag() {
    let folder = Folder::new();
    plugin(&folder, "libtriple", "short triple(short n) { return 3 * n; }");
    folder.write("my headers/triple.h", "short triple(short n);");
    folder.write("p.d", "%{\n#include <triple.h>\n%}\nextern triple (int): int;\nput (triple (-4));");
    let with_flags = |flags: &str| {
        let mut dino = folder.dino();
        dino.env("DINO_CFLAGS", format!("-I 'my headers' {flags}"));
        dino
    };
    assert_prints(with_flags("").args(["-Llibtriple.so", "p.d"]), "-12");
    assert_prints(with_flags("-L. -ltriple -Wl,-rpath,.").arg("p.d"), "-12");
    assert_fails(with_flags("").arg("p.d"), &["p.d:5:", "noextern", "`triple`"]);
}

#[test]
fn inline_c_is_compiled_again_only_when_a_header_changes() {
    let folder = Folder::new();
    let compiler = mock_compiler(&folder, "echo >> \"$here/runs\"; exec cc \"$@\"");
    let fragment = "%{\n#include \"answer.h\"\nval_t f(int count, val_t *args) { return dino_int(ANSWER); }\n%}";
    folder.write("a folder/p.d", format!("chdir (\"/\");\n{fragment}\nextern f (); put (f ());"));
    for (answer, runs) in [("1", "\n"), ("2", "\n\n")] {
        folder.write("a folder/answer.h", format!("#define ANSWER {answer}\n"));
        for _ in 0..2 {
            assert_prints(folder.dino().env("DINO_CC", &compiler).args(["--jit=off", "a folder/p.d"]), answer);
            assert_eq!(std::fs::read_to_string(folder.path().join("runs")).unwrap(), runs);
        }
    }
}

#[test]
fn each_file_has_a_unit_of_its_own() {
    let folder = Folder::new();
    let unit = |name: &str| {
        format!("%{{ static int n = '{name}'; val_t {name}(int c, val_t *a) {{ return dino_char(n); }} %}}")
    };
    folder.write("lib/other.d", unit("g"));
    folder.write("p.d", format!("include \"lib/other\"; {} extern f (), g (); put (f (), g ());", unit("f")));
    assert_prints(folder.dino().arg("p.d"), "fg");
}

#[test]
fn check_compiles_every_fragment_and_runs_nothing() {
    let folder = Folder::new();
    let noisy = "#include <stdio.h>\n__attribute__((constructor)) static void start(void) { puts(\"C\"); }";
    folder.write("good.d", format!("putln (\"Dino\");\n%{{\n{noisy}\n%}}"));
    assert_prints(folder.dino().arg("good.d"), "Dino\nC\n");
    assert_prints(folder.dino().args(["--check", "good.d"]), "");
    folder.write("one.d", "fun never () {\n  %{ int a = first_mistake; %}\n}");
    folder.write("two.d", "include \"one\";\n\n%{\nint b = second_mistake;\n%}");
    let texts = ["one.d:2:", "first_mistake", "two.d:4:", "second_mistake"];
    assert_fails(folder.dino().args(["--check", "two.d"]), &texts);
}

#[test]
fn a_file_name_cannot_alter_the_c() {
    let folder = Folder::new();
    for name in ["-o é.d", "a\"\n#error b\\??/ $(x).d"] {
        let path =
            folder.write(name, "%{ const char *file(void) { return __FILE__; } %} extern file (): vec; put (file ());");
        assert_prints(folder.dino().arg(&path), path.to_str().unwrap());
    }
}

#[test]
fn inline_c_works_with_clang() {
    if Command::new("clang").arg("--version").output().is_err() {
        return eprintln!("skipped: clang is not installed");
    }
    for entry in std::fs::read_dir(root().join("tests/scripts/c")).unwrap() {
        let script = entry.unwrap().path();
        let [usual, clang] = ["cc", "clang"].map(|name| run(Folder::new().dino().env("DINO_CC", name).arg(&script)));
        assert_eq!((usual.status, usual.stdout), (clang.status, clang.stdout), "{}", script.display());
    }
}

#[test]
fn the_header_is_refused_to_a_typed_extern() {
    let program = "%{ int try_it(void) { return dino_type(dino_string(\"x\")) == DINO_NIL; } %} \
                   extern try_it (): int; put (try_it ());";
    let output = run(support::dino().args(["-c", program]));
    assert!(output.stdout == "1" && output.stderr.contains("d_api.h works only within"), "{output:?}");
}

#[test]
fn the_rust_library_runs_plugins() {
    let folder = Folder::new();
    let source = "#include \"d_api.h\"\nval_t saved;\n\
                  val_t save(int count, val_t *args) { saved = dino_string(\"text\"); return dino_int(4); }";
    let mut options = dino::Options::default();
    options.libraries.push(plugin(&folder, "saver", source));
    // The second run must not see what the first left in the variable, which is in a heap that is gone.
    for _ in 0..2 {
        let program = "extern save (), saved; val was_set = try (type (saved), accessop); save () + #saved + was_set;";
        assert_eq!(dino::run(&dino::Source::text(program), &options).unwrap(), dino::Data::Int(8));
    }
}
