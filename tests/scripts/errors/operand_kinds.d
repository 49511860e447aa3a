// Operands whose form shows that they are of the wrong kind.
var x;
fun f {}
x = f + 1; // error: operand_kinds.d:4:5: error: expected a number, found a function
if (tab []); // error: expected a number as the condition, found a table
x = x[:] && 1; // error: expected a single number, found a slice
x = int @ ""; // error: expected a vector, a character or a number, found a type
x = #except; // error: expected a vector or a table, found a class
x = .+[1]; // error: expected a slice, such as `v[:]`, to fold, found a vector
x = vec (1, 2); // error: expected a format string, found a number
x = (1)[:]; // error: expected a vector to slice
x = (x + x)[0]; // error: expected a vector or a table to index
x = 1 in "a"; // error: expected a table after `in`, found a vector
for (x in 1); // error: expected a table after `in`, found a number
"f" (); // error: expected a function, a class or a fiber to call
throw "text"; // error: expected an exception object to throw
try {} catch (f) {} // error: expected an exception class, found a function
x = x[:][0]; // error: a slice cannot be indexed
x = x[:].f; // error: a slice cannot be asked for a member
