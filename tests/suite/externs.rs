//! Typed externs against their headers, their libraries, and crashes.

use std::process::Command;

use crate::support::{Folder, dino, run};

const HEADERS: &str = "%{\n#include <stdio.h>\n#include <stdlib.h>\n#include <sys/stat.h>\n#include <time.h>\n%}\n";

pub fn library(folder: &Folder, name: &str, source: &str) {
    let source = folder.write(&format!("{name}.c"), source);
    let built =
        run(Command::new("cc").args(["-shared", "-fPIC", "-w", "-o"]).arg(source.with_extension("so")).arg(source));
    assert_eq!((built.status, &*built.stderr), (Some(0), ""));
}

#[test]
fn a_declaration_that_disagrees_with_its_header_says_how() {
    let faults = [
        ("extern atoi (int): int;", "argument 1 of `atoi` is declared `int`, but in C it is `const char *`"),
        ("extern abs (int, int): int;", "`abs` is declared with 2 of C's 1 parameters: its prototype is `int (int)`"),
        ("extern getenv (vec): int;", "the result of `getenv` is declared `int`, but in C it is `char *`"),
        ("extern strcpy (vec, vec): nil;", "C may write to its `char *`; declare it `var bytes`"),
        ("extern memset (bytes, int, int): nil;", "C may write to its `void *`; declare it `var bytes`"),
        (
            "extern frexp (float, out float): float;",
            "parameter 2 of `frexp` is declared `out float`, but in C it is `int *`",
        ),
        ("extern qsort (hide, int, int, fun (int): int): nil;", "argument 4 of `qsort` is declared with 1 of C's 2"),
        ("extern val NO_SUCH: int;", "C has no `NO_SUCH` here"),
        ("extern val stdin: int;", "`stdin` is declared `int`, but in C it is `FILE *`"),
        ("extern class s \"struct stat\" (size: int);", "`struct stat` has no field `size`"),
        ("extern class s \"struct none\" (size: int);", "`struct none` is not a struct whose fields C knows"),
        ("extern class f \"FILE\";", "its C type must be a pointer, such as \"FILE *\""),
        ("extern class f \"FILE *\" free abs;", "`abs` cannot free a `f`"),
        ("extern class f \"FILE *\"; extern mktime (f): int;", "is declared `f`, but in C it is `struct tm *`"),
        ("extern class t \"struct tm\" (tm_sec: int); extern mktime (t): int;", "declare it `var t`"),
        ("extern abs (var int): int;", "a parameter cannot be `var int`"),
        ("extern class c \"int; #\" (a: int);", "is not the name of a C type"),
        ("class c {} extern abs (c): int;", "`c` is not an `extern class`"),
        ("extern getenv (vec): bytes[parameter 1];", "there is no int parameter 1"),
        ("extern val EOF: int; EOF = 0;", "an `extern val`"),
    ];
    let folder = Folder::new();
    for (declaration, fault) in faults {
        folder.write("p.d", format!("{HEADERS}{declaration}\n"));
        let output = run(folder.dino().args(["--check", "p.d"]));
        let first = output.stderr.lines().next().unwrap_or_default();
        assert!(
            output.status == Some(1) && first.starts_with("p.d:7:") && first.contains(fault),
            "{declaration}\n{}",
            output.stderr
        );
    }
}

#[test]
fn a_named_library_is_beside_the_script_and_outranks_namesakes() {
    let folder = Folder::new();
    library(&folder, "tool/libown", "long triple(long n) { return 3 * n; } int getpid(void) { return -7; }");
    let program = "chdir (\"/\"); %{ long triple(long); int getpid(void), absent(void); %}\n\
                   extern \"./libown.so\" triple (int): int, getpid (): int; extern \"libnone.so\" absent (): int;\n\
                   put (triple (14), getpid ()); absent ();";
    folder.write("tool/p.d", program);
    std::os::unix::fs::symlink("tool/p.d", folder.path().join("link.d")).unwrap();
    for script in ["tool/p.d", "link.d"] {
        let output = run(folder.dino().arg(script));
        assert_eq!(output.stdout, "42-7");
        assert!(output.stderr.contains("the library libnone.so did not load"), "{}", output.stderr);
    }
}

#[test]
fn a_changed_prototype_reaches_a_cached_wrapper() {
    let folder = Folder::new();
    folder.write("p.d", "%{\n#include \"get.h\"\n%}\nextern get (out int): nil; put (get ()[1]);");
    for (own, expected) in [("unsigned char", "255"), ("unsigned char", "255"), ("long", "-1")] {
        folder.write("get.h", format!("static void get({own} *out) {{ *out = -1; }}"));
        assert_eq!(run(folder.dino().arg("p.d")).stdout, expected);
    }
}

#[test]
fn a_crash_keeps_the_output_and_names_the_call() {
    let bodies = [
        "return *(volatile int *)0;",
        "abort();",
        "volatile char deep[99999]; deep[0] = n; return crash(n) + deep[0];",
    ];
    for (body, flag) in bodies.into_iter().zip(["--jit=off", "--jit=always", "--jit=off"]) {
        let program = format!(
            "%{{ void abort(void); int crash(int n) {{ if (n < 9000) return 0; {body} }} %}} extern crash (int): int;\n\
             putln (\"before\"); val log = open (\"log\", \"w\"); fput (log, 1);\nfor (var n = 0;; n++)\n  crash (n);"
        );
        let folder = Folder::new();
        folder.write("p.d", program);
        let output = run(folder.dino().args([flag, "p.d"]));
        assert_eq!((output.status, &*output.stdout), (None, "before\n"));
        assert_eq!(std::fs::read(folder.path().join("log")).unwrap(), b"1");
        assert!(output.stderr.starts_with("p.d:4:") && output.stderr.contains("`crash` crashed"), "{}", output.stderr);
    }
}

#[test]
fn what_dropped_pointers_hold_is_freed_in_time() {
    let program = format!(
        "{HEADERS}extern class buffer \"void *\" free free; extern class stream \"FILE *\" free fclose;
         extern malloc (int): buffer, memset (buffer, int, int): nil, fopen (vec, vec): stream;
         for (val n of range (100)) memset (malloc (20000000), 1, 20000000);
         for (val n of range (30000)) if (fopen (\"/dev/null\", \"r\") == nil) exit (2);
         put (re.groups (`VmHWM:\\s*(\\d+)`, path.read (\"/proc/self/status\"))[1]);"
    );
    let output = run(dino().args(["-c", &program]));
    assert!(output.stdout.parse::<u32>().is_ok_and(|kilobytes| kilobytes < 400_000), "{output:?}");
}

#[test]
#[ignore = "needs the headers of zlib and SQLite"]
fn the_examples_that_need_other_libraries_work() {
    let folder = Folder::new();
    let script = r#"set -e; cd "$2"; dino=$1
        "$dino" examples/gzip.d <"$dino" | gunzip | cmp - "$dino"
        gzip <README.md | "$dino" examples/gzip.d -d | cmp - README.md
        "$dino" examples/sqlite.d"#;
    let mut shell = Command::new("sh");
    shell.env("DINO_CACHE_DIR", folder.path()).args(["-c", script, "sh"]).arg(dino().get_program());
    let output = run(shell.arg(crate::support::root()));
    assert_eq!(output.stdout, "fern ff008041\nœuf 01\nnear \"nothing\": syntax error\n", "{}", output.stderr);
}
