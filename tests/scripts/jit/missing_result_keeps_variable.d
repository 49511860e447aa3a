// A call that gives no result leaves the variable that wanted it alone.
fun maybe (x, gives) { if (gives) return x + 1; }
fun run {
  var x = 10;
  for (var i = 0; i < 3; i++) try (x = maybe (x, i != 1));
  x;
}
putln (run ()); // expect: 12
