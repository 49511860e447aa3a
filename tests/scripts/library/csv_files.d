// CSV row by row from a file.
include "included/raised";
fun all_of (kind, content, options = tab []) {
  path.write ("data.csv", content);
  val reader = kind ("data.csv", options), found = [];
  for (val row of reader) ins (found, [reader.line (), type (row) == tab ? vec (row) : row]);
  found;
}
println (all_of (csv.rows, "\ufeffa,b\r\n\r\n\"x\n\ny\", \"q,\"\"\" \n,\nlast"));
// expect: [[1, ["a", "b"]], [3, ["x\n\ny", "q,\""]], [6, ["", ""]], [7, ["last"]]]
println (all_of (csv.records, "a;b\r1,5;2\r;\r\r3;c\r")); // expect: [[2, ["a", "1,5", "b", "2"]], [5, ["a", "3", "b", "c"]]]
println (all_of (csv.records, "sep=|\n Name |x|AGE|\n bo |1|7||\n  \n", tab ["columns" : ["age", "name"], "trim" : true]));
// expect: [[3, ["name", "bo", "age", "7"]]]
putln (message (fun { all_of (csv.records, "a,b\n1,2\n3\n"); }));
// expect: bad CSV in "data.csv" at line 3: the row has 1 field, and the header 2
putln (message (fun { all_of (csv.rows, "a\n\"b\nc\"\nd,\"e\nf\n"); }));
// expect: bad CSV in "data.csv" at line 4, column 3: this quote is never closed
putln (message (fun { all_of (csv.records, "a,b\n", tab ["columns" : ["c"]]); }));
// expect: bad CSV in "data.csv" at line 1: the first row must name the columns, but "c" is not among: a, b
putln (raised (fun { all_of (csv.records, ""); }, fun { all_of (csv.records, "a,a\n"); }, fun { csv.rows ("none"); },
               fun { all_of (csv.rows, "", tab ["columns" : []]); }));
// expect: invinput invinput enoent parvalue
println (csv.parse (`Rex, "eat, sleep", 3, "a" or "b"`)); // expect: [["Rex", "eat, sleep", " 3", " \"a\" or \"b\""]]

// A field of very many lines is not read again for each.
val tall = all_of (csv.rows, "\"" @ text.repeat ("\"\"\n", 300000) @ "\"\nnext\n");
println (#tall[0][1][0], tall[1]); // expect: 600000[300002, ["next"]]

// Whatever the text, the rows of a file are those that `parse` finds.
math.srand (1);
for (val round of range (400)) {
  val content = text.join (map (fun (n) { "a,, \"\"\n\rя"[random_int (0, 8)]; }, range (random_int (0, 12))), "");
  var whole = "bad", streamed = "bad";
  try (whole = csv.parse (content), invinput);
  try (streamed = map (last, all_of (csv.rows, content)), invinput);
  if (!equal (whole, streamed)) println (content, whole, streamed);
}
