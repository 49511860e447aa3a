// A plain statement of a `wait` ends where it begins, and a loop that blocks carries its variables unboxed.
// in a row: begin_sync, end_sync
// absent: : any, i_
var ball = 0, running = 2;
fiber player (own, count) {
  for (var i = 0; i < count; i++) wait (ball == own) ball = 1 - own;
  running--;
}
player (0, 20000);
player (1, 20000);
wait (running == 0);
putln (ball); // expect: 0
