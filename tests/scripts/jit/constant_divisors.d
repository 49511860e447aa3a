// Division by a constant agrees with division by a variable, on both sides of where a reciprocal is exact.
val divisors = [3, 7, 10, 1000003, 16777215];
fun by_constants (n) {
  [n / 3, n % 3, n / 7, n % 7, n / 10, n % 10, n / 1000003, n % 1000003, n / 16777215, n % 16777215];
}
var wrong = 0, count = 0;
fun compare (n) {
  for (val index, got of by_constants (n)) {
    val divisor = divisors[index / 2];
    if (got != (index % 2 ? n % divisor : n / divisor)) wrong++;
  }
  count++;
}
for (val divisor of divisors) {
  val edge = (-1 >>> 1) / divisor * 2;
  for (var step = -700; step <= 700; step++)
    for (val n of [step, edge + step, edge - edge % divisor + step, step - edge, (1 << 63) + step]) compare (n);
}
putln (count, " ", wrong); // expect: 35025 0
