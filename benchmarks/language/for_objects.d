// `for … of` over short vectors of objects.
class item (weight) {}
fun load (boxes) {
  var sum = 0;
  for (val box of boxes) for (val it of box) sum += it.weight;
  sum;
}
val boxes = [];
for (var i = 0; i < 200; i++) ins (boxes, [2 + i % 7 : item (i)]);
var all = 0;
for (var round = 0; round < 50000; round++) all += load (boxes);
putln (all);
