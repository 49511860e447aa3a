// Numbers, characters, strings and comments.
println (10, " ", 1_000_, " ", 0x1F, " ", 010, " ", 0xffffffffffffffff); //=
println (10l, 0x10L, 010l, 123_456_789_012_345_678_901_234l); //=
putln (100., " ", 1e2, " ", 2.5E-1, " ", 09.5, " ", 1_0.2_5); //=
println (['a', '\'', '"', '\\', '\n', '\101', '\x42', '\q', 1]); //=
putln (int ('\a'), int ('\b'), int ('\f'), int ('\r'), int ('\t'), int ('\v'), " ", int ('\u0416'), " ", int ('\U0001F600')); //=
putln (`raw \n and a `` too`); //=
putln ("one \
line"); //=
putln (#"Жук", /* a comment */ " ", #""); //=
println (nil, type (nil) == type (nil), [char, int, long, float, hide, hideblock]); //=
println ([vec, tab, fun, fiber, class, obj, thread, type]); //=
require 0.5;
