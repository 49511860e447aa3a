// Strings that native code writes itself equal those of the library, at every length and for every kind of piece.
fun joined (left, character, number, right) { "<" @ left @ character @ (number @ "|" @ right) @ ">"; }
fun quoted (left, character, number) { $"{left}{character}{number}."; }
val numbers = [0, 9, 10, -1, 123456789012, 1 << 63], characters = ['x', char (255), char (300)];
var wrong = 0;
for (var i = 0; i < 6000; i++) {
  val left = text.repeat ("ab", i % 150), right = i > 5900 ? "é€" : text.repeat ("c", i % 37);
  val character = characters[i > 5800 ? i % 3 : i % 2], number = numbers[i / 7 % 6];
  wrong += joined (left, character, number, right) != text.join (["<", left, character, number, "|", right, ">"], "");
  wrong += quoted (left, character, number) != text.join ([left, character, number, "."], "");
}
putln (wrong); // expect: 0
val open = joined ("", 'x', 1, ""), closed = quoted ("", 'x', 1);
open[0] = '(';
putln (open, " ", try (closed[0] = 'y', immutable)); // expect: (x1|> 0
