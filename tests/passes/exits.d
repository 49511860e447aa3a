// Checks with no effect between them share one way out.
// fewer: checkpoint
val rows = [[1, 2, 3], [4, 5, 6]];
var sum = 0;
for (var i = 0; i < 20000; i++) sum += rows[i % 2][0] + rows[0][i % 3];
putln (sum); // expect: 89999
