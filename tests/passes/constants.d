// A branch on an inlined function's constant argument goes.
// removes: jump_not_less.int_int 3
fun scaled (x, factor) { factor < 2 ? x : x * factor; }
var sum = 0;
for (var i = 0; i < 20000; i++) sum += scaled (i % 2, 3) + scaled (1, 1);
putln (sum); // expect: 50000
