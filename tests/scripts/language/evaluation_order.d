// Operands run from left to right, but an operator reads a plain variable last.
fun note (text, value) { put (text); value; }
note ("a", [0])[note ("b", 0)] = note ("c", 1);
note ("d", [0])[note ("e", 0)] += note ("f", 1);
putln (); // expect: abcdef

var x = 1;
fun bump () { x = 10; 1; }
putln (x + bump ()); // expect: 11
x = 1;
println ([x, bump (), x]); // expect: [1, 1, 10]

// The target is written only when the whole value is ready.
fun shuffle (v, t) {
  v = [2 : v[1], v[0]];
  t = tab [#t : #t + 1, "old" : #t];
  println (v, t);
}
shuffle ([1, 2], tab [0]); // expect: [2, 2, 1]tab [1:2, "old":1]
fun survive (v) {
  try { v = [1, 1 : v[5]]; } catch (indexvalue) {}
  v;
}
println (survive ([7])); // expect: [7]
