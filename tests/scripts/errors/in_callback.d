// An error in library code is reported at the program's call.
fun f { map (1, []); } // error: in_callback.d:2:13: run time error - partype: `map` expects a function
f ();
