// An exception remembers where it was first thrown.
class failure (msg) { use error former msg; }
fun inner (kind) { if (kind) throw failure ("own"); [][0]; }
fun middle (kind) {
  try { inner (kind); 0; } catch (error) {
    try (int ("other"));
    throw e;
  } finally { try (int ("other")); }
}
for (val kind of [0, 1])
  try { middle (kind); } catch (error) {
    for (val frame of backtrace (e)) put (frame["function"], ":", frame["line"], " ");
    putln (e == (kind ? failure (e.msg) : indexvalue (e.msg)));
  }
// expect: inner:3 middle:5 <top level>:11 1
// expect: inner:3 middle:5 <top level>:11 1
println (backtrace (error ("never thrown"))); // expect: []

fun deep (n) { try { if (n == 0) throw error ("bottom"); deep (n - 1); } finally {} }
putln (try (deep (20000))); // expect: 0

middle (1); // error: exception_origin.d:3:30: run time error - failure: own
