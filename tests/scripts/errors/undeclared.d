// Every unknown name is reported, with the nearest known one.
var counter = 0;
countr++; // error: undeclared.d:3:1: error: `countr` is not declared
// error: did you mean `counter`?
putln (sqrt (2)); // error: did you mean `math.sqrt`?
putln (math.sqtr (2)); // error: undeclared.d:6:12: error: `math` has no member `sqtr`
class point (width) {}
putln (point (1).widht); // error: undeclared.d:8:17: error: nothing in the program has a member `widht`
// error: did you mean `width`?
var again = fun { again (); }; // error: undeclared.d:10:19: error: `again` is not declared
obj o { o; } // error: undeclared.d:11:9:
builtin.anything (); // error: `builtin` is not declared
