// A sales report: lines are formatted, split into records, filtered, grouped, sorted and printed.
val months = 8, sales_per_month = 25000;
val regions = ["north", "south", "east", "west", "centre"];
var seed = 23;

fun below (n) {
  seed = seed * 48271 % 2147483647;
  return seed % n;
}

class sale (day, region, customer, product, quantity, cents) {
  fun amount () { quantity * cents; }
}
class summary (key, count, total, largest) {}

fun make_line () {
  val day = 1 + below (28), region = regions[below (#regions)], customer = below (below (3000) + 1);
  val product = below (200), quantity = below (12), cents = 99 + below (9000);
  return sputf ("%d,%s,customer-%04d,item%d,%d,%d", day, region, customer, product, quantity, cents);
}

fun parse (line) {
  val [day, region, customer, product, quantity, cents] = re.split (line, ",");
  return sale (int (day), region, customer, product, int (quantity), int (cents));
}

fun group_by (sales, key_of) {
  val groups = tab [];
  for (var i = 0; i < #sales; i++) {
    val key = key_of (sales[i]);
    if (key in groups) ins (groups[key], sales[i]); else groups[key] = [sales[i]];
  }
  return groups;
}

fun ranking (sales, key_of) {
  val groups = group_by (sales, key_of);
  val summaries = map (fun (key) {
    val amounts = map (fun (s) { s.amount (); }, groups[key]);
    summary (key, #amounts, fold (fun (a, b) { a + b; }, amounts, 0), fold (fun (a, b) { a > b ? a : b; }, amounts, 0));
  }, keys (groups));
  return sort (summaries, fun (a, b) { a.total != b.total ? b.total - a.total : cmpv (a.key, b.key); });
}

fun render (s) {
  return sputf ("%-16s %6d %12.2f %9.2f", toupper (s.key), s.count, s.total / 100.0, s.largest / 100.0);
}

fun digest (check, line) {
  for (var i = 0; i < #line; i++) check = (check * 31 + line[i]) % 1000000007;
  return check;
}

val views = [
  fun (s) { s.region; },
  fun (s) { s.customer; },
  fun (s) { s.region @ "/" @ s.product; },
  fun (s) { "week " @ (s.day - 1) / 7 @ " " @ s.product; }
];

var check = 0;
for (var month = 1; month <= months; month++) {
  val lines = [];
  for (var i = 0; i < sales_per_month; i++) ins (lines, make_line ());
  val sales = filter (fun (s) { s.quantity > 0; }, map (parse, lines));
  for (i = 0; i < #views; i++) {
    val report = map (render, ranking (sales, views[i]));
    check = fold (digest, report, check);
    if (month == months) putln (report[0]);
  }
  val by_size = sort (sales, fun (a, b) { a.amount () - b.amount (); });
  putln ("month ", month, ": median ", by_size[#by_size / 2].amount ());
}
putln (check);
