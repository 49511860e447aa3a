// What a program can learn about itself, and how it ends.
include "included/raised";
// args: one "два слова"
// exit: 3
putln (#argv, " ", argv[1], " ", type (env) == tab, " ", version > 0.9, " ", lang_version);
// expect: 2 два слова 1 1 0.5
println (main_thread == curr_thread, type (gc ()) == int, error ().msg, optype ("text").msg); // expect: 11nil"text"
class outer { class inner {} }
class derived { use outer; }
val first = outer (), second = outer ();
println (closure (first) == outer, closure (1), context (first.inner) === first, isa (derived (), outer), isa (outer, derived));
// expect: 1nil110
println (inside (first.inner, outer), inside (outer, first.inner), inside (first.inner, first, 1), inside (first.inner, second, 1));
// expect: 1010
putln (raised (fun { context (1); }, fun { isa (1, outer); }, fun { inside (outer); }, fun { exit (nil); }));
// expect: partype partype parnumber partype
putln (raised (fun { argv[0] = ""; }, fun { env["a"] = ""; }, fun { error (1, 2); }));
// expect: immutable immutable parnumber
exit (3);
