// Digits of pi from Machin's formula, with integers of any size: dino examples/pi.d 10000

val digits = #argv > 0 ? int (argv[0]) : 50;
val guard_digits = 10;

// The suffix `l` makes a long.
var one = 1l;
for (var i = 0; i < digits + guard_digits; i++) one *= 10;

// arctan (1 / x), scaled by `one`.
fun arctan_of_inverse (x: int): long {
  var total = 0l, power = one / x;
  for (var n = 1; power != 0; n += 2) {
    total += power / n;
    power /= -x * x;
  }
  total;
}

val pi = $"{16 * arctan_of_inverse (5) - 4 * arctan_of_inverse (239)}";
putln ($"{pi[0]}.{subv (pi, 1, digits)}"); // expect: 3.14159265358979323846264338327950288419716939937510
