// Typed externs: the C library, with no wrapper to write.
%{
#include <fnmatch.h>
#include <stdlib.h>
%}
extern fnmatch (vec, vec, int): int, strtol (vec, hide, int): int, tgamma (float): float;

fun matches (pattern, name) { fnmatch (pattern, name, 0) == 0; }

println (filter (fun (name) { matches ("*.[ch]", name); }, ["main.c", "main.o", "api.h"])); // expect: ["main.c", "api.h"]
putln (strtol ("dino", nil, 36)); // expect: 630708
putln (tgamma (6)); // expect: 120
