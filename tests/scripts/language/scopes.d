// Shadowing, redeclaration, and variables that have no value yet.
var x = 1;
{ var x = x + 1; put (x); }
fun first () { x; }
var x = 5;
putln (first (), x); // expect: 215

fun fresh () {
  for (var i = 0; i < 2; i++) {
    var y;
    if (i == 0) y = 1;
    put (try (put (y), accessop));
  }
}
fresh ();
putln (); // expect: 110

fun maybe (set) {
  if (set) var z = 7;
  try { var copy = z; put (copy); } catch (accessop) { put ("-"); }
}
maybe (1); maybe (0);
putln (); // expect: 7-

// The operation that wanted a missing value names the exception.
fun nothing () {}
fun class_of (f) { try { f (); } catch (error) { print (closure (e)); put (" "); } }
class_of (fun { var u; u + 1; });
class_of (fun { var u = nothing (); });
class_of (fun { nothing () == nil; });
class_of (fun { putln (nothing ()); });
class_of (fun { var u; u[0]; });
putln ("."); // expect: class optype class accessop class optype class partype class indexop .
