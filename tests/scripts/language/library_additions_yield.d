// A name that 0.97 did not have never hides the program's own.
fun abs (x) { "mine"; }
expose math.*;
fun floor (x) { "also mine"; }
var text = "a variable";
putln (abs (1), ", ", floor (1), ", ", ceil (1.5), ", ", text); // expect: mine, also mine, 2, a variable
