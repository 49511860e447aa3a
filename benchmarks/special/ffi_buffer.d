// A call with buffers.
%{
#include <string.h>
%}
extern memcmp (bytes, bytes, int): int;

val pieces = map (fun (last) { text.repeat ("\xff", 199) @ last; }, ["a", "b", "c", "d"]);
var count = 0;
for (var i = 0; i < 50000000; i++) if (memcmp (pieces[i & 3], pieces[1], 200) > 0) count++;
putln (count);
