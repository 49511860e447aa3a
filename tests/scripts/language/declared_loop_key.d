// The key of a `for` can be declared in its header.
fun total (t) {
  var sum = 0;
  for (var k in t) sum += t[k];
  sum;
}
putln (total (tab [1 : 10, 2 : 20])); // expect: 30
val k = "outer";
{
  for (val k in tab ["x", "y"]) put (k);
}
putln (" ", k); // expect: xy outer
for (var none in tab []);
putln (try (put (none), accessop)); // expect: 0
