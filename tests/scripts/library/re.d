// The space `re`.
include "included/raised";
expose re.*;
println (match (`(a)(x)?(b+)`, "яabb"), match ("z", "a"), match (`a|ab`, "ab"), match (`(?i)é`, "É"), match (1, 212));
// expect: [1, 4, 1, 2, -1, -1, 2, 4]nil[0, 1][0, 1][1, 2]
println (gmatch ("aa", "aaaaa"), gmatch ("aa", "aaaa", 1), gmatch ("z", "a"));
// expect: [0, 2, 2, 4][0, 2, 1, 3, 2, 4]nil
putln (sub (`(\w+) (\w+)`, "раз два", `\2 \1`), "|", gsub ("[ae]", "bread", `<&\&>`), "|", sub ("z", "a", "b"), "|", gsub ("x*", "ab", "-"));
// expect: два раз|br<e&><a&>d|a|-a-b
println (split (" a\tb  c"), split ("a1b22", `\d+`), split ("abc", ""), split ("", ","));
// expect: ["", "a", "b", "c"]["a", "b", ""]["a", "b", "c"][""]
println (match (`\y\K`, "yK"), match (`\351\xe9`, "éé"), match (`\p{Punct}`, "a+"), match (`\p{^Alpha}`, "я1"));
// expect: [0, 2][0, 2][1, 2][1, 2]
println (groups (`(\w+)=(\d+)?`, "a key="), groups ("z", "a"), findall (`\d+`, "a1b22"), findall ("z", "a"), findall ("^a", "aa"));
// expect: ["key=", "key", nil]nil["1", "22"][]["a"]
putln (text.join (findall (`\p{Cyrillic}+`, "one два three четыре"), " ")); // expect: два четыре
split_regex = ";";
println (split ("a;b c")); // expect: ["a", "b c"]
split_regex = nil;
putln (raised (fun { split ("a"); }, fun { match (nil, ""); }, fun { groups ("a"); }, fun { findall ("(", ""); }));
// expect: invenvar partype parnumber invregex
putln (raised (fun { match ("[z-a]", ""); }, fun { match ("a{2,1}", ""); }, fun { match (`\p{alpha}`, ""); }));
// expect: invregex invregex invregex

// A pattern that is used much changes to another matcher, and back for a search that backtracks a lot.
fun results () {
  sprint (match (`^(\w+) (x)?(\d+)$`, "é\nab 12"), gsub (`\b(a+?)(b|c)`, "aab ac", `\2\1`), split ("a, b,c", `,\s*`),
          findall (`[^ ]+\.`, "a b. c."), match (`(a|aa)+b|c`, "aaaaaaaaaaaaaaaaac"));
}
val first = results ();
for (var i = 0; i < 250; i++) results ();
putln (first, " ", results () == first);
// expect: [2, 7, 2, 4, -1, -1, 5, 7]"baa ca"["a", "b", "c"]["b.", "c."][17, 18, -1, -1] 1
