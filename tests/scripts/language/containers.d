// Vector and table literals, `final`, `new`, and the identity of strings.
println ([3 : 'a', 'b'], [1, 0 : 2, -1 : 3, "2" : 4], [], [1, [2, "x"], nil]); // expect: "aaab"[1, 4, 4][][1, [2, "x"], nil]
println (tab ["a", "b" : 2], tab []); // expect: tab ["a":nil, "b":2]tab []
var key = [1], t = tab [];
t[key] = "one";
putln (t[[1]], try (key[0] = 2, immutable), try (tab [1, 1], keyvalue), try (t[2] + 0, keyvalue)); // expect: one000

var frozen = final [1, 2], thawed = new frozen;
thawed[0] = 5;
println (frozen, thawed, try (frozen[0] = 5, immutable)); // expect: [1, 2][5, 2]0

fun text () { "abc"; }
var s = text (), alias = s;
putln (text () === text (), s === alias, try (s[0] = 'x', immutable)); // expect: 010
s @= "d";
putln (s, " ", alias); // expect: abcd abc

var v = [10, 20, 30], bad = nil;
putln (v["1"], v[2.9], try (v[3] + 0, indexvalue), try (v[bad] + 0, indextype), try (bad[0] + 0, indexop)); // expect: 2030000
