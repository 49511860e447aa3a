// Every bracketed list may end in a comma.
fun pair (a, b,) { [a, b,]; }
fun all (...,) { args; }
val [x, y,] = pair (1, 2,);
try { println (all (x, y,), tab [x : y,]); } catch (error,) {} // expect: [1, 2]tab [1:2]
