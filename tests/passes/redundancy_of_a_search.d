// One search of a table serves the test, the read and the update.
// fewer: find
val counts = tab [0 : 0, 7 : 0];
for (var i = 0; i < 20000; i++) {
  val key = i % 2 * 7;
  if (key in counts) counts[key] += 1;
}
putln (counts[7]); // expect: 10000
