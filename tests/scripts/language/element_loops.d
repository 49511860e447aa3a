// `for … of` goes over vectors, strings, tables, files and objects.
for (val x of [10, 2.5, "s",]) put (x, " ");
for (val i, c of "aЖ") put (i, c);
for (val x of []) put ("never");
for (val x of [1, 2, 3, 4][1:3]) put (x);
putln (); // expect: 10 2.5 s 0a1Ж23

// Removed entries are passed over, and added ones are visited.
val t = tab ["a" : 1, "b" : 2, "c" : 3, "d" : 4];
del (t, "a");
for (val key, value of t) {
  if (key == "b") { del (t, "c"); t["e"] = 5; }
  put (key, value);
}
putln (); // expect: b2d4e5

// The length is read in each round.
val queue = [1];
for (val n of queue) if (n < 4) ins (queue, n + 1);
println (queue); // expect: [1, 2, 3, 4]

// The element may be a pattern, and is a new variable in each round.
val closures = [];
for (val i, [x, y] of [[1, 2], [3, 4]]) ins (closures, fun { i + x * y; });
putln (closures[0] (), " ", closures[1] ()); // expect: 2 13
putln (try (for (val [x] of [[1], 2]) put (x), patternmatch)); // expect: 10

// Assigning to the variables changes neither the source nor the order.
var source = [1, 2, 3], last;
for (var i, x of source) { i = 9; x *= 2; source = []; put (x); }
for (last of [7, 8]) continue;
putln (last); // expect: 2468

val file = open ("lines", "w");
fput (file, "one\r\n\ntwo\nthree");
close (file);
for (val number, line of open ("lines", "r")) put (number, "<", line, ">");
putln (); // expect: 0<one>1<>2<two>3<three>

class countdown (n) {
  fun next {
    if (n == 0) throw eof ();
    n--;
    n == 1 ? nil : n;
  }
}
for (val i, x of countdown (3)) print (i, x);
putln (); // expect: 021nil20

// Only the `eof` of `next` ends the loop.
putln (try (for (val x of countdown (3)) throw eof (), eof)); // expect: 0
putln (try (for (val x of countdown ("x")) ;, optype)); // expect: 0
val five = 5;
putln (try (for (val x of five) ;, optype), try (for (val x of error ("")) ;, accessop)); // expect: 00

// One hot loop meets every kind of source.
fun total (items) {
  var sum = 0;
  for (val x of items) if (x != nil) sum += x;
  sum;
}
var sum = 0;
for (var i = 0; i < 3000; i++) sum += total (i < 1000 ? [1, 2] : i < 2000 ? tab [5 : 4] : countdown (4));
putln (sum); // expect: 12000
