// A record that is filled key by key has the same keys in the same order, whether or not it is ever allocated.
fun make (i) {
  val record = tab ["id" : i];
  record["kind"] = "plain";
  if (i % 3 == 0) record["extra"] = 1.5;
  record["id"] += 1;
  if (i % 5 == 0) record["kind"] = record;
  if (i % 7 == 0) for (var n = 0; n < 2; n++) { record["round"] = n; record["last"] = i; }
  if (i == 4000) { record["a"] = 1; record["b"] = 2; record["c"] = 3; record["d"] = 4; record["e"] = 5; record["f"] = 6; }
  record["end"] = nil;
  record;
}
var sum = 0;
for (var i = 0; i < 5000; i++) {
  val record = make (i);
  sum += record["id"] + ("extra" in record) + ("round" in record ? record["round"] : 0) + (record["kind"] === record);
  if (i == 4000 || i == 4200) putln (text.join (keys (record), " "));
}
// expect: id kind a b c d e f end
// expect: id kind extra round last end
putln (sum); // expect: 12505882
