// A field that the loop does not change is loaded and checked before it.
// leaves loops: load.x
// leaves loops: int = check
class point (x, y) {}
fun total (p, n) {
  var sum = 0;
  for (var i = 0; i < n; i++) sum += p.x;
  sum;
}
putln (total (point (3, 4), 20000)); // expect: 60000
