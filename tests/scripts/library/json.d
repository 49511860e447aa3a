// The space `json`.
include "included/raised";
expose json.*;
println (parse (` {"b": [1, -2.5e1, true, false, null], "a": {}, "s": "", "v": [], "b2": [[]]} `));
// expect: tab ["b":[1, -25, 1, 0, nil], "a":tab [], "s":"", "v":[], "b2":[[]]]
println (parse (`[9223372036854775807, -9223372036854775808, 9223372036854775808, -0, 1.0, 1e-999]`), type (parse ("1.0")));
// expect: [9223372036854775807, -9223372036854775808, 9223372036854775808l, 0, 1, 0]float
putln (parse (`"é я \u00e9 \ud83e\udd95 \"\\\/"`), " ", #parse (`"\ud83e\udd95\u0000\n"`), " ", parse ("\ufeff\r\n 7\r\n"));
// expect: é я é 🦕 "\/ 3 7
println (parse (`{"k": 1, "j": 2, "k": 3}`), parse (`[{"é": 1}, {"Ã©": 2}, {"é": 3}]`));
// expect: tab ["k":3, "j":2][tab ["\xe9":1], tab ["\xc3\xa9":2], tab ["\xe9":3]]
putln (write (tab ["a" : [1, 2.0, 0.1, 1e300, nil], 5 : "", 'c' : [], "t" : tab []]));
// expect: {"a":[1,2.0,0.1,1e+300,null],"5":"","c":[],"t":{}}
putln (write ([true, false, 1, 1l, 0l, 123456789012345678901234567890l, 'x', "я\"\\\n\t\1"]), " ", true == 1, !false);
// expect: [true,false,1,1,0,123456789012345678901234567890,"x","я\"\\\n\t\u0001"] 11
println (write (tab ["a" : [1, []], "b" : tab []], 1)); // expect: "{\n \"a\": [\n  1,\n  []\n ],\n \"b\": {}\n}"
val sample = tab ["name" : "Ёж", "sizes" : [0.30000000000000004, -1], "none" : nil];
println (equal (parse (write (sample)), sample), equal (parse (write (sample, 4)), sample)); // expect: 11

putln (message (fun { parse ("{\"я\": 1,\r\n \"ж\": tru}"); }));
// expect: bad JSON at line 2, column 10: expected ident
putln (message (fun { parse ("[1, 2"); })); // expect: bad JSON at line 1, column 6: the text ends while parsing a list
putln (message (fun { parse ("[1,]"); })); // expect: bad JSON at line 1, column 4: trailing comma
putln (message (fun { parse ("1 2"); })); // expect: bad JSON at line 1, column 3: trailing characters
putln (message (fun { parse ("[1e999]"); }));
// expect: bad JSON at line 1, column 2: the number is too large for a float
val malformed = ["", "01", "{1: 2}", "'a'", "\"\t\"", "NaN", "-", "1.", `"\x"`];
putln (text.join (map (fun (source) { raised (fun { parse (source); }); }, malformed), " "));
// expect: invinput invinput invinput invinput invinput invinput invinput invinput invinput
fun nested (depth) { text.repeat ("[", depth) @ text.repeat ("]", depth); }
putln (write (parse (nested (10000))) == nested (10000), " ", message (fun { parse (nested (10001)); }));
// expect: 1 bad JSON at line 1, column 10001: values are nested more than 10000 deep
val cycle = [nil];
cycle[0] = cycle;
putln (raised (fun { write (cycle); }, fun { write (1e308 * 10); }, fun { write (1, -1); }));
// expect: parvalue parvalue parvalue
putln (raised (fun { write ([write]); }, fun { write (tab [nil]); }, fun { parse (nil); }));
// expect: partype partype partype
