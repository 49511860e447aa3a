// An object that is replaced in each round is carried round the loop as its fields.
// leaves loops: allocate_instance
class point (x, y) {}
fun walk (n) {
  var p = point (0, 0);
  for (var i = 0; i < n; i++) p = point (p.y + 1, p.x);
  p.x + p.y;
}
var sum = 0;
for (var i = 0; i < 20000; i++) sum += walk (2);
putln (sum); // expect: 40000
