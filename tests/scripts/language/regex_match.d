// `rmatch` tries regular expressions in order, and gives each case the offsets in `m`.
val digits = "[0-9]+";
fun classify (s) {
  rmatch (s) {
    case `^(\w+)=`: println (m);
    case digits if m[0] > 0: putln ("number at ", m[0]);
    case digits: put ("starts with a number, "); continue;
    case _: putln ("other");
  }
}
classify ("key=1"); // expect: [0, 4, 0, 3]
classify ("no 42"); // expect: number at 3
classify ("42"); // expect: starts with a number, other
var none = nil;
putln (try (rmatch ("a") { case none: }, optype)); // expect: 0
