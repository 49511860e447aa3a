// Statements and expressions that need something around them.
break; // error: misplaced.d:2:1: error: `break` can stand only in a loop or in a case of a match
for (;;) { fun f { continue; } } // error: misplaced.d:3:20: error: `continue`
for (;;) try (break); // error: misplaced.d:4:15:
return; // error: `return` can stand only in a function or a class
putln (this); // error: `this` can stand only in a function or a class
class c { return 1; } // error: a class cannot return a value
fiber t { return 1; } // error: a fiber cannot return a value
wait (c ()); // error: the condition of `wait` cannot call anything
putln (_); // error: `_` can stand only in a pattern
putln (...); // error: `...` can stand only at the end of a list in a pattern
var [..., a] = []; // error: `...` must come last in its list
var [b, 2 : ...] = []; // error: `...` takes no count and no key
var [1, _] = []; // error: the pattern declares no variable
