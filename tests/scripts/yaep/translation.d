// Each form of translation, and the nodes that it gives.
expose yaep.*;
class letter (code, index) { use token former code; }
fun lex (text) {
  val tokens = [];
  for (var i = 0; i < #text; i++) ins (tokens, letter (text[i] + 0, i));
  return tokens;
}
fun show (node) {
  if (node.name == "$term") return char (node.transl.code) @ "" @ node.transl.index;
  if (node.transl == nil) return node.name;
  return fold (fun (text, field) { text @ " " @ show (field); }, node.transl, "(" @ node.name) @ ")";
}
val p = parser ();
fun parse (grammar, text) {
  p.set_grammar (grammar, 1);
  return p.parse (lex (text), fun (...) { putln ("error"); });
}

val sums = "s : s '+' t # add (0 2) | t # 0; t : t '*' f # mul (0 2) | f # 0; f : 'x' # 0 | '(' s ')' # 1";
putln (show (parse (sums, "x+x*(x+x)")), " ", p.ambiguous_p); // expect: (add x0 (mul x2 (add x5 x7))) 0
p.set_lookahead (0);
putln (show (parse (sums, "x*x+x"))); // expect: (add (mul x0 x2) x4)
putln (show (parse ("s : 'a' 'b' /* swapped */ # n 3 (1 - 0)", "ab"))); // expect: (n b1 $nil a0)
putln (show (parse ("s : 'a' # leaf", "a"))); // expect: (leaf)
putln (parse ("s : 'a'", "a") === nil_anode, parse ("s : 'a' # -", "a") === nil_anode); // expect: 11
putln (show (parse ("s : # none | s 'a' # more (0 1)", ""))); // expect: (none)
putln (show (parse ("TERM A = 97\r\ns : A 'я' # 0", "aя"))); // expect: a0

p.set_grammar ("TERM A B; s : A # a (0) | B # b (0)", 1);
val input = [token (1)], tree = p.parse (input, putln);
putln (tree.name, " ", isa (tree, anode), " ", tree.transl[0].transl === input[0]); // expect: b 1 1
putln (try (tree.name[0] = 'c', immutable), " ", try (tree.transl[0] = 1)); // expect: 0 1

// A long list needs no deep recursion.
p.set_grammar ("l : 'a' l # cons (1) | # -", 1);
var length = 0;
for (var node = p.parse ([3000 : token (97)], putln); node !== nil_anode; node = node.transl[0]) length++;
putln (length); // expect: 3000
