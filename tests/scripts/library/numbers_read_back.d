// A long becomes the nearest float, and of two the even one.
putf ("%.0f %.0f\n", float (9007199254740995l), float (-18446744073709551615l));
// expect: 9007199254740996 -18446744073709551616
var power = 1l, tie = 9007199254740993l;
for (var i = 0; i < 25; i++) power *= 10;
for (i = 0; i < 200; i++) tie *= 2;
putln (power == 1e25, float (tie) < float (tie + 1), float (tie) == float (tie - 1)); // expect: 111
for (i = 0; i < 5000; i++) power *= 10;
putln (float (power), " ", equal (json.parse (json.write ([power, -power, 1])), [power, -power, 1])); // expect: inf 1

// The smallest floats, by every reader.
fun scanned (written) { val file = open ("values", "w+"); fput (file, written); seek (file, 0, "s"); fscan (file); }
val tiny = 1e-300 / 1e15;
putln (float (sput (tiny)) == tiny, scanned (tiny) == tiny, json.parse (json.write (tiny)) == tiny, 5e-324 > 0);
// expect: 1111
putln (math.exp (-800), " ", math.pow (0.5, 2000), " ", try (math.exp (800), sys.erange)); // expect: 0 0 0

// With this seed the C library's generator reaches its maximum.
math.srand (19869);
var greatest = 0;
for (i = 0; i < 100000; i++) greatest = math.max (greatest, math.rand ());
putln (greatest > 0.9999999, int (greatest * 3)); // expect: 12

// What `print` writes, `scan` reads.
val strings = [];
for (var code = 0; code < 300; code++) insv (strings, [char (code), char (code) @ "a", char (code) @ "1", "x" @ char (code)]);
putln (equal (scanned (sprint (strings)), strings)); // expect: 1

println (translit ("abc", [], [])); // expect: "abc"
