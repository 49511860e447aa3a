// `if`, both kinds of `for`, `break` and `continue`.
var i, sum;
for (i = 0; i < 3; i++) if (i == 0) put ("zero"); else if (i == 1) put (" one"); else putln (" many"); // expect: zero one many
for ({sum = 0; i = 0;} i < 10; i++;) {
  if (i % 2) continue;
  if (i > 6) break;
  sum += i;
}
putln (sum, " ", i); // expect: 12 8
for (var j = 0; j < 2; j++);
putln (j); // expect: 2
for (;;) { for (;;) break; break; }
for (i = 5; i < 5; i++) putln ("never");

fun below (a, b) { a < b; }
for (i = 0; below (i, 3); {put (i); i++;});
putln (); // expect: 012

var t = tab ["a" : 1, "b" : 2, "c" : 3], k, holder = [nil];
for (k in t) { if (k == "b") continue; put (k, t[k]); }
for (holder[0] in t) if (holder[0] == "b") break;
putln (" ", holder[0]); // expect: a1c3 b
