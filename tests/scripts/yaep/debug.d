// Debugging output goes to standard error.
val p = yaep.parser (), input = [yaep.token (97)];
p.set_grammar ("s : 'a' # one (0 -)", 1);
p.set_debug (2);
p.parse (input, putln); // error: 1: TERMINAL: code=97, repr='a'
p.set_debug (-1);
p.parse (input, putln); // error: "0: one" -> "2: EMPTY";
exit (1);
