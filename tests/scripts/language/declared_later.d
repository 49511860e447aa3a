// A name that is not declared yet may be a function or a class of an enclosing block.
putln (is_even (10), origin ().x); // expect: 10
fun is_even (n) { n == 0 ? 1 : is_odd (n - 1); }
fun is_odd (n) { n == 0 ? 0 : is_even (n - 1); }
fun origin { point (0, 0); }
class point (x, y) {
  fun show { $"({part (x)}, {part (y)})"; }
  priv fun part (n) { n + offset (); }
  fun offset { 0; }
}
class shifted (x, y) {
  use point former x, y later offset;
  fun twice { 2 * offset (); }
  fun offset { 10; }
}
putln (shifted (1, 2).show (), shifted (0, 0).twice ()); // expect: (11, 12)20

// A declaration that is already in scope wins, and so does a name of the first release's library.
fun f { "outer"; }
{
  fun g { f () @ toupper ("x"); }
  fun f { "inner"; }
  fun toupper (s) { "mine"; }
  putln (g ()); // expect: outerX
}

// The variables that the function reads have no values before their declarations have run.
putln (try (limit (), accessop)); // expect: 0
val most = 5;
fun limit { most; }
putln (limit ()); // expect: 5

fun counter (start) {
  val result = next;
  var n = start;
  fun next { n++; n; }
  result;
}
putln (counter (4) ()); // expect: 5

// `use` can name a later class too.
class dog (name) {
  val most = "shadowed";
  use animal former name;
}
class animal (name) { fun greet { $"{name} {most} {dog ("b").name}"; } }
putln (dog ("a").greet (), isa (dog ("a"), animal)); // expect: a 5 b1
