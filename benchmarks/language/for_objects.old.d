// `for_objects.d` in the spelling of Dino 0.97.
class item (weight) {}
fun load (boxes) {
  var sum = 0;
  for (var i = 0; i < #boxes; i++) {
    val box = boxes[i];
    for (var j = 0; j < #box; j++) sum += box[j].weight;
  }
  sum;
}
val boxes = [];
for (var i = 0; i < 200; i++) ins (boxes, [2 + i % 7 : item (i)]);
var all = 0;
for (var round = 0; round < 50000; round++) all += load (boxes);
putln (all);
