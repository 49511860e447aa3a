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
classify ("key=1"); //=
classify ("no 42"); //=
classify ("42"); //=
var none = nil;
putln (try (rmatch ("a") { case none: }, optype)); //=
