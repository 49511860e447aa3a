// A record stays virtual while it is filled key by key.
// removes: allocate_record
var sum = 0;
for (var i = 0; i < 20000; i++) {
  val size = tab [];
  size["width"] = i % 2;
  size["height"] = 2;
  size["height"] += 1;
  sum += size["width"] * size["height"];
}
putln (sum); // expect: 30000
