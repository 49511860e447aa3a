// A callback: qsort makes about five million calls of it.
%{
#include <stdlib.h>
%}
extern qsort (var vec[int], int, int, fun (int, int): int): nil;

val numbers = map (fun (i) { i * 7919 % 1000003; }, range (300000));
qsort (numbers, #numbers, 8, fun (a, b) { a - b; });
putln (numbers[0], " ", numbers[150000], " ", last (numbers));
