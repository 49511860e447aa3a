// A variable that comes round a loop as an int is unboxed for the whole loop.
// leaves loops: : any
var sum = 0;
for (var i = 0; i < 20000; i++) sum += i;
putln (sum); // expect: 199990000
