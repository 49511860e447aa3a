// `for_iterator.d` in the spelling of Dino 0.97.
class counter (n) {
  fun next {
    if (n == 0) throw eof ();
    n--;
    n;
  }
}
fun total (source) {
  var sum = 0, n;
  for (; try (n = source.next (), eof);) sum += n;
  sum;
}
var all = 0;
for (var round = 0; round < 3000; round++) all += total (counter (10000));
putln (all);
