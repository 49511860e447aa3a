// A `throw` that native code turns into a jump reaches the clause that the interpreter would.
class near (value) { use except; }
class nearer (value) { use near former value; }
class far (value) { use except; }
fun fail (n) {
  if (n % 3 == 0) throw near (1);
  if (n % 3 == 1) throw nearer (10);
  throw far (100);
}
fun inner (n) {
  try { fail (n); } catch (eof, nearer) { return e.value * 2; } catch (near) { return e.value; }
}
var sum = 0, cleaned = 0;
for (var i = 0; i < 9000; i++) {
  try { sum += inner (i); } catch (far) { sum += e.value; }
  try {
    try { fail (i); } finally { cleaned++; }
  } catch (except) {
    sum += #backtrace (e) > 0;
  }
}
putln (sum, " ", cleaned); // expect: 372000 9000
