// `@` of strings, characters and ints, short and long; and tails that share a string's memory.
fun tagged (n, c) { "<" @ n @ c @ ">"; }
for (val n of [0, 9, 10, -1, -10, 99999, 9223372036854775807, -9223372036854775807 - 1]) put (tagged (n, 'é'));
putln ();
// expect: <0é><9é><10é><-1é><-10é><99999é><9223372036854775807é><-9223372036854775808é>
putln (tagged (1.5, 'я'), tagged ("", ""), tagged (2l, 3)); // expect: <1.5я><><23>

// A string that grows in place leaves the earlier ones as they were.
var text = "";
val earlier = [];
for (var i = 0; i < 3000; i++) {
  text = text @ "," @ i @ ';';
  if (i % 1000 == 999) ins (earlier, text);
}
val one = text @ "a" @ 1, other = text @ "b" @ -2, twice = text @ "|" @ text;
putln (#earlier[0], subv (earlier[0], 4885), subv (one, #text), subv (other, #text)); // expect: 4890,999;a1b-2
putln (subv (twice, #text + 1) == text, subv (twice, 0, #text) == text);              // expect: 11

// Changing a tail, or the string that it came from, changes no other.
val tail = subv (text, 3), shorter = subv (tail, 3), shortest = subv (shorter, 3);
shorter[3] = 'X';
ins (tail, '!');
ins (shortest, '?', 0);
del (tail, 0);
val extended = shortest @ "." @ 7;
putln (subv (text, 0, 12), " ", subv (tail, 0, 8), " ", subv (shorter, 0, 6), " ", subv (shortest, 0, 4));
// expect: ,0;,1;,2;,3; 1;,2;,3; ,2;X3; ?,3;
putln (last (text), last (tail), last (shorter), last (shortest), subv (extended, #extended - 3)); // expect: ;!;;;.7
