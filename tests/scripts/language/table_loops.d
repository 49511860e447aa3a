// A loop visits each key that is not removed first, once, whatever its body does to the table.
fun sparse { val t = tab []; for (var i = 0; i < 600; i++) t["k" @ i] = i; for (i = 0; i < 200; i++) del (t, "k" @ i); t; }

var t = sparse (), visited = 0;
for (val k in t) if (k[0] == 'k') { t["new" @ k] = 1; visited++; }
putln (visited, " ", #t); // expect: 400 800

// Renaming each key, under another loop that has been left early.
t = sparse ();
visited = 0;
for (val k in t) {
  for (val first in t) break;
  if (k[0] == 'k') { t["new" @ k] = t[k]; del (t, k); visited++; }
}
putln (visited, " ", #t); // expect: 400 400

// The table shrinks under the loop.
t = tab ([5000 : 0]);
visited = 0;
for (val k in t) { visited += k; del (t, k); del (t, k + 1); }
putln (visited, " ", #t); // expect: 6247500 0

// A work list: keys that are added are visited too.
t = tab [0];
visited = 0;
for (val k in t) { del (t, k); visited++; if (k < 999) t[k + 1] = nil; }
putln (visited); // expect: 1000

// The same holds for the values.
t = sparse ();
visited = 0;
for (val k, v of t) if (k[0] == 'k') { t["new" @ k] = v; if (v % 3) del (t, k); del (t, "k" @ (v + 1)); visited += v; }
putln (visited); // expect: 79800
t = tab ([5000 : 1]);
visited = 0;
for (val v of t) { del (t, visited); visited += v; }
putln (visited); // expect: 5000
