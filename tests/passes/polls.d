// A function that calls nothing needs no test of the stack's depth.
// fewer: budget
fun twice (n) !jit { n + n; }
putln (twice (21)); // expect: 42
