use crate::support::{Folder, run};

/// The lines that name an obstacle.
fn obstacles(setup: &str, body: &str) -> Vec<String> {
    let folder = Folder::new();
    let program = format!(
        "{setup}\nfun work (n) {{ var sum = 0; for (var i = 0; i < n; i++)\n{body}\nsum; }}\nputln (work (50000));"
    );
    let output = run(folder.dino().arg("--explain").arg(folder.write("a.d", program).file_name().unwrap()));
    assert!(
        output.status == Some(0) && output.stdout.lines().count() == 1 && output.stderr.contains("of the work"),
        "{output:?}"
    );
    output.stderr.lines().filter_map(|line| line.strip_prefix("  a.d:")).map(str::to_owned).collect()
}

#[test]
fn each_obstacle_is_found() {
    let (point, ints) = ("class point (x) {} var last;", "val v = [50000 : 1], w = [50000 : 0.5];");
    let functions = "fun a {1;} fun b {2;} fun c {3;} fun d {4;} fun e {5;} val all = [a, b, c, d, e];";
    let cases = [
        ("val v = [1, 2.5];", "sum += v[i & 1] > 2;", "3: a vector of mixed ints and floats"),
        ("", "{ val x = i & 1 ? i : 0.5; sum += x > 2; }", "3: `x` changes type: it has been an int, and a float"),
        ("", "sum += int (1l * i);", "3: arithmetic on a long or a string"),
        (functions, "sum += all[i % 5] ();", "3: a call with many targets (5: a, b, c, d, e), so none is inlined"),
        (point, "last = point (i);", "3: an allocation stays: a new `point`, each time"),
        (point, "last = [i, i];", "3: an allocation stays: a new vector, each time"),
        (
            ints,
            "{ var s = 0.0; if (i < 9) for (val x of w) s += x; sum += s > 0; }",
            "3: the loop is not vectorized: each float depends on the one before, and their order is kept",
        ),
        (ints, "sum += v[v[i]];", "2: the loop is not vectorized: an index is checked in each round"),
        (
            ints,
            "sum = sum * 31 + v[i];",
            "2: the loop is not vectorized: each round needs the result of the one before",
        ),
    ];
    for (setup, body, wanted) in cases {
        assert_eq!(obstacles(setup, body), [wanted], "{body}");
    }
}

#[test]
fn what_the_jit_removes_is_not_blamed() {
    assert_eq!(obstacles("class point (x) {}", "sum += point (i).x;"), [""; 0]);
    assert_eq!(obstacles("val v = [50000 : 1];", "sum += v[i];"), [""; 0]);
}

#[test]
fn a_loop_whose_types_are_all_proven_is_seen() {
    let program = "fun f { var s = 0; for (var i = 0; i < 900000; i++) s += i * i; s; } f ();";
    assert!(run(crate::support::dino().args(["--explain", "-c", program])).stderr.contains("in a loop in `f`"));
}

#[test]
fn a_warm_cache_changes_nothing() {
    let folder = Folder::new();
    folder.write("a.d", "val v = [1, 2.5]; var sum = 0.0; for (var i = 0; i < 500000; i++) sum += v[i & 1];");
    let with = |flag| run(folder.dino().env("DINO_CACHE_DIR", folder.path().join("cache")).args([flag, "a.d"]));
    let cold = with("--explain");
    with("--jit=eager");
    assert_eq!(with("--explain"), cold);
}
