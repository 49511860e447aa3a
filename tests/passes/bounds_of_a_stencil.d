// So are the neighbours of the counter. With no way out left, the C compiler can vectorize the loop.
// leaves loops: else
fun smooth (from, to) {
  for (var i = 1; i < #from - 1; i++) to[i] = (from[i - 1] + from[i + 1]) * 0.5;
}
val smoothed = [20000 : 0.0];
smooth ([20000 : 3.0], smoothed);
putln (smoothed[1]); // expect: 3
