// A call with numbers, most of whose time is in `ldexp` itself.
// The programs ffi_* make the same calls as their peers do through LuaJIT's FFI.
%{
#include <math.h>
%}
extern ldexp (float, int): float;

var sum = 0.0;
for (var i = 0; i < 100000000; i++) sum += ldexp (0.5, i & 7);
putf ("%.1f\n", sum);
