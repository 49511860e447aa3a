// The cost of passing a string to a C library function through a typed extern. extern_text.c makes the same calls.
%{
#include <stdlib.h>
%}
extern strtol (vec, hide, int): int;

val numbers = ["7", "1234", "-20000", "9876543210"];
var sum = 0;
for (var i = 0; i < 30000000; i++)
  sum += strtol (numbers[i & 3], nil, 10);
putln (sum);
