// Once a vector of zeros has been given a float, its loop goes on with no test of its packing or its bounds.
// adds: check_range
fun halves (n) {
  val result = [n : 0];
  for (var i = 0; i < n; i++) result[i] = i * 0.5;
  result;
}
var all = 0;
for (var i = 0; i < 2000; i++) all += halves (9)[8];
putln (all); // expect: 8000
