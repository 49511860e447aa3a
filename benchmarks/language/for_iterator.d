// `for … of` over an object with `next`.
class counter (n) {
  fun next {
    if (n == 0) throw eof ();
    n--;
    n;
  }
}
fun total (source) {
  var sum = 0, n;
  for (val n of source) sum += n;
  sum;
}
var all = 0;
for (var round = 0; round < 3000; round++) all += total (counter (10000));
putln (all);
