// Turns a CSV file of sales into a JSON report, with the totals of each region:
//   dino examples/sales_report.d sales.csv
// Without a file name it reads standard input. The columns may come in any order.

// stdin: product,region,units,price
// stdin: "Egg, large",North,3,2.50
// stdin:
// stdin: Fern,Süd,10,0.75
// stdin: Bone,North,1,12

fun fail (message) {
  fputln (stderr, "sales_report: ", message);
  exit (1);
}

var rows = [];
try {
  rows = csv.parse (fgetf (#argv > 0 ? open (argv[0], "r") : stdin));
} catch (eof) {
} catch (invinput, sys.syserror) { fail (e.msg); }
if (#rows == 0) fail ("the input is empty");

val column = tab [];
for (var i = 0; i < #rows[0]; i++) column[tolower (text.trim (rows[0][i]))] = i;
for (var name in tab ["product", "region", "units", "price"])
  if (!(name in column)) fail ("the first row has no column `" @ name @ "`");

val regions = tab [];
for (var i = 1; i < #rows; i++) {
  val row = rows[i];
  var units, price;
  if (#row != #rows[0]) fail (sput ("row ", i + 1, " has ", #row, " fields, not ", #rows[0]));
  if (!try ({ units = int (row[column["units"]]); price = float (row[column["price"]]); }))
    fail (sput ("the units or the price in row ", i + 1, " is not a number"));
  val region = row[column["region"]];
  if (!(region in regions)) regions[region] = tab ["units" : 0, "revenue" : 0.0, "products" : []];
  regions[region]["units"] += units;
  regions[region]["revenue"] += units * price;
  ins (regions[region]["products"], row[column["product"]]);
}
putln (json.write (tab ["sales" : #rows - 1, "regions" : regions], 2));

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
