// Patterns in declarations and in `pmatch`.
var [a, [b, _], ...] = [1, [2, 3], 4, 5], tab ["k" : c, ...] = tab ["k" : 6, "z"];
putln (a, b, c); // expect: 126
fun destructure (v) { val [only] = v; only; }
putln (destructure ([7]), try (destructure ([]), patternmatch), try (destructure (1), patternmatch)); // expect: 700

class leaf (value) {}
class node (left, right) {}
class marked (left, right, mark) { use node former left, right; }
fun describe (x) {
  pmatch (x) {
    case 0: return "zero";
    case "s": return "the string";
    case (a): return "a's value";
    case []: return "empty";
    case [2 : same, last]: return "pair of " @ same @ " then " @ last;
    case [3 : _, ...]: return "long";
    case tab ["k"]: return "k is nil";
    case tab ["k" : [v]]: return "k holds " @ v;
    case leaf (n) if n < 0: return "negative leaf";
    case node (leaf (l), _): return "left leaf " @ l;
    case node (...): return "node";
    case other: return "other";
  }
}
putln (describe (0.0), ", ", describe ("s"), ", ", describe (1), ", ", describe ([])); // expect: zero, the string, a's value, empty
putln (describe ([4, 4, 'x']), ", ", describe ([4, 5, 6]), ", ", describe ([4, 4])); // expect: pair of 4 then x, long, other
putln (describe (tab ["k"]), ", ", describe (tab ["k" : [9]]), ", ", describe (tab ["k", "j"])); // expect: k is nil, k holds 9, other
putln (describe (leaf (-1)), ", ", describe (leaf (1)), ", ", describe (marked (leaf (3), 0, 0)), ", ", describe (node (0, 0))); // expect: negative leaf, other, left leaf 3, node

// `continue` tries the next case, against the value that the subject had.
var x = 1;
pmatch (x) {
  case 1: x = 2; put ("first"); continue;
  case 2: put (" wrong");
  case _: put (" last"); break; put (" wrong");
}
putln (); // expect: first last
