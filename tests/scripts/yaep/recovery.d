// What the error function is told, and the tree after a repair.
expose yaep.*;
fun letter (t) { t == nil ? "_" : char (t.code); }
fun show (node) {
  if (node.name == "$term") return letter (node.transl);
  if (node.transl == nil) return node.name;
  return fold (fun (text, field) { text @ " " @ show (field); }, node.transl, "(" @ node.name) @ ")";
}
fun report (at, bad, from, first, upto, next) {
  put (at, letter (bad), " ", from, letter (first), " ", upto, letter (next), "; ");
}
fun lex (text) { map (fun (c) { token (c + 0); }, text); }
val p = parser ();
p.set_grammar ("s : s '+' f # add (0 2) | f # 0; f : 'x' # 0 | 'y' # 0 | '(' s ')' # 1 | '(' error ')' # 1", 1);
fun check (text) {
  val tree = p.parse (lex (text), report);
  putln (tree == nil ? "no tree" : show (tree));
}

check ("(x++x)+y"); // expect: 3+ 1x 5); (add $error y)
check ("(+)+x+()"); // expect: 1+ 1+ 2); 7) 7) 7); (add (add $error x) $error)
check ("x+(y"); // expect: 4_ 0x 4_; $nil
check ("(x+)+(+)"); // expect: 3) 1x 3); 6+ 6+ 7); (add $error $error)
p.set_recovery_match (4);
check ("(x+)+(+)"); // expect: 3) 1x 4+; (add $error $error)
putln (p.parse (lex ("()"), fun (...) {}) === error_anode); // expect: 1

// The error function may throw, or use the parser.
class stop () { use except; }
putln (try (p.parse (lex ("xx"), fun (...) { throw stop (); }), stop)); // expect: 0
putln (show (p.parse (lex ("y+()"), fun (...) { check ("x+x"); })));
// expect: (add x x)
// expect: (add y $error)

p.set_recovery (0);
check ("x++y"); // expect: 2+ -1_ -1_; no tree
