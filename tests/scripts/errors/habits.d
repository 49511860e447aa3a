// Another language's spelling gets a hint with Dino's.
val v = [1], t = tab [];
try {} catch (e) {} // error: note: `catch (error) { … }` names the classes
putln (null); // error: note: did you mean `nil`?
putln (self); // error: note: a method names the members of its object directly
if (1) {} elif (2) {} else {} // error: note: Dino writes `else if`
let x = 1; // error: note: Dino writes `var` for a variable
function f (a) { a; } // error: note: Dino writes `fun name (parameters)
if (1 and 2) {} // error: note: Dino writes `&&`
val g = x => x; // error: note: a function without a name is written
val h = {}; // error: note: a table is written
