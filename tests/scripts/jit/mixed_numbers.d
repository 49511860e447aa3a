// Ints stay exact where they meet floats only by turns.
val big = (1 << 62) + 1, items = [1, 0.5, big, -2.25, -big, 3];
fun total (from, to) {
  var sum = 0;
  for (var i = from; i < to; i++) sum += items[i % 6] * 2 - items[(i + 2) % 6];
  sum;
}
val seen = tab [];
for (var i = 0; i < 9000; i++) seen[sput (total (i % 6, i % 6 + 1 + i / 6 % 2))] = 1;
for (val spelled of keys (seen)[0:4]) putln (spelled);
// expect: -4611686018427387903
// expect: 3.25
// expect: -4611686018427387901
// expect: -7.5
putln (#seen); // expect: 8
