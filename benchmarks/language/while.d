// `while`.
fun steps (n) {
  var count = 0;
  while (n != 1) {
    n = n % 2 ? 3 * n + 1 : n / 2;
    count++;
  }
  count;
}
var all = 0;
for (var n = 1; n < 300000; n++) all += steps (n);
putln (all);
