// So does an interpolation, with the joins inside it; and hot code writes that string itself.
// removes: join_text.
// removes: concat.
// adds: join.inline
val words = ["a", "bc"];
var size = 0;
for (var i = 0; i < 20000; i++) size += #$"{i % 10}: {words[i % 2] @ '!'}";
putln (size); // expect: 110000
