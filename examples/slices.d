// Slices. An operator on `v[from:to:step]` applies to each element, and `.+` adds the elements up.

val prices = [12, 15, 11, 18, 24, 21, 27, 32];
val n = #prices;

val mean = .+ prices[:] / n;
putln ($"mean {mean}"); // expect: mean 20

val changes = prices[1:] - prices[:n - 1];
println (changes);                      // expect: [3, -4, 7, 6, -3, 6, 5]
putln ($"{.+ (changes[:] > 0)} rises"); // expect: 5 rises

val deviations = prices[:] - mean;
putf ("deviation %.2f\n", math.sqrt (.+ (deviations[:] * deviations[:]) / float (n))); // expect: deviation 6.93

// A negative step goes backwards, and a slice can be assigned to.
println (prices[::-1]); // expect: [32, 27, 21, 24, 18, 11, 15, 12]
val sale = new prices;
sale[::2] = 0;
println (sale); // expect: [0, 15, 0, 18, 0, 21, 0, 32]
