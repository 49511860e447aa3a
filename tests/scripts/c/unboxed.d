// Native code passes plain numbers and addresses, and leaves anything else to the wrapper.
%{
#include <math.h>
#include <stdlib.h>
#include <string.h>
static signed char negated (signed char x) { return -x; }
static float halved (float x) { return x / 2; }
static long count;
static void add (unsigned n) { count += n; }
static long total (void) { return count; }
%}
extern ldexp (float, int): float, abs (int): int, memcmp (bytes, bytes, int): int;
extern negated (int): int, halved (float): float, add (int): nil, total (): int;

val numbers = [3, 0.5, 2l], texts = ["abc", "abd", ['a', 'b', 'b', 1][0:3]];
var sum = 0.0, signs = 0;
for (var i = 0; i < 9000; i++) {
  sum += ldexp (numbers[i % 3], 1) + halved (3) + negated (i % 2) + abs (-1);
  signs += memcmp (texts[i % 3], "abc", 3) < 0;
  add ((1 << 32) + 2);
}
putln (sum, " ", signs, " ", total ()); // expect: 51000 3000 18000
