// Parses 20 MB of CSV. The text repeats a thousand rows, so making it takes next to no time.
val lines = [];
for (var i = 0; i < 1000; i++)
  ins (lines, sputf ("%d,user %d,%d.%02d,2024-%02d-%02d,\"Town %d, \"\"North\"\"\",,ok\r\n",
                     i * 7919, i, i % 97, i % 100, i % 12 + 1, i % 28 + 1, i % 50));
val block = text.join (lines, "");
val document = text.repeat (block, 20000000 / #block + 1);

val rows = csv.parse (document);
var total = 0;
for (var i = 0; i < #rows; i += 100) total += int (rows[i][0]) + #rows[i][4] + #rows[i];
putln (#document, " ", #rows, " ", total);
