// `obj` and `expose`.
obj config {
  var level = 1;
  obj limits { val depth = 8; }
  fun raise { level++; level; }
}
config.level += 10;
putln (config.raise (), " ", config.limits.depth); // expect: 12 8
expose config.level (l), config.limits.*;
l = 20;
putln (config.raise (), " ", depth); // expect: 21 8

// An object that is used as a value.
obj shared { var n = 1; fun get { n; } }
var alias = shared;
alias.n = 2;
fun through_name { expose shared.*; n++; get (); }
putln (through_name (), alias.get (), type (shared) == obj); // expect: 331

fun per_call (n) { obj o { var own = n; } o; }
putln (per_call (1).own, per_call (2).own); // expect: 12

expose math.sqrt (root);
var space = math;
putln (root (16), space.sqrt (9), lang.rev ("ab")); // expect: 43ba
