// A sum that starts as an int and goes on as a float is converted before its loop, not in it.
// leaves loops: to_float sum
fun total (halves) {
  var sum = 0;
  for (var i = 0; i < #halves; i++) sum += halves[i];
  sum;
}
var all = 0;
for (var i = 0; i < 200; i++) all += total ([100 : 0.5]);
putln (all); // expect: 10000
