// A `!pure` method or closure remembers its results for each context.
var runs = 0;
class adder (k) {
  fun add (x) !pure { runs++; x + k; }
  fun own !pure { k; }
}
class named (k) { use adder former k; }
val one = adder (1), two = adder (2);
putln (one.add (0), two.add (0), one.add (0), two.add (0), " in ", runs); // expect: 1212 in 2
putln (one.own (), two.own (), named (3).add (1), named (4).add (1)); // expect: 1245
fun scale (k) { fun by (x) !pure { x = x * k; x; } by; }
putln (scale (2) (5), " ", scale (3) (5)); // expect: 10 15
