// `finally` runs on every way out of its `try`, and of its `catch`.
fun leave (how) {
  for (val round of [1])
    try {
      if (how == "break") break;
      if (how == "continue") continue;
      if (how == "return") return "returned";
      if (how == "throw") throw error ("thrown");
      if (how == "caught" || how == "again") throw eof ("");
    } catch (eof) {
      if (how == "again") throw error ("from catch");
    } finally { put (how, ": "); }
  "went on";
}
for (val how of ["end", "break", "continue", "return", "throw", "caught", "again"])
  try { putln (leave (how)); } catch (error) { putln (e.msg); }
// expect: end: went on
// expect: break: went on
// expect: continue: went on
// expect: return: returned
// expect: throw: thrown
// expect: caught: went on
// expect: again: from catch

// The result is fixed first, and the inner block runs before the outer.
fun nested {
  var x = 1;
  try {
    try { return x; } finally { x = 2; try { put ("a"); } finally { put ("b"); } }
  } finally { put (x); }
}
putln (nested ()); // expect: ab21

// A way out of the `finally` itself replaces the one in progress.
fun replaced { try { throw error ("lost"); } finally { return 7; } }
fun swallowed { while (true) try { return 1; } finally { break; } 2; }
putln (replaced (), swallowed ()); // expect: 72

// The call is not a tail call, and that of the `finally` gives no result.
fun say (text) { put (text); text; }
fun ordered { try { return say ("1"); } finally { say ("2"); } }
fun silent { try {} finally { say ("3"); } }
println (ordered (), silent ()); // expect: 123"1"undef

// It runs once, even if it throws.
putln (try (try { for (;;) break; } finally { put ("once"); throw error (""); }, error)); // expect: once0

var count = 0;
fun hot (i) { try { if (i % 3 == 0) return 1; if (i % 3 == 1) throw error (""); } finally { count++; } 0; }
for (var i = 0; i < 30000; i++) try (hot (i));
putln (count); // expect: 30000
