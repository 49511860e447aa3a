// The space `csv`.
include "included/raised";
expose csv.*;
println (parse ("a,b\n1,\n,\n"), parse (""), parse ("a;b,c", ';'), parse ("a\tb", "\t"));
// expect: [["a", "b"], ["1", ""], ["", ""]][][["a", "b,c"]][["a", "b"]]
println (parse ("\ufeffa,\"b,\"\"c\"\"\r\nd\"\r\n\r\n\"\"\rx\"y, z "));
// expect: [["a", "b,\"c\"\r\nd"], [""], ["x\"y", " z "]]
putln (parse ("имя,город\nЁж,\"Тверь, центр\"\n")[1][1]); // expect: Тверь, центр
println (write ([["a", 1, 2.5, nil, 'c'], ["x,y", "say \"hi\"", "two\nlines"], [""]]), write ([["a;b", "c,d"]], ';'), write ([]));
// expect: "a,1,2.5,,c\n\"x,y\",\"say \"\"hi\"\"\",\"two\nlines\"\n\"\"\n""\"a;b\";c,d\n"""
val rows = [["\ufeffé", "\r", ""], [""], ["я,", "\""]];
println (equal (parse (write (rows)), rows)); // expect: 1
putln (message (fun { parse ("a\r\nя,\"open\nb"); }));
// expect: bad CSV at line 2, column 3: this quote is never closed
putln (message (fun { parse ("\"a\"b"); }));
// expect: bad CSV at line 1, column 4: a field goes on after its closing quote
putln (raised (fun { parse ("\""); }, fun { parse ("a", "::"); }, fun { parse ("a", '"'); }, fun { parse (nil); }));
// expect: invinput partype parvalue partype
putln (raised (fun { write ("text"); }, fun { write ([1]); }, fun { write ([[[1]]]); }));
// expect: partype partype partype
