// An int that replaces an int is stored without its tag.
// adds: store_payload.n
class counter (n) {}
val counters = [counter (0), counter (0)];
for (var i = 0; i < 20000; i++) counters[i % 2].n++;
putln (counters[1].n); // expect: 10000
