// A pair that only carries two results is never allocated.
// leaves loops: allocate_vector
fun digits_of (n) { [n / 10, n % 10]; }
var sum = 0;
for (var i = 0; i < 20000; i++) {
  val [high, low] = digits_of (i % 100);
  sum += high + low;
}
putln (sum); // expect: 180000
