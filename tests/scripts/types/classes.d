// A field keeps its type, whoever stores to it, and in every class that uses its own.
fun any (x) { x; }
class shape (name: str) {
  var size: float = 0;
  class part () {}
  fun area: float;
  fun grow (by) { size += by; }
}
class square (name, side: float) {
  use shape former name later area;
  size = 1;
  fun area { int (side * side); }
}
class label (size) {}
fun resize (it, size) { it.size = size; it.size; }
fun area_of (it: shape): float { it.area (); }

val one = square ("s", 3);
println (area_of (one) / 2, resize (one, 1) / 2, resize (label (0), "any")); // expect: 4.50.5"any"
putln (try (resize (one, "big"), optype), try (resize (shape ("s").part (), "big"), optype), one.size); // expect: 001
putln (try (square (any (1), 1), partype), try (one.name = any (1), optype), try (area_of (any (label (1))), partype)); // expect: 000
putln (try (any (one).side @= "x", optype), try ([any (one).side] = [nil], optype), one.side); // expect: 003

class node (value: int, next: node?) {}
fun total (list: node?): int {
  var sum = 0;
  for (var at = list; at != nil; at = at.next) sum += at.value;
  sum;
}
val list = node (1, node (2, nil));
putln (total (list), try (list.next = any (one), optype), try (list.next = any (nil)), total (list)); // expect: 3011

// A member that only some of the classes have is looked up when the program runs.
fun side_of (it: shape) { it.side; }
putln (side_of (one), try (side_of (shape ("s")), accessop)); // expect: 30

obj settings { var width: int = 80; }
putln (try (settings.width = any (""), optype), try (any (settings).width = "", optype)); // expect: 00

var sum = 0.0;
for (var i = 0; i < 30000; i++) sum += resize (i % 2 ? one : label (0), i < 20000 ? 1 : 0.5);
putln (sum); // expect: 25000
