// Calls with defaults and with `...`, often enough that the interpreter makes them by itself.
fun span (from, to = from + 1, step = 1) { (to - from) * step; }
fun gather (first, ...) { first + 10 * #args + (#args ? args[#args - 1] : 0); }
fun last (n) { n % 2 ? gather (5) : gather (1, 2, 3); }
val callees = [span, gather];
var sum = 0, refused = 0;
for (var i = 0; i < 1000; i++) {
  sum += span (i) + span (0, 2) + last (i) + gather (1) + gather (0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
  refused += !try (callees[i < 900] (1, 2, 3, 4), parnumber) + !try (callees[i < 900] (), parnumber);
}
putln (sum, " ", refused); // expect: 117500 1100
