// No name that the library has gained hides one of the program's, or changes what an `expose` gave.
fun report { sum ([1, 2]) @ path (); }
fun sum (numbers) { "own"; }
fun path { " too"; }
putln (report ()); // expect: own too
fun any { "mine"; }
expose lang.*;
expose re.*;
expose text.*;
expose sys.*;
putln (any (), " ", replace ("a.b", ".", "-"), " ", time () > 0); // expect: mine a-b 1
