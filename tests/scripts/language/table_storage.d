// Tables of every small size keep their entries through collections, whether they then grow, shrink or are copied.
fun total (t) { var sum = 0; for (var k in t) sum += t[k][0]; sum; }

val tables = [];
for (var size = 0; size < 80; size++) {
  val t = tab [];
  for (var i = 0; i < size; i++) t[size % 2 ? i : "k" @ i] = [i];
  ins (tables, t, -1);
  ins (tables, new t, -1);
}
gc ();
var sum = 0;
for (var n = 0; n < #tables; n++) {
  val t = tables[n], copy = new t;
  del (t, 0);
  del (t, "k0");
  t["more"] = [1000];
  copy[-1] = [1];
  gc ();
  sum += total (t) + total (copy);
}
putln (sum); // expect: 488800

// A literal key is the same key as a computed one.
val record = tab ["na" @ "me" : 1, "age" : 2];
putln (record["name"], record["a" @ 'g' @ 'e'], "nam" in record); // expect: 120
putln (try (tab ["a" : 1, "b" : 2, "a" : 3], keyvalue), try (tab ["a" @ "b" : 1, "ab" : 2], keyvalue)); // expect: 00
