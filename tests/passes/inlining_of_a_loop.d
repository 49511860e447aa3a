// A callee is inlined although it holds a loop.
// absent: call
fun total (n) {
  var sum = 0;
  for (var i = 0; i < n; i++) sum += i;
  sum;
}
var sum = 0;
for (var i = 0; i < 20000; i++) sum += total (2);
putln (sum); // expect: 20000
