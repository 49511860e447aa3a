// The `put` and `print` families, and formats.
include "included/raised";
put ("a", 'é', 1, " "); print ("a", 'b', 1l); putln (" ", 0.1, " ", 2l); // expect: aé1 "a"'b'1l 0.10000000000000001 2
println ([nil, 0.1, 1e100, "\t\"я", tab [1 : []], int]); // expect: [nil, 0.1, 1e+100, "\t\"\u044f", tab [1:[]], int]
fput (stdout, 1); fprint (stdout, "2"); fputf (stdout, "%d", 3); fputln (stdout, 4); // expect: 1"2"34
fprintln (stdout, [sput (1, "a"), sputln ('b'), sprint ("c"), sprintln (1.5), sputf ("%s", 2)]);
// expect: ["1a", "b\n", "\"c\"", "1.5\n", "2"]
fun nothing {}
println (nothing ()); // expect: undef
putf ("%d|%5d|%-5d|%05d|%+d|% d|%.3d|%.0d|\n", 1, 2, 3, -4, 5, 6, 7, 0); // expect: 1|    2|3    |-0004|+5| 6|007||
putf ("%o|%#o|%x|%#X|%x|%d|%#x\n", 8, 8, 255, 255, -1, 123456789012345678901l, -255l);
// expect: 10|010|ff|0XFF|ffffffffffffffff|123456789012345678901|-0xff
putf ("%f|%.0f|%#.0f|%8.2f|%e|%.1E|%g|%G|%#g\n", 1.5, 2.5, 3.0, -1.005, 1234.5, 0.00012, 1e-5, 1e20, 1.0);
// expect: 1.500000|2|3.|   -1.00|1.234500e+03|1.2E-04|1e-05|1E+20|1.00000
putf ("%c|%3c|%s|%-4s|%.2s|%0-3s|%%|%*d|%*d|%.*f\n", 'я', 'a', 12, "ñu", "abc", "z", 3, 1, -3, 2, 1, 0.25);
// expect: я|  a|12|ñu  |ab|z  |%|  1|2  |0.2
putln (raised (fun { put (nil); }, fun { fput (1); }, fun { sputf ("%d", 1.0); }, fun { sputf ("%f", 1); }));
// expect: partype partype partype partype
putln (raised (fun { sputf ("%d"); }, fun { sputf ("", 1); }, fun { sputf ("%q", 1); }, fun { sputf ("%#d", 1); }));
// expect: parnumber parnumber invfmt invfmt
putln (raised (fun { sputf ("%05s", ""); }, fun { sputf ("%.1c", 'a'); }, fun { sputf ("%3000000000d", 1); }));
// expect: invfmt invfmt invfmt
