// Turns a CSV file of sales into a JSON report, with the totals of each region:
//   dino examples/sales_report.d sales.csv
val options = script.options ("Adds up the sales of each region.", [
  ["--encoding NAME", "The file's encoding", "UTF-8"],
  ["FILE", "The columns product, region, units and price, in any order; without it, standard input", nil],
]);
class totals (units = 0, revenue = 0.0, products = []) {}
val regions = tab [], spellings = tab [];
var count = 0;

// The totals of a region. Two spellings of one name would split them.
fun totals_of (sales, field) {
  val name = text.normalize (text.trim (field));
  if (name in regions) return regions[name];
  val key = re.replace (`[^[:alnum:]]`, text.casefold (text.normalize (name, "NFKC")), "");
  if (name == "") sales.reject ("the region is empty; if this is a row of totals, remove it");
  if (key in spellings) sales.reject ($`the region "{name}" was spelled "{spellings[key]}" before`);
  spellings[key] = name;
  regions[name] = totals ();
  regions[name];
}

fun number (sales, row, column) {
  val found = text.number (row[column]);
  if (found == nil) sales.reject ($`the {column} "{row[column]}" is not a plain number, such as 1234.5`);
  found;
}

try {
  val sales = csv.records (options["file"] != nil ? options["file"] : stdin, tab [
    "columns" : ["product", "region", "units", "price"],
    "trim" : true,
    "encoding" : options["encoding"]
  ]);
  for (val row of sales) {
    val units = number (sales, row, "units"), price = number (sales, row, "price");
    if (type (units) != int && (units != int (units) || re.match (`\.\d\d\d$`, row["units"]) != nil))
      sales.reject ($`the units "{row["units"]}" are not a plain whole number, such as 1200`);
    val sums = totals_of (sales, row["region"]);
    sums.units += int (units);
    sums.revenue += float (units) * price;
    ins (sums.products, row["product"]);
    count++;
  }
} catch (invinput, parvalue, sys.syserror) { script.fail (e.msg); }
putln (json.write (tab ["sales" : count, "regions" : regions], 2));

// stdin: product,region,units,price
// stdin: "Egg, large",North,3,2.50
// stdin:
// stdin: Fern,Süd,010,0.75
// stdin: Bone,North,1,12
// expect: {
// expect:   "sales": 3,
// expect:   "regions": {
// expect:     "North": {
// expect:       "units": 4,
// expect:       "revenue": 19.5,
// expect:       "products": [
// expect:         "Egg, large",
// expect:         "Bone"
// expect:       ]
// expect:     },
// expect:     "Süd": {
// expect:       "units": 10,
// expect:       "revenue": 7.5,
// expect:       "products": [
// expect:         "Fern"
// expect:       ]
// expect:     }
// expect:   }
// expect: }
