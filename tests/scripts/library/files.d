// Files, pipes and encodings.
include "included/raised";
var f = open ("notes", "w");
fputln (f, "é1\n[1, 2] 3 rest");
for (var i = 0; i < 3000; i++) fput (f, "long ");
fput (f, "\nnul\0nul\nend");
flush (f);
println (tell (f), isatty (f)); // expect: 150300
close (f);
f = open ("notes", "r");
println (fget (f), tell (f), fgetln (f), fscan (f), fscanln (f), #fgetln (f), " ", #fgetln (f), fgetln (f));
// expect: '\xe9'2"1"[1, 2]315000" "7"end"
seek (f, -2, "end");
println (fget (f), fgetf (f)); // expect: 'n'"d"
seek (f, 2, "s");
seek (f, 2, 'c');
println (fgetf (f, 1)[0]); // expect: "[1, 2] 3 rest"
putln (raised (fun { fget (f); }, fun { seek (f, 0, "x"); }, fun { seek (f, -1, "s"); }, fun { fput (f, 1); }));
// expect: eof partype einval ebadf
close (f);
putln (raised (fun { fgetln (f); }, fun { open ("absent", "r"); }, fun { open (".", "w"); }, fun { file (); }));
// expect: ebadf enoent eisdir callop

f = popen ("tr a-z A-Z > shout", "w");
fputln (f, "quiet");
pclose (f);
f = popen ("cat shout", "r");
putln (fgetln (f), " ", raised (fun { tell (f); }, fun { popen ("true", "rw"); })); // expect: QUIET espipe einval
pclose (f);

putln (get_encoding (), " ", get_file_encoding (stdin), " ", get_file_encoding (stderr)); // expect: UTF-8 UTF-8 UTF-8
set_encoding ("KOI8-R");
f = open ("russian", "w");
fputln (f, "Да");
putln (raised (fun { fput (f, "é"); }), " ", get_file_encoding (f)); // expect: invencoding KOI8-R
close (f);
putln (fgetln (open ("russian", "r")), " ", fsize ("russian")); // expect: Да 3
set_encoding ("UTF-8");
f = open ("russian", "r");
set_file_encoding (f, "RAW");
println (fgetln (f)); // expect: "\xe4\xc1"
putln (raised (fun { fgetln (open ("russian", "r")); }, fun { set_encoding ("none"); },
               fun { set_encoding ("UTF-16"); })); // expect: syserror parvalue parvalue
putln (raised (fun { set_file_encoding (1, "none"); }, fun { set_file_encoding (1, "RAW"); }));
// expect: parvalue partype
