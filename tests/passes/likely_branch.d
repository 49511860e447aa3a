// A branch that has nearly always gone one way is marked, so that the C compiler does not make it a select.
// has: branch unlikely
var sum = 0;
for (var i = 0; i < 20000; i++) if (i % 150 == 0 || sum < 0) sum++;
putln (sum); // expect: 134
