// One parse, all parses and the cheapest ones.
expose yaep.*;
fun show (node) {
  if (node.name == "$term") return "x";
  return fold (fun (text, field) { text @ " " @ show (field); }, node.transl, "(" @ node.name) @ ")";
}
fun count (node) {
  if (node.name == "$term") return 1;
  val counts = map (count, node.transl);
  return node.name == "$alt" ? .+ counts[:] : .* counts[:];
}
val p = parser ();
fun parse (text) { p.parse (map (fun (c) { token (c + 0); }, text), putln); }

p.set_grammar ("e : e '-' e # sub (0 2) | 'x' # 0", 1);
putln (show (parse ("x-x")), " ", p.ambiguous_p); // expect: (sub x x) 0
putln (show (parse ("x-x-x")), " ", p.ambiguous_p); // expect: (sub (sub x x) x) 1
p.set_one_parse (0);
val both = parse ("x-x-x");
putln (show (both)); // expect: ($alt (sub x (sub x x)) (sub (sub x x) x))
putln (both.transl[0].transl[0] === both.transl[1].transl[0].transl[0]); // expect: 1
putln (count (parse ("x-x-x-x-x-x"))); // expect: 42

p.set_grammar ("s : s w # and 0 (0 1) | w # 0; w : 'x' # one 2 | 'x' 'x' # two 3 | 'x' 'x' 'x' # three 7", 1);
p.set_cost (1);
putln (#parse ("xxx").transl, " ", parse ("xxx").name); // expect: 2 $alt
p.set_one_parse (1);
putln (show (parse ("xxxx")), " ", p.ambiguous_p); // expect: (and (two) (two)) 1
