// Code that has no feedback goes over every kind of source, and refuses what is none.
class countdown (n) { fun next { if (n == 0) throw eof (); n--; n; } }
fun spelled (source) !jit {
  var all = "";
  for (val key, x of source) all @= $"{key}={x} ";
  all @ ".";
}
for (val source of [[1, 2], [0.5], "ab", "€", ["s", 1], [true], [], tab ["k" : 7], countdown (2)]) put (spelled (source));
putln (); // expect: 0=1 1=2 .0=0.5 .0=a 1=b .0=€ .0=s 1=1 .0=1 ..k=7 .0=1 1=0 .
putln (try (spelled (3), optype)); // expect: 0

// It keeps its place in a table that changes under it.
fun drained (queue) !jit {
  var visits = 0;
  for (val key, x of queue) {
    del (queue, key);
    if (x < 40) queue[$"key {x + 1}"] = x + 1;
    visits++;
  }
  visits;
}
putln (drained (tab ["key 1" : 1])); // expect: 40
