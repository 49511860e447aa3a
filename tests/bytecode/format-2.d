// What format 2 adds: truth values, `for … of`, interpolation, `finally`, annotations and the forms of `extern`.
%{
#include <math.h>
#include <stdlib.h>
struct pair { int left; double right; };
static double product (struct pair pair) { return pair.left * pair.right; }
%}
extern class pair "struct pair" (left: int, right: float);
extern val EXIT_FAILURE: int;
extern product (pair): float, frexp (float, out int): float, qsort (var vec[int], int, int, fun (int, int): int): nil;

class node (value: int, next: node?) {}
class countdown (n) {
  fun next {
    if (n == 0) throw eof ("no more");
    n--;
    n;
  }
}

fun total (list: node?): int {
  var sum = 0;
  while (list != nil) [sum, list] = [sum + list.value, list.next];
  sum;
}

fun mean (samples: vec[float]): float { .+ samples[:] / #samples; }

val [first, ...others] = [31, 4, 15, 9];
qsort (others, #others, 8, fun (a, b) { a - b; });
for (val index, number of others) put ($"{index}={number:%03d} ");
for (val key, truth of tab ["yes" : true, "no" : false]) put (key, json.write (truth), " ");
for (val n of countdown (3)) put (n);
putln ();
println (first, total (node (1, node (2, nil))), mean ([1.0, 2.0]), product (pair (3, 0.5)), frexp (8), EXIT_FAILURE);
try {
  try { total (#argv > 0 ? nil : others[0]); } finally { put ("finally "); }
} catch (partype) {
  putln (backtrace (e)[0]["line"]);
}
try { assert (first == 30); } catch (assertion) { putln (e.msg); }
