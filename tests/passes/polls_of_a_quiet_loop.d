// A loop that allocates nothing does not stop for a collection.
// adds: poll_unless_for_collection
var steps = 0;
for (var n = 1 << 40; n != 0; n = n * 999 / 1000) steps++;
putln (steps > 20000); // expect: 1
