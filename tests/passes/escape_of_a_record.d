// Nor is a table that is used as a record.
// removes: allocate_record
var sum = 0;
for (var i = 0; i < 20000; i++) {
  val size = tab ["width" : i % 2, "height" : 3];
  sum += size["width"] * size["height"];
}
putln (sum); // expect: 30000
