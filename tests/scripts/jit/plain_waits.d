// The statement of a `wait` runs once and alone, also when its types or those of its loop change late.
var slot = 0, full = 0, sum = 0, running = 2;
fiber producer (count) {
  var next = 0;
  for (var i = 0; i < count; i++) {
    next = i == 20000 ? 0.5 : i == 25000 ? 1 : next + 1;
    wait (full == 0) { slot = next * 2; full = 1; }
  }
  running--;
}
fiber consumer (count) {
  for (var i = 0; i < count; i++) wait (full == 1) { sum = sum + slot; full = 0; }
  running--;
}
producer (30000);
consumer (30000.0);
wait (running == 0);
putln (int (sum)); // expect: 450025000

// One that is inside another is refused, however often it has run.
fun pass { wait (1) slot = 1; }
for (var i = 0; i < 20000; i++) pass ();
wait (1) putln (try (pass (), syncwait)); // expect: 0

// A parked fiber whose stack grows goes on where it was.
fun deep (n) { n ? deep (n - 1) + 1 : 0; }
var ball = 0, total = 0;
fiber player (own) {
  for (var i = 0; i < 20000; i++) {
    wait (ball == own) ball = 1 - own;
    val depth = deep (i % 5000 == 4999 ? i * 4 : 1);
    wait (1) total += depth;
  }
  running--;
}
running = 2;
player (0);
player (1);
wait (running == 0);
putln (total); // expect: 439960
