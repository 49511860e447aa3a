// A call with an `out` struct, which is a new one each time.
%{
#include <time.h>
%}
extern class moment "struct timespec" (tv_sec: int, tv_nsec: int);
extern val CLOCK_MONOTONIC: int;
extern clock_gettime (int, out moment): int;

val clock = CLOCK_MONOTONIC;
var count = 0;
for (var i = 0; i < 10000000; i++) {
  val [status, now] = clock_gettime (clock);
  if (status == 0 && now.tv_nsec >= 0) count++;
}
putln (count);
