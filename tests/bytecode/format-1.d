// The source of format-1.dbc: most instructions, library code that is written in Dino, a module, and C.
include "varied";
include "mpi";
%{
val_t calls;
val_t twice(int count, val_t *args) {
    calls = dino_int(dino_to_int(calls) + 1);
    return dino_int(2 * dino_to_int(args[0]));
}
%}
extern twice (), calls, hypot (float, float): float;

calls = 0;
println (map (twice, [1, 2]), twice (4), calls, hypot (3, 4));
println (sort (["b", "я", "a"], fun (a, b) { cmpv (b, a); }), fold (fun (a, b) { a + b; }, [1, 2, 3], 0));
putln (mpis.to_string (mpis.add (mpis.from_string (4, "40"), mpis.from_string (4, "2"))));
rmatch ("key=value") { case `(\w+)=`: println (m); }
