// Precedence, conversions and the results of each operator.
fun id (x) { x; }
putln (1 + 2 * 3, " ", 7 - 2 - 1, " ", -7 / 2, " ", -7 % 2, " ", 7.5 % 2, " ", 1 + 2 @ 3 + 4); // expect: 7 4 -3 -1 1.5 37
putln (1 << 4 | 1, " ", -16 >> 2, " ", -1 >>> 60, " ", 6 & 3 ^ 1, " ", ~5); // expect: 17 -4 15 3 -6
putln (9223372036854775807 + id (1), " ", 9223372036854775807 + 1l); // expect: -9223372036854775808 9223372036854775808
putln (1 < 2, 2 <= 2, 3 > 4, 4 >= 5, " ", 'a' < 'b', 10 < "9.5"); // expect: 1100 10
putln (10 == 10.0, 10 === 10.0, 10 != 10l, 10 !== 10l, 'c' == "c", 12 == "12"); // expect: 100111
putln ([1, 2] == [1, 2], [1, 2] === [1, 2], [[1]] == [[1]], tab ["a" : 1] == tab ["a" : 1]); // expect: 1001
putln (!0, !2.5, 2 && 3, 0 || 0.0, 0 || "1", " ", 1 ? 2 : 0 ? 3 : 4); // expect: 10101 2
putln (1 in tab [1], 1.0 in tab [1], " ", #[1, 2], #tab [1], #1234); // expect: 10 214
println (+"010", " ", +"1.5", " ", +"7l", " ", -'a', " ", "3" * "4"); // expect: 8" "1.5" "7l" "-97" "12
println (int (3.9), long (3), float ("2.5"), char (97), vec (12), vec (255, "%x")); // expect: 33l2.5'a'"12""ff"
println (vec (tab [1 : 2]), tab ("ab"), type (1.5), type (type (1))); // expect: [1, 2]tab [0:'a', 1:'b']floattype

fun note (n) { put (n); n; }
if (note (0) && note (1) || note (2)) putln (" short circuit"); // expect: 02 short circuit

var x = 10;
x += 5; x -= 1; x *= 3; x /= 4; x %= 7;
put (x, " ");
x <<= 4; x >>= 1; x >>>= 1; x |= 3; x &= 13; x ^= 6;
put (x, " ");
x++; ++x; x--; --x; x @= "!";
putln (x); // expect: 3 11 11!
