// `context` reaches variables that no function captures.
fun make () {
  pub var untouched = 7;
  fun level () { fun inner () {} inner; }
  level ();
}
var f = make ();
putln (context (context (f)).untouched, inside (f, make)); // expect: 71

pub var top = 1;
context (make).top = 2;
putln (top); // expect: 2
