use std::fs;

use crate::support::{Folder, Output, run};

fn test(folder: &Folder, flags: &[&str]) -> Output {
    run(folder.dino().arg("--test").args(flags))
}

fn verdicts(output: &Output) -> Vec<&str> {
    output.stdout.lines().filter(|line| !line.starts_with(' ')).collect()
}

#[test]
fn each_test_starts_afresh() {
    let folder = Folder::new();
    folder.write("count.d", "pub var count = 0;");
    let text = "import count; fun bump { count.count++; putln (1); assert (count.count == 1); }
                fun test_a { bump (); } fun test_b { bump (); } fun helper { assert (0); }";
    folder.write("count_test.d", text);
    folder.write("deep/er/other_test.d", "fun test_c {}");
    folder.write(".hidden/no_test.d", "fun test_d { assert (0); }");
    let wanted =
        "ok    count_test.d test_a\nok    count_test.d test_b\nok    deep/er/other_test.d test_c\n3 passed, 0 failed\n";
    assert_eq!(test(&folder, &[]), Output { status: Some(0), stdout: wanted.into(), stderr: String::new() });
    assert_eq!(
        verdicts(&test(&folder, &["count_test.d", "--filter", "_b"])),
        ["ok    count_test.d test_b", "1 passed, 0 failed"]
    );
}

#[test]
fn no_test_is_a_failure() {
    let folder = Folder::new();
    assert_eq!(test(&folder, &[]).status, Some(1));
    folder.write("a_test.d", "fun test_a {}");
    assert_eq!(test(&folder, &["--filter", "nothing"]).status, Some(1));
    assert_eq!(test(&folder, &["missing_test.d"]).status, Some(1));
}

#[test]
fn a_failure_does_not_stop_the_others() {
    let folder = Folder::new();
    folder.write("a_test.d", "fun test_a { 1 + ; }");
    let text = "fun test_exits { exit (0); }\nfun test_fiber { fiber f { assert (0); } f (); }\n\
                fun test_fine {}\nfun test_throws { putln (\"said\"); [][1]; }";
    folder.write("b_test.d", text);
    let output = test(&folder, &[]);
    let wanted = [
        "FAIL  b_test.d test_exits",
        "FAIL  b_test.d test_fiber",
        "ok    b_test.d test_fine",
        "FAIL  b_test.d test_throws",
        "1 passed, 3 failed, 1 of the files did not compile",
    ];
    assert_eq!((output.status, verdicts(&output)), (Some(1), wanted.into()));
    assert!(
        output.stdout.contains("    said\n    b_test.d:4:") && output.stderr.starts_with("a_test.d:1:"),
        "{output:?}"
    );
}

#[test]
fn a_test_that_never_ends_is_stopped() {
    let folder = Folder::new();
    folder.write("a_test.d", "fun test_a { for (;;) try { for (;;); } catch (except) {} }");
    let output = test(&folder, &["--timeout", "0.2"]);
    assert_eq!(verdicts(&output), ["FAIL  a_test.d test_a (timed out after 0.2 s)", "0 passed, 1 failed"]);
}

#[test]
fn coverage_lists_the_lines_that_never_ran() {
    let folder = Folder::new();
    folder.write(
        "sign.d",
        "pub fun sign (n) {\n  if (n < 0)\n    return -1;\n  n > 0;\n}\nfun unused {\n  putln ();\n}\n",
    );
    folder.write("sign_test.d", "import sign;\nfun test_a { sign.sign (1); }\nfun test_b { sign.sign (0); }");
    let output = test(&folder, &["--coverage=all.lcov"]);
    let wanted = "sign.d: 2 of 4 lines ran (50%)\nsign.d:3: never ran: return -1;\nsign.d:7: never ran: putln ();\n";
    assert!(output.stdout.contains(wanted), "{output:?}");
    let lcov = fs::read_to_string(folder.path().join("all.lcov")).unwrap();
    assert!(lcov.starts_with("SF:sign.d\nDA:2,2\nDA:3,0\nDA:4,2\nDA:7,0\nLF:4\nLH:2\nend_of_record\n"), "{lcov}");
}
