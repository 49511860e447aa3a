// Numbers, characters, strings and comments.
println (10, " ", 1_000_, " ", 0x1F, " ", 010, " ", 0xffffffffffffffff); // expect: 10" "1000" "31" "8" "-1
println (10l, 0x10L, 010l, 123_456_789_012_345_678_901_234l); // expect: 10l16l8l123456789012345678901234l
putln (100., " ", 1e2, " ", 2.5E-1, " ", 09.5, " ", 1_0.2_5); // expect: 100 100 0.25 9.5 10.25
println (['a', '\'', '"', '\\', '\n', '\101', '\x42', '\q', 1]); // expect: ['a', '\'', '\"', '\\', '\n', 'A', 'B', 'q', 1]
putln (int ('\a'), int ('\b'), int ('\f'), int ('\r'), int ('\t'), int ('\v'), " ", int ('\u0416'), " ", int ('\U0001F600')); // expect: 781213911 1046 128512
putln (`raw \n and a `` too`); // expect: raw \n and a ` too
putln ("one \
line"); // expect: one line
putln (#"Жук", /* a comment */ " ", #""); // expect: 3 0
println (nil, type (nil) == type (nil), [char, int, long, float, hide, hideblock]); // expect: nil1[char, int, long, float, hide, hideblock]
println ([vec, tab, fun, fiber, class, obj, thread, type]); // expect: [vector, table, fun, fiber, class, obj, thread, type]
require 0.5;
