// A search of a table is not used again once the table or the key may have changed.
fun churn (t, key, other) {
  var seen = t[key];
  t[other] = 1; // may move the entries
  t[key] += 1;
  seen += t[key];
  del (t, key);
  seen += 100 * (key in t);
  t[key] = 5;
  seen + t[key];
}
fun respelled (t, word) {
  val before = word in t;
  word[0] = 'b';
  before * 2 + (word in t);
}
var sum = 0, found = 0;
for (var i = 0; i < 5000; i++) {
  val t = tab [];
  for (var k = 0; k <= i % 20; k++) t[k * 3] = 10;
  sum += churn (t, 0, -1);
  found += respelled (tab ["at" : 1], new "at");
}
putln (sum, " ", found); // expect: 130000 10000
