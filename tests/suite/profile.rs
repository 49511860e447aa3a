//! `-p`, `--flamegraph` and `-s`.

use std::fs;

use crate::support::{Folder, dino, run};

const PROGRAM: &str = "\
fun fib (n) { n < 2 ? n : fib (n - 1) + fib (n - 2); }
fun pause () { sys.system (\"sleep 0.2\"); 1; }
class box (x) { fun root () { math.sqrt (x); } }
fun unused () { 0; }
var total = fib (20) + pause ();
for (var i = 0; i < 7; i++) try { total += box (4).root (); throw except (); } catch (except) {}
putln (total);
";

struct Row {
    calls: u64,
    own: f64,
    total: f64,
    tier: String,
}

fn row(report: &str, name: &str) -> Option<Row> {
    let line = report.lines().find(|line| line.ends_with(&format!("  {name}")))?;
    let words: Vec<_> = line.split_whitespace().collect();
    let [own, total] = [1, 3].map(|column| words[column].parse().unwrap());
    Some(Row { calls: words[0].parse().unwrap(), own, total, tier: words[4].to_owned() })
}

#[test]
fn calls_are_counted_and_time_goes_to_the_function_that_took_it() {
    let folder = Folder::new();
    folder.write("a.d", PROGRAM);
    for (mode, tier) in [("--jit=off", "interpreted"), ("--jit=always", "native")] {
        let output = run(folder.dino().args([mode, "-p", "a.d"]));
        assert_eq!((output.status, output.stdout.as_str()), (Some(0), "6780\n"), "{output:?}");
        let report = &output.stderr;
        let get = |name| row(report, name).unwrap_or_else(|| panic!("no {name} in\n{report}"));
        for (name, calls) in [("fib (a.d:1)", 21891), ("box (a.d:3)", 7), ("math.sqrt", 7), ("putln", 1)] {
            assert_eq!(get(name).calls, calls, "{name} in\n{report}");
        }
        assert!(row(report, "unused (a.d:4)").is_none(), "{report}");
        assert_eq!([get("fib (a.d:1)").tier, get("putln").tier], [tier, "builtin"], "{report}");
        let waited = get("sys.system").own;
        assert!(waited > 0.0 && get("pause (a.d:2)").total >= waited, "{report}");
        assert!(get("<top level>").total >= get("pause (a.d:2)").total, "{report}");
    }
}

#[test]
fn a_failed_program_is_still_profiled() {
    let output = run(dino().args(["-p", "-c", "fun f (n) { n == 0 ? nil () : 1 + f (n - 1); } f (200000);"]));
    assert_eq!(output.status, Some(1));
    assert_eq!(row(&output.stderr, "f (:1)").map(|row| row.calls), Some(200_001), "{output:?}");
}

#[test]
fn the_flame_graph_is_written_where_it_was_asked_for() {
    let folder = Folder::new();
    folder.write("a.d", format!("{PROGRAM}chdir (\"/\");"));
    let output = run(folder.dino().args(["--flamegraph", "a.svg", "a.d"]));
    assert_eq!((output.status, output.stderr.as_str()), (Some(0), ""));
    let svg = fs::read_to_string(folder.path().join("a.svg")).unwrap();
    assert!(svg.contains("<svg") && svg.contains("<title>pause (a.d:2) (") && svg.contains("<title>sys.system ("));

    assert_eq!(run(folder.dino().args(["--flamegraph", "empty.svg", "-c", ""])).status, Some(0));
    let output = run(folder.dino().args(["--flamegraph", "missing/a.svg", "a.d"]));
    assert!(output.stdout.is_empty() && output.stderr.contains("cannot write `missing/a.svg`"), "{output:?}");
}

#[test]
fn statistics_count_collections_units_and_cache_hits() {
    let folder = Folder::new();
    let program = "var v; for (var i = 0; i < 100000; i++) v = [i, \"x\" @ i]; gc (); putln (v[1]);";
    let figures = || {
        let output = run(folder.dino().env("DINO_CACHE_DIR", "cache").args(["--jit=always", "-s", "-c", program]));
        assert_eq!(output.stdout, "x99999\n");
        ["Collections:", "Longest pause:", "Units compiled:", "Cache hits:"].map(|label| {
            let rest = output.stderr.lines().find_map(|line| line.strip_prefix(label)).unwrap();
            rest.split_whitespace().next().unwrap().parse::<f64>().unwrap() > 0.0
        })
    };
    assert_eq!(figures(), [true, true, true, false]);
    assert_eq!(figures(), [true, true, false, true]);
}

#[test]
fn statistics_name_the_line_where_native_code_gave_up() {
    let program = "val v = [200000 : 1]; v[199999] = 0.5; var sum = 0;\nfor (var i = 0; i < #v; i++)\n  sum += v[i];";
    let stderr = run(dino().args(["--jit=always", "-s", "-c", program])).stderr;
    let mut places = stderr.lines().filter_map(|line| line.strip_prefix("Left native code:"));
    assert!(places.any(|place| place.trim().starts_with(":3: ") && place.contains("new type")), "{stderr}");
}

#[test]
fn statistics_after_an_exception_continue_its_diagnostic() {
    let stderr = run(dino().args(["-s", "-c", "nil ();"])).stderr;
    assert!(stderr.contains("\n Peak heap:") && stderr.lines().skip(1).all(|line| line.starts_with(' ')), "{stderr}");
}
