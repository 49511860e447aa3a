// `throw`, `try` blocks and the `try` operator.
class signal (code) { use except; }
class failure (msg, code) { use error former msg; }
fun attempt (what) {
  try {
    try { throw what; } catch (indexvalue, signal) { return "inner " @ e.code; }
  } catch (failure) {
    return "failure " @ e.msg;
  } catch (except) {
    return "other";
  }
}
putln (attempt (signal (1)), ", ", attempt (failure ("m", 2)), ", ", attempt (keyop ("k")), ", ", attempt (5)); // expect: inner 1, failure m, other, other

var zero = 0, n = 0;
putln (try (n = 1), try (n = 1 / zero), try ({n++; throw signal (0);}, optype, signal), n); // expect: 1002
try { put (try (throw signal (3), error)); } catch (signal) { putln ("passed on ", e.code); } // expect: passed on 3

for (var i = 0; i < 5; i++)
  try {
    if (i == 1) continue;
    if (i >= 2) throw signal (i);
    put (i);
  } catch (signal) {
    if (e.code == 3) break;
    put ("c");
  }
putln (i); // expect: 0c3

// A call in tail position stays under its handler.
fun thrower { throw signal (4); }
fun guarded { try { return thrower (); } catch (signal) { return fun { e.code; }; } }
var later_on = guarded ();
putln (later_on ()); // expect: 4
