// Parameters, results, forward declarations and hints.
fun defaults (a, b = a + 1, c = b * 2) { [a, b, c]; }
println (defaults (1), defaults (1, 5), defaults (1, 5, 0)); // expect: [1, 2, 4][1, 5, 10][1, 5, 0]
fun rest (first, ...) { args; }
println (rest (1), rest (1, 2, 3)); // expect: [][2, 3]
putln (try (defaults (), parnumber), try (defaults (1, 2, 3, 4), parnumber), try (rest (), parnumber)); // expect: 000

fun is_even;
fun is_odd (n) { n == 0 ? 0 : is_even (n - 1); }
fun is_even (n) { if (n == 0) return 1; return is_odd (n - 1); }
putln (is_even (1000), is_odd (1000)); // expect: 10
fun undefined;
putln (try (undefined (), abstrcall)); // expect: 0

fun fib (n) !pure { n < 2 ? n : fib (n - 1) + fib (n - 2); }
fun twice (n) !inline { n * 2; }
fun square (n) !jit { n * n; }
putln (fib (80), " ", twice (square (3))); // expect: 23416728348467685 18
fun count_down (n) !pure { n--; n; }
putln (count_down (5), count_down (4), count_down (5)); // expect: 434

fun no_parentheses { 42; }
var anonymous = fun (a) { a + no_parentheses (); };
putln (anonymous (1)); // expect: 43
