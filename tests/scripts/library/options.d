// Declared options.
include "included/raised";
val declared = [
  ["-v, --verbose", "Say more"], ["-n COUNT", "How many", 1], ["--scale X", "How large", 0.5],
  ["--order up|down", "Which way", "up"], ["--skip NAME...", "What to leave out", []],
  ["SOURCE", "Where from"], ["TARGET", "Where to", nil],
];
putln (json.write (script.options ("Copies.", declared, ["a"])));
// expect: {"verbose":false,"n":1,"scale":0.5,"order":"up","skip":[],"source":"a","target":null}
putln (json.write (script.options ("", declared, ["-vn", "-08", "--scale=2", "--skip", "x", "--order", "down", "--skip=é", "--", "-a", "b"])));
// expect: {"verbose":true,"n":-8,"scale":2.0,"order":"down","skip":["x","é"],"source":"-a","target":"b"}
fun refused (...) { raised (fun { script.options ("", args, []); }); }
putln (refused (["--a", ""], ["--a", ""]), " ", refused (["A", "", 1], ["B", ""]), " ", refused (["--help", ""]), " ", refused (["-ab", ""]));
// expect: parvalue parvalue parvalue parvalue
val bar = script.progress (2);
bar.step ();
putln (script.name, bar.done); // expect: options1
script.options ("Copies.", declared, ["--help"]);
// expect: Copies.
// expect:
// expect: Usage: options [OPTIONS] <SOURCE> [TARGET]
// expect:
// expect: Arguments:
// expect:   <SOURCE>  Where from
// expect:   [TARGET]  Where to
// expect:
// expect: Options:
// expect:   -v, --verbose          Say more
// expect:   -n <COUNT>             How many [default: 1]
// expect:       --scale <X>        How large [default: 0.5]
// expect:       --order <up|down>  Which way [default: up]
// expect:       --skip <NAME>      What to leave out
// expect:   -h, --help             Show this help
