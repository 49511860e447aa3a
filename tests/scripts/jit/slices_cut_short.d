// One inlined method has never got to the end of its expression over slices. The code for the next is not part of that.
var numbers = [1, 2, 3];
class shifter () { fun get (a) { numbers = numbers[:] + (6 / a & 7); 1000; } }
class doubler () { fun get (a) { a * 2 + 1; } }
class stranger () { fun get (a) { 5; } }
fun total (sources, divisor) {
  var sum = 0;
  for (var i = 0; i < 3000; i++) {
    val source = sources[i % #sources];
    try { sum += source.get (divisor); } catch (except) { sum++; }
  }
  sum;
}
putln (total ([shifter (), shifter (), doubler ()], 0)); // expect: 3000
putln (total ([doubler (), stranger ()], 2)); // expect: 15000
putln (total ([shifter ()], 3), " ", numbers[0]); // expect: 3000000 6001
