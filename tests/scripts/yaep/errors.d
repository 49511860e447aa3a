// Settings, and the exception for each wrong use.
expose yaep.*;
val p = parser ();
val setters = [p.set_one_parse, p.set_cost, p.set_recovery, p.set_recovery_match, p.set_lookahead, p.set_debug];
println (map (fun (set) { set ("0"); }, setters)); // expect: [1, 0, 1, 3, 1, 0]
println (map (fun (set) { set (-2.5); set (0); }, setters)); // expect: [-2, -2, -2, -2, 1, -2]
println (map (fun (set) { try (set (nil), partype); }, setters)); // expect: [0, 0, 0, 0, 0, 0]

fun refused (action) {
  try { action (); putln ("accepted"); }
  catch (invgrammar) { putln ("invgrammar: ", e.msg); }
  catch (invtoken) { putln ("invtoken: ", e.msg); }
  catch (partype) { putln ("partype"); }
}
fun grammar (text, strict = 1) { refused (fun { p.set_grammar (text, strict); }); }
fun parse (tokens, on_error = putln) { refused (fun { p.parse (tokens, on_error); }); }

parse ([token (97)]); // expect: invgrammar: the parser has no grammar; call `set_grammar` first
grammar ("s : 'a' | t", 0); // expect: accepted
grammar ("s : 'a' | t"); // expect: invgrammar: `t` is not a declared terminal, and has no rule
grammar ("s : 'a'\n | ?"); // expect: invgrammar: syntax error on line 2 of the grammar, at `?`
grammar ("s : s | 'a'", 0); // expect: invgrammar: the grammar has a loop: `s` can derive just itself
grammar (12); // expect: partype
grammar ("s : 'b'", nil); // expect: partype

class stranger (code) {}
parse ([token (97)]); // expect: accepted
parse ([token (97), token (98)]); // expect: invtoken: token 1 has the code 98, which no terminal of the grammar has
parse ([token ('a')]); // expect: invtoken: the code of token 0 is not an int
parse ([stranger (97)]); // expect: invtoken: element 0 is not an object of the class `token`
parse ("a"); // expect: partype
parse (nil); // expect: partype
parse ([token (97)], stranger); // expect: partype
putln (isa (invgrammar, invparser), isa (invtoken, invparser), isa (pmemory, invparser)); // expect: 111
