// The space `text`.
include "included/raised";
expose text.*;
putln (join (["a", 'я', 1, 2.5, 3l], ", "), "|", join ([], "-"), "|", join ("abc", '.'));
// expect: a, я, 1, 2.5, 3||a.b.c
println (split ("a,b,,", ","), split ("", ","), split ("a::b:::c", "::"), split ("a.b", "."), split ("ab", ""), split ("ab", "я"));
// expect: ["a", "b", "", ""][""]["a", "b", ":c"]["a", "b"]["a", "b"]["ab"]
putln (join (split ("раз→два→", "→"), "+"), " ", #split (repeat ("field ", 100), " "), " ", #split (repeat ("x", 99) @ ",y", ",")[0]);
// expect: раз+два+ 101 99
println (lines ("\ufeffa\r\nb\rc\n\nd\n"), lines (""), lines ("\n")); // expect: ["a", "b", "c", "", "d"][][""]
println ([find ("banana", "an"), find ("banana", "an", 2), find ("banana", "x"), find ("ab", ""), find ("ab", "", 3), find ("ab", "abc")]);
// expect: [1, 3, -1, 0, -1, -1]
println ([find ("яблоко", "ко"), find ("café", 'é'), find ("abc", "я"), find (repeat ("ab", 200) @ "c", "bc"), find ("ab", "a", -5)]);
// expect: [4, 3, -1, 399, 0]
putln (replace ("a.b.c", ".", "→"), " ", replace ("aaa", "aa", "b"), " ", replace ("ab", "", "-"), " ", replace ("ab", "x", "y"));
// expect: a→b→c ba -a-b- ab
println (trim (" \t a b\u00a0\n"), ltrim ("  a "), rtrim ("  a "), trim ("   ")); // expect: "a b""a ""  a"""
println (starts_with ("яблоко", "яб"), starts_with ("a", "ab"), starts_with ("a", ""), ends_with ("café", "é"), ends_with ("b", "ab"));
// expect: 10110
putln (repeat ("яa", 2), repeat ('-', 3), repeat ("a", -1), repeat ("", 1 << 60)); // expect: яaяa---
putln (raised (fun { join ([nil], ""); }, fun { split (nil, ","); }, fun { trim (); }, fun { repeat ("a", 1 << 60); }));
// expect: partype partype parnumber enomem
putln (message (fun { join (["a", [1]], ""); }));
// expect: `join` takes strings, characters and numbers, but element 1 is the vector [1]
