// Numbers in data, display width, case and order.
include "included/raised";
expose text.*;
println (map (number, ["010", "08", "\u00a07 ", "+5", "-.75", "5.", "1E3", "-99999999999999999999", 2.5]));
// expect: [10, 8, 7, 5, -0.75, 5, 1000, -99999999999999999999l, 2.5]
println (unique (map (number, ["", "-", ".", "0x10", "1_000", "1,5", "1 2", "nan", "inf", "1e999", "1l", "--1"]))); // expect: [nil]
putln (find (message (fun { int ("08"); }), "text.number") > 0); // expect: 1
println (width ("日本e\u0301"), #pad_left ("日本", 5), pad_right (7, 3, '.'), center ("ab", 5), pad_left ("long", 2));
// expect: 53"7.."" ab  ""long"
println (casefold ("Straße ΣΑΣ") == casefold ("STRASSE σας"), #normalize ("e\u0301"), #normalize ("é", "NFD"), normalize ("Ｎ", "NFKC"));
// expect: 112"N"
println ([compare ("a", "b"), compare ("я", "z"), compare ("", "")], sort (["a10", "B1", "a9", "a09", "10", "9"], compare_natural));
// expect: [-1, 1, 0]["9", "10", "a09", "a9", "a10", "B1"]
putln (raised (fun { number (nil); }, fun { pad_left ("", 3, "ab"); }, fun { normalize ("", "nfc"); })); // expect: partype parvalue parvalue
