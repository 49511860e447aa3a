// A chain of `@` makes one string.
// removes: concat.
val words = ["a", "bc"];
var size = 0;
for (var i = 0; i < 20000; i++) size += #(words[i % 2] @ "-" @ words[0] @ ".");
putln (size); // expect: 90000
