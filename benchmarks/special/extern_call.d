// The cost of calling a cheap C library function through a typed extern. extern_call.c makes the same calls.
%{
#include <stdlib.h>
%}
extern ldexp (float, int): float, rand_r (hide): int, calloc (int, int): hide;

val seed = calloc (1, 4);
var sum = 0.0;
for (var i = 0; i < 50000000; i++)
  sum += ldexp (0.5, rand_r (seed) & 7);
putf ("%.1f\n", sum);
