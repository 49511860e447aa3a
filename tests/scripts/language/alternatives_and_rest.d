// A case may list alternatives, and `...name` takes what remains.
class point (x, y, z) {}
fun describe (value) {
  pmatch (value) {
    case 1, 2, "three": return "small";
    case [x], [_, x], point (x, 0, 0) if x > 0: return $"one {x}";
    case [first, ...others]: return sprint (first, others);
    case tab ["id" : id, ...others]: return sprint (id, others);
    case point (x, ...others): return sprint (x, others);
  }
  "other";
}
for (val value of [2, "three", [4], [0, 5], point (6, 0, 0), [0], "abc", tab ["a" : 1, "id" : 2], point (1, 2, 3), 9])
  put (describe (value), ";");
putln (); // expect: small;small;one 4;one 5;one 6;0[];'a'"bc";2tab ["a":1];1[2, 3];other;

val source = [7, 7, 8], [2 : seven, ...tail] = source;
tail[0] = 0;
println (seven, tail, source); // expect: 7[0][7, 7, 8]

rmatch ("x=1") {
  case `^\d`, `=(\d)`: println (m); // expect: [1, 3, 2, 3]
}
fun join (separator, ...words) { text.join (words, separator); }
putln (join ("-", "a", "b")); // expect: a-b
