// A call with an int, of a function that does next to nothing.
%{
#include <stdlib.h>
%}
extern abs (int): int;

var sum = 0;
for (var i = 0; i < 100000000; i++) sum += abs (3 - (i & 7));
putln (sum);
