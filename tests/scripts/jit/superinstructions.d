// Instructions that run as one still fail, and change their types, each by itself.
class box (item) {}
fun measure (holder, index) {
  val items = holder.item;
  #items[index] * 3 + index;
}
val rows = box ([[1], [1, 2], "abc"]), keyed = box (tab [0 : tab [], 1 : "x", 2 : [1, 2]]);
var sum = 0;
for (var i = 0; i < 60000; i++) sum += measure (rows, i % 3);
putln (sum); // expect: 420000
for (var i = 0; i < 60000; i++) sum += measure (i % 2 ? rows : keyed, i % 3);
putln (sum); // expect: 750000
putln (measure (rows, 1.5)); // expect: 7.5
try { measure (rows, 3); } catch (indexvalue) { putln ("index"); } // expect: index
try { measure (box ([nil]), 0); } catch (optype) { putln ("length"); } // expect: length
try { measure (nil, 0); } catch (accessop) { putln ("member"); } // expect: member
