//! Running out of memory, or of call depth, is an exception like any other.

use super::dino_within;
use crate::support::{self, Folder};

/// Each runs for ever, with `x` the only thing that it keeps.
#[rustfmt::skip]
const HOARDS: &[&str] = &[
    "x = []; for (;;) ins (x, 1.5);",
    "x = []; for (;;) ins (x, [1], 0);",
    "x = []; for (;;) ins (x, [5000 : nil]);",
    "x = []; for (;;) ins (x, [1000000 : 1]);",
    "for (;;) x = node (x);",
    "x = \"ab\"; for (;;) x @= x;",
    "x = [nil]; for (;;) insv (x, x);",
    "x = tab []; for (var i = 0;; i++) x[i] = i;",
    "x = tab []; for (var i = 0;; i++) x[i * 0.5] = i;",
    "x = [tab ([1000000 : 0])]; for (;;) ins (x, new x[0]);",
    "x = 3l; for (;;) x *= x;",
    "x = [3l]; for (var i = 0; i < 22; i++) x[0] *= x[0]; for (;;) ins (x, x[0] + 1);",
    "x = 3l; for (var i = 0; i < 22; i++) x *= x; x = [3000 : x]; -x[:];",
    "x = [20000000 : 'a']; for (;;) x = [x[::-1], x[::2]][0] @ x;",
    "for (var size = 1;; size = size % 40 + 7) { var all = nil; for (var i = 0; i < 150000; i++) { all = [size : all]; if (i % 50 == 0) x = [size : x]; } x = [x, [100000 : 0]]; }",
    "x = [3l, 3l]; for (;;) x[:] = .*x[:];",
    "x = [3000 : [3000 : 1]]; for (;;) x = [#x * 2 : x[0]] @ (x[:][:] + 1);",
    "x = [100000 : [100000 : 1]]; transpose (x);",
    "x = [100000 : [100000 : 'a']]; .@x[:];",
    "x = [100000 : [100000 : 'a']]; x[:][:] = 1; x = x[:][:] + 1;",
    "x = [1000 : 'a']; for (;;) x = re.gsub (\"a\", x, x);",
    "x = re.split ([30000000 : ','], \",\");",
    "x = text.split ([30000000 : ','], \"\");",
    "x = csv.parse ([30000000 : '\\n']); x = csv.parse ([30000000 : ',']);",
    "x = json.parse (\"[\" @ text.repeat (\"{},\", 7000000) @ \"0]\");",
    "x = fgetf (open (\"/dev/zero\", \"r\"));",
    "x = fgetln (open (\"/dev/zero\", \"r\"));",
    "fun f (n) !pure { [n]; } for (var i = 0; i < 100000000; i++) x = [x, f (i)];",
    "fun down (n) { 1 + down ([n]); } down (0);",
    "fun down (n) !jit { 1 + down (n + 1); } down (0);",
    "fun down (n) { map (down, [n])[0]; } down (0);",
    "class down { down (); } down ();",
    "fun down (n) { if (n == 0) wait (x == nil); else down (n - 1); 0; } fiber dive { try (down (100000)); x++; }
     for (x = 0; x == 0;) { dive (); sys.sleep (0.001); } throw sys.enomem (\"\");",
    "fiber spawn { wait (x == nil); } x = 1; for (;;) spawn ();",
];

#[test]
fn exhaustion_can_be_caught_and_outlived() {
    let fault = |hoard: &&str| {
        let program = format!(
            "class node (next) {{}} var x = nil; putln (\"before\");\n\
             try {{ {hoard} }} catch (sys.enomem) {{ x = nil; putln (\"caught\"); }} gc (); putln (#[1000 : node (0)]);"
        );
        let output = support::run(dino_within(&Folder::new(), 400).args(["-c", &program]));
        (output.stdout != "before\ncaught\n1000\n").then(|| format!("{hoard}: {output:?}"))
    };
    let faults: Vec<String> = HOARDS.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_limit_on_data_counts_too() {
    let program = "var v = []; try { for (;;) ins (v, [100 : tab [1 : 2]]); } catch (sys.enomem) { v = nil; put (1); }";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "ulimit -d 400000; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_dino"), "-c", program]);
    assert_eq!(support::run(&mut shell).stdout, "1");
}

/// Each would pass the limit many times over if what it lets go of did not come back.
#[rustfmt::skip]
const TURNOVERS: &[&str] = &[
    "for (var i = 0; i < 200; i++) { val v = [500000 : i]; del (v, 1, 499999); ins (x, v); }",
    "for (var i = 0; i < 40; i++) { val v = [1000000 : i]; gc (); for (; #v > 1;) del (v, #v - 1); ins (x, v); }",
    "for (var i = 0; i < 60; i++) { val t = tab ([100000 : i]); for (var k = 1; k < 100000; k++) del (t, k); ins (x, t); }",
    "fun down (n) { n == 0 ? 0 : 1 + down (n - 1); } var done = 0; fiber dive { down (100000); done++; wait (x == nil); }
     for (var i = 1; i < 80; i++) { dive (); wait (done == i); } x = nil;",
    "class mortal (v) { fun destroy {} } for (var i = 0; i < 3000000; i++) mortal ([40 : i]);",
    "fiber brief {} for (var i = 0; i < 3000000; i++) brief ();",
    "for (val size in tab [15, 31, 2, 500, 9]) { x = nil; gc (); try { for (;;) x = [size : x]; } catch (sys.enomem) { x = nil; } }",
];

#[test]
fn what_is_let_go_comes_back() {
    for turnover in TURNOVERS {
        let output = support::run(dino_within(&Folder::new(), 400).args(["-c", &format!("var x = []; {turnover}")]));
        assert_eq!(output.status, Some(0), "{turnover}: {output:?}");
    }
}

#[test]
fn memory_goes_back_to_the_system() {
    let program = r#"
        fun resident { val file = open ("/proc/self/statm", "r"); fscan (file); fscan (file); }
        var rows = [];
        val base = resident ();
        for (var i = 0; i < 400000; i++) ins (rows, [[20 : i], [50 : 0.5]]);
        val peak = resident ();
        rows = nil;
        gc ();
        put (resident () - base < (peak - base) / 3);"#;
    assert_eq!(support::run(support::dino().args(["-c", program])).stdout, "1");
}

#[test]
fn every_tier_has_the_same_call_depth() {
    let program = "
        var deepest = 0;
        fun plain (n) { deepest = n; plain (n + 1) + 1; }
        fun by_value (n, f) { deepest = n; f (n + 1, f) + 1; }
        fun by_tail (n) { fun onward (m) { by_tail (m); } deepest = n; onward (n + 1) + 1; }
        fun by_map (n) { deepest = n; map (by_map, [n + 1])[0]; }
        fun by_default (n, ...) { deepest = n; by_default (n + 1, 0) + 1; }
        fun measure (f) { putln (try (f (), sys.enomem), \" \", deepest); }
        measure (fun { plain (0); });
        measure (fun { by_value (0, by_value); });
        measure (fun { by_tail (0); });
        measure (fun { by_map (0); });
        fiber dive { measure (fun { by_default (0); }); }
        dive ();";
    let [off, auto, always] = ["--jit=off", "--jit=eager", "--jit=always"]
        .map(|mode| support::run(support::dino().args([mode, "-c", program])));
    let depths: Vec<u64> = off.stdout.lines().map(|line| line.strip_prefix("0 ").unwrap().parse().unwrap()).collect();
    assert!(depths.len() == 5 && depths.iter().all(|&depth| depth > 1_000_000), "{off:?}");
    assert_eq!([&auto, &always], [&off, &off]);
}
