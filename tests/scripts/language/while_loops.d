// `while` repeats any statement, even one that could continue a call.
var n = 0;
while (n < 3) n++;
while (n < 5) ++n;
while (0);
while (n < 9) {
  n++;
  if (n == 7) continue;
  if (n == 9) break;
  put (n);
}
putln (); // expect: 68
fun count { n--; n; }
while (count () > 0);
while (n < 1) (fun { n++; }) ();
putln (n); // expect: 1
