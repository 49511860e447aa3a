// Expressions over slices that run as one native loop, and what must still hold when their operands change.
fun mix (a, b, k) { a[:] = (a[:] + b[:] * k) % 7; return .+ (a[:] * b[:]); }
fun shift (v, from) { v[1 : 4] = v[from : from + 3] + 1; }
fun scaled (v, k) { return v[1 : -1 : 2] * k - 1; }
fun total (v) { return .+ (v[:] * 1.0); }

var sum = 0, last;
val a = [1, 2, 3, 4], b = [4, 3, 2, 1], ramp = [0, 0, 0, 0], halves = [0.5, 1.5, 2.5, 3.5];
for (var i = 0; i < 7000; i++) {
  sum += mix (a, b, i % 3);
  shift (ramp, 1);
  last = scaled (halves, 2);
  sum += total (halves);
}
println (sum, a, ramp, last); // expect: 266039[4, 6, 1, 3][0, 7000, 7000, 7000][2, 6]

// The right side is read before anything is written.
val overlapping = [1, 2, 3, 4];
shift (overlapping, 0);
println (overlapping); // expect: [1, 2, 3, 4]
println (type (total ([])) == int, scaled ([1, 2, 3, 4], 2)); // expect: 1[3, 7]
try { mix ([1, 2, 3], b, 1); } catch (veclen) { putln ("lengths"); } // expect: lengths
try { mix (final [1, 2, 3, 4], b, 1); } catch (immutable) { putln ("frozen"); } // expect: frozen

fun divide (v, k) { v[:] = v[:] / k; }
val kept = [8, 6];
for (i = 0; i < 7000; i++) divide (kept, 1);
try { divide (kept, 0); } catch (sys.sigfpe) { println (kept); } // expect: [8, 6]
