// `max` and `min` of ints and floats by turns give one of the two as it is, and the first of equals.
val big = 1 << 62, nan = math.sqrt (0.0) / 0.0, numbers = [1, 1.0, 2.5, -3, big, big + 1, float (big), nan];
fun by_comparison (a, b, is_max) { (is_max ? b > a : b < a) ? b : a; }
fun spelled (x) { (type (x) == int ? "int " : "float ") @ (x == x ? x : "nan"); }
var wrong = 0;
for (var round = 0; round < 100; round++)
  for (val a of numbers)
    for (val b of numbers) {
      wrong += spelled (math.max (a, b)) != spelled (by_comparison (a, b, 1));
      wrong += spelled (math.min (a, b)) != spelled (by_comparison (a, b, 0));
    }
putln (wrong); // expect: 0
