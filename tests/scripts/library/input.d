// Reading characters, lines and values from standard input.
include "included/raised";
// stdin: яb
// stdin: -0x10 2.5e1 7l 'c' "a\tb" `r``\n` ignored
// stdin: [2 : 1, [], "x"] tab ["k" : 1.5]
// stdin: 09
// stdin: 0x1.5
// stdin: [1, oops
// stdin: tab [1 : 1, 1 : 2]
// stdin: "open
// stdin: last
// stdin:
// stdin: lines
println (get (), getln ()); // expect: '\u044f'"b"
println ([scan (), scan (), scan (), scan (), scan (), scanln ()]); // expect: [-16, 25, 7l, 'c', "a\tb", "r`\\n"]
println (scan (), scanln ()); // expect: [1, 1, [], "x"]tab ["k":1.5]
putln (raised (scanln, scanln, scanln, scanln, scanln)); // expect: invinput invinput invinput invinput invinput
println (getf (1)); // expect: ["last", "", "lines"]
putln (raised (get, getln, getf, scan, fun { get (1); })); // expect: eof eof eof eof parnumber
