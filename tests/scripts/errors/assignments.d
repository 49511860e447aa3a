// What cannot be assigned.
val limit = 1;
limit++; // error: assignments.d:3:1: error: cannot assign to `limit`, which is a `val`
// error: assignments.d:2:5: note: it is declared here
fun f (val p) { p = 1; } // error: cannot assign to `p`
f = 1; // error: `f`, which is a function
obj o { class c {} }
o = 1; // error: `o`, which is an `obj`
o.c = 1; // error: `c`, which is a class
stdout = 1; // error: `stdout`, which is a constant
math = 1; // error: `math`, which is a space
f () = 1; // error: only a variable, an element, a member or a slice can be assigned
var v;
for (v[:] in v); // error: a slice cannot be the key of a `for`
for (f in v); // error: assignments.d:15:6:
rmatch (v) { case "": m = 1; } // error: cannot assign to `m`
