// An annotated variable always holds its type, whichever way it is assigned.
fun any (x) { x; }
var count: int = any (1), ratio: float = 1, big: long = any (2), letter: char = 'a', word: str? = nil;
ratio /= 2;
println (ratio, big, word); // expect: 0.52lnil
ratio = count;
println (ratio / 2); // expect: 0.5
putln (try (count = any (1.5), optype), try (count += any (0.5), optype), try (count = any ('c'), optype), count); // expect: 0001
putln (try (letter = any ("a"), optype), try (word = any ([1]), optype), try (word = any ("w")), word); // expect: 001w
putln (try ([ratio, count] = any ([1, "x"]), optype), try (for (count in tab ["k" : 1]) ;, optype), count); // expect: 001
putln (try (for (val n: int of any ([1, "x"])) put (n), optype), try (for (val k: str in tab [1 : 1]) ;, optype)); // expect: 100
fun spoil { count = any (nil); }
try { spoil (); } catch (optype) { putln (e.msg); } // expect: `count` must be `int`, not nil

var f: fun = putln, v: vec = "s", t: tab = tab [], h: hide?, flag: int = true;
putln (try (f = any (1), optype), try (v = any (t), optype), try (t = any (v), optype), try (h = any (1), optype)); // expect: 0000
putln (json.write (flag)); // expect: 1

// What is inferred of a variable takes in all its assignments.
var changing = 1;
for (val round of [1, 2]) {
  putln (try (count = changing, optype)); // expect: 1
  changing = any ("text"); // expect: 0
}
