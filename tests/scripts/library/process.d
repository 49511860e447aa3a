// The space `process`.
include "included/raised";
fun shell (line, options = nil) { process.run (["sh", "-c", line], options); }
println (process.run (["printf", "%s|", "a b", "$HOME; ls", 7]).out); // expect: "a b|$HOME; ls|7|"
val noisy = shell ("echo out; echo err >&2; exit 3");
println (noisy.status, noisy.out, noisy.err, shell ("kill -9 $$").status); // expect: 3"out\n""err\n"137
val plenty = text.repeat ("é", 1000000);
putln (process.run (["cat"], tab ["input" : plenty]).out == plenty, process.run (["true"], tab ["input" : plenty]).status); // expect: 10
mkdir ("inner");
println (shell (`basename "$PWD"; echo $A ${HOME-unset}`, tab ["folder" : "inner", "environment" : tab ["A" : 1, "HOME" : nil]]).out);
// expect: "inner\n1 unset\n"
println (shell ("echo 1; echo 2 >&2; echo 3", tab ["errors" : "output"]).out, shell ("echo 1", tab ["output" : nil]).out); // expect: "1\n2\n3\n"""
put ("before ");
shell ("echo after", tab ["output" : stdout]); // expect: before after
path.write ("lines", "one\ntwo\n");
val rest = open ("lines", "r");
fgetln (rest);
put (process.run (["cat"], tab ["input" : rest]).out); // expect: two
putln (binary.hex (shell (`printf '\377'`, tab ["encoding" : "RAW"]).out)); // expect: ff
putln (message (fun { shell (`printf 'a\377'`); }));
// expect: the output of "sh" is not in the encoding UTF-8: it has the byte 0xff at offset 1
try { shell ("echo broken >&2; exit 2", tab ["check" : true]); } catch (process.failed) { putln (e.msg, " ", e.result.status); }
// expect: "sh" ended with the status 2: broken 2
putln (raised (fun { process.run ("ls -l"); }, fun { process.run ([]); }, fun { process.run (["no-such-command"]); },
               fun { shell ("", tab ["cwd" : "."]); }, fun { shell ("", tab ["folder" : "lines"]); },
               fun { shell ("trap '' TERM; sleep 600 & sleep 600", tab ["timeout" : 0.1]); },
               fun { process.run (["yes"], tab ["timeout" : 0.01]); }));
// expect: partype partype enoent parvalue enotdir timeout timeout

// More is written than a pipe holds, before anything is read.
val child = process.start (["cat"]);
for (val n of range (30000)) child.write (n @ "\r\n");
println (child.next (), child.read (2), child.is_running ()); // expect: "0""1\r"1
child.close_input ();
var count = 0;
for (val line of child) count++;
putln (count, " ", child.finish ().status, " ", raised (fun { child.write ("late"); }, child.next)); // expect: 29999 0 epipe eof
val sleeper = process.start (["sleep", "600"]);
sleeper.kill ();
putln (sleeper.finish ().status); // expect: 143

// The command ends only after another fiber has run.
var said = nil;
fiber listen { said = shell ("touch started; until [ -e go ]; do sleep 0.01; done; echo went").out; }
listen ();
while (!path.exists ("started")) sys.sleep (0.001);
path.write ("go", "");
wait (said != nil) put (said); // expect: went
