// Arithmetic that nothing uses is removed, here a result of an inlined call.
// leaves loops: mul.
fun both (n) { [n * 7, n + 1]; }
var sum = 0;
for (var i = 0; i < 20000; i++) sum += both (i % 2)[1];
putln (sum); // expect: 30000
