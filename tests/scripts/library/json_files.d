// JSON Lines, files, objects, and TOML.
include "included/raised";
path.write ("log.jsonl", "\ufeff{\"a\": true}\r\n\n  \n[1]\n{\"b\": }\n");
val log = json.records ("log.jsonl");
putln (json.write (log.next ()), json.write (log.next ()), log.line ()); // expect: {"a":true}[1]4
putln (message (log.next)); // expect: bad JSON in "log.jsonl" at line 5, column 7: expected value
putln (raised (log.next, log.next)); // expect: eof eof
putln (message (fun { json.read ("log.jsonl"); })); // expect: bad JSON in "log.jsonl" at line 4, column 1: trailing characters

class point (x, y, priv secret = 0) { val tags = ["a"]; var unset; fun norm { x + y; } }
class ring () { val self = this; }
putln (json.write ([point (1, point (2, nil))])); // expect: [{"x":1,"y":{"x":2,"y":null,"tags":["a"]},"tags":["a"]}]
putln (raised (fun { json.write (ring ()); }, fun { json.write (stdin); })); // expect: parvalue partype

val settings = toml.parse ("\ufeffz = 0x10\r\nwhen = 2024-01-02T03:04:05Z\r\n[[a.b]]\r\non = true\r\nsizes = [1.5, 'я']\r\n");
putln (json.write (settings), " ", time.parse (settings["when"]));
// expect: {"z":16,"when":"2024-01-02T03:04:05Z","a":{"b":[{"on":true,"sizes":[1.5,"я"]}]}} 1704164645
putln (json.write (toml.parse (toml.write (settings))) == json.write (settings)); // expect: 1
println (toml.write (tab ["t" : tab ["x" : ""], "gone" : nil, "a b" : []])); // expect: "\"a b\" = []\n\n[t]\nx = \"\"\n"
path.write ("bad.toml", "a = 'я'\na = 2\n");
putln (message (fun { toml.read ("bad.toml"); })); // expect: bad TOML in "bad.toml" at line 2, column 1: duplicate key
settings["loop"] = settings;
putln (raised (fun { toml.write (settings); }, fun { toml.write (tab ["a" : [nil]]); }, fun { toml.parse ("a = " @ text.repeat ("[", 100000)); }));
// expect: parvalue partype invinput
