// What an annotation says of a field is not checked where the field is read.
// fewer: narrow
class point (x: float) {}
val points: vec[point] = [point (1), point (2)];
var sum = 0.0;
for (var i = 0; i < 20000; i++) {
  val p: point = points[i % 2];
  sum += p.x * p.x;
}
putln (sum); // expect: 50000
