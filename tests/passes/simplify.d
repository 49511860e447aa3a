// A check of a type that is known folds away: here, that of a sum of two ints.
// leaves loops: int = check
fun next (n) { n + 1; }
var count = 0;
for (var i = 0; i < 20000; i++) count = next (next (count));
putln (count); // expect: 40000
