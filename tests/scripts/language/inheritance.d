// `use` with `former`, `later` and renaming.
class shape (name) {
  var tag = "set only for shape";
  fun area;
  fun describe { name @ " " @ area (); }
}
class square (name, side) {
  use shape former name later area;
  fun area { side * side; }
}
class boxed (name, side) {
  use square former name, side later describe (plain);
  fun describe { "[" @ plain () @ "]"; }
}
putln (square ("s", 3).describe (), " ", boxed ("b", 2).describe ()); // expect: s 9 [b 4]
putln (isa (boxed ("b", 1), shape), isa (boxed, square), isa (square, boxed)); // expect: 110
putln (try (shape ("x").describe (), abstrcall), try (put (square ("s", 1).tag), accessop)); // expect: 00

// Inherited code calls a replacement, unless the original was renamed.
class base { fun who { "base"; } fun ask { who (); } }
class replaced { use base later who; fun who { "new"; } }
class renamed { use base later who (old); fun who { "new"; } }
class earlier { fun who { "earlier"; } use base former who; }
putln (replaced ().ask (), " ", renamed ().ask (), " ", earlier ().ask ()); // expect: new base earlier

// Traits: each copy has its own variables, nested functions and classes.
class counting { var n; fun tick { n++; fun { n; }; } class step (by) { fun apply { n += by; } } }
class naming { fun greet { "hi"; } }
class both { use counting; use naming; n = 0; }
var o = both (), peek = o.tick ();
o.step (10).apply ();
putln (peek (), o.greet (), isa (o, naming)); // expect: 11hi1

// A parameter that nothing replaces is added to the class.
class one (a) {}
class two (b) { use one; }
putln (two (1, 2).a, two (1, 2).b); // expect: 21

fun borrow { use counting; n = 5; tick (); n; }
putln (borrow ()); // expect: 6
