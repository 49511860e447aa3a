// The space `math`.
include "included/raised";
expose math.*;
println ([sqrt (16), exp (1), pow (2, "10"), log (1), log10 (1000l), log2 (8), hypot (3, 4), pi]);
// expect: [4, 2.71828, 1024, 0, 3, 3, 5, 3.14159]
println ([sin (pi / 2), cos (0), tan (pi / 4), asin (1), acos (1), atan (1), atan2 (-1, -1)]);
// expect: [1, 1, 1, 1.5708, 0, 0.785398, -2.35619]
println ([abs (-2), abs (-2.5), abs (-3l), abs ("-4"), abs ('a')]); // expect: [2, 2.5, 3l, 4, 97]
println ([floor (-1.5), ceil (-1.5), round (-2.5), round (2.5), round (0.49999999999999994), floor (7), ceil (1e20), type (floor (1.5))]);
// expect: [-2, -1, -3, 3, 0, 7, 100000000000000000000l, int]
val infinity = 1e308 * 10, nan = infinity - infinity;
println (isnan (nan), isnan (1), isinf (-infinity), isinf (nan), isinf (1l)); // expect: 10100
println ([max (1, 2.5, 2l), min (3, "2", 4), max (1, 1.0), min (-5l, 0)]); // expect: [2.5, 2, 1, -5l]
srand (7);
val first = rand ();
srand (7);
println (first == rand (), first >= 0 && first <= 1, first != rand ()); // expect: 111
putln (raised (fun { sqrt (-1); }, fun { log (0); }, fun { log2 (-1); }, fun { asin (2); }, fun { exp (1000); }));
// expect: edom erange edom edom erange
putln (raised (fun { pow (-1, 0.5); }, fun { floor (nan); }, fun { abs (nil); }, fun { max (1); }, fun { rand (1); }));
// expect: edom edom partype parnumber parnumber
