// A field is loaded once, however often it is read.
// fewer: load.x
class point (x, y) {}
val points = [point (1, 2), point (3, 4)];
var sum = 0;
for (var i = 0; i < 20000; i++) {
  val p = points[i % 2];
  sum += p.x * p.x + p.x;
}
putln (sum); // expect: 140000
