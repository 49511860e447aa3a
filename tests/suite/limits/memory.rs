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
