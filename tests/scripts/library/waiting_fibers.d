// A fiber that waits for a pipe or a command lets the others run. Each command here needs another fiber to act.
fun after (name, command) { $"until [ -e {name} ]; do sleep 0.01; done; {command}"; }
var steps = 0;
fiber touch (name) { sys.sleep (0.02); close (open (name, "w")); }

touch ("a");
putln (fgetln (popen (after ("a", "echo line"), "r"))); // expect: line
touch ("b");
putln (sys.system (after ("b", "exit 2")) >> 8); // expect: 2
touch ("c");
pclose (popen (after ("c", "true"), "r"));
touch ("d");
println (fscan (popen ("printf '[1, \"a'; " @ after ("d", "printf 'b\", 2]'"), "r"))); // expect: [1, "ab", 2]
touch ("e");
putln (fgetf (popen ("printf half; " @ after ("e", "printf ' and half'"), "r"))); // expect: half and half
touch ("f");
putln (process.run (["sh", "-c", after ("f", "printf ran")]).out); // expect: ran

// As a value, and in tail position, under native code.
fun apply (f, x) { f (x); }
fun last_act (file) { val read = fgetln; read (file); }
touch ("g");
putln (map (fgetln, [popen (after ("g", "echo mapped"), "r")])[0], " ", apply (last_act, popen ("sleep 0.02; echo tail", "r")));
// expect: mapped tail

// One program fills a pipe and drains it, with far more than it holds.
sys.system ("mkfifo loop");
val source = popen ("cat loop", "r"), sink = popen ("cat > loop", "w");
fiber fill { for (var i = 0; i < 40000; i++) fputln (sink, "line ", i); fput (sink, [300000 : 'x']); pclose (sink); }
fill ();
var count = 0, length = 0;
for (val line of source) { count++; length = #line; }
putln (count, " ", length); // expect: 40001 300000

// What a repeated call throws goes to its handler.
touch ("h");
putln (try (fgetln (popen (after ("h", "true"), "r")), eof)); // expect: 0
