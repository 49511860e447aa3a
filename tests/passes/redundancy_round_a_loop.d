// A field that a loop assigns is carried round it, and not loaded again.
// leaves loops: = load.count
class counter (count) {}
fun add_up (tally, n) { for (var i = 0; i < n; i++) tally.count += i % 3; }
val tally = counter (0);
add_up (tally, 30000);
putln (tally.count); // expect: 30000
