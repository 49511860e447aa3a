// The C library's qsort, on a vector's own ints, with a Dino function to compare them.
%{
#include <stdlib.h>
%}
extern qsort (var vec[int], int, int, fun (int, int): int): nil;

val numbers = [31, 4, 15, 9, 26];
qsort (numbers, #numbers, 8, fun (a, b) { (a > b) - (a < b); });
println (numbers); // expect: [4, 9, 15, 26, 31]

// An exception in the callback reaches the caller of qsort.
try {
  qsort (numbers, #numbers, 8, fun (a, b) { throw error ("no order"); });
} catch (error) { putln (e.msg); } // expect: no order
