// JSON's true and false are the ints 1 and 0 to everything but `json.write`.
val [yes, no] = json.parse ("[true, false]");
putln (json.write (json.parse (`{"a":true,"b":[false,false],"c":[true,0,1.5],"d":1}`)));
// expect: {"a":true,"b":[false,false],"c":[true,0,1.5],"d":1}

// Every operator and function gives what it gives for the plain int.
fun account (x, y) {
  val t = tab [x : "key"], many = tab ([20 : 0]);
  del (many, x);
  sprint ([x + y, x - 1, 2 * x, x / 1, x % 2, x & y, x | 2, 1 << x, -x, +x, ~x, !x, x ? 7 : 8, x && y, x || y,
           x < y, x <= 0, 0.5 < x, x == y, x == 1, 1 == x, x == 1.0, x == "1", x == 1l, x === 1, 1 === x, x !== y,
           type (x), int (x), float (x), long (x), char (x + 48), "n" @ x, x @ "", #x, ["no", "yes"][x], "ab"[x],
           t[int (x)], int (x) in t, x in many, y in many, keys (t), tab [0 : 5, 1 : 6][x], [x : 9], [x, y] == [1, 0],
           [x, y] in tab [[1, 0]], [x, 2] in tab [[1, 2]], equal ([[x]], [[1]]), eltype ([x, y]), eltype ([x, 3]),
           sort ([x, y, x]), sort ([x, 5, y]), cmpv ([x], [1]), math.max (x, y), .+ [x, y, x][:], [x, y][:] + 1,
           [4, 5, 6][x:], sputf ("%d %3d %x", x, x, x), text.join ([x, y], ","), filter (fun (v) { v; }, [x, y])]);
}
var differences = 0;
for (var i = 0; i < 300; i++)
  differences += account (yes, no) != account (1, 0) || account (no, yes) != account (0, 1)
                 || account (yes, 1) != account (1, 1);
putln (differences); // expect: 0
pmatch (yes) { case 1: putln ("one"); } // expect: one

// A vector of them is packed, and takes other values as any vector does.
val marks = [5 : no];
marks[1] = yes;
ins (marks, yes);
del (marks, 0);
putln (json.write (marks)); // expect: [true,false,false,false,true]
marks[2] = 7;
putln (json.write (marks @ rev ([yes, no]))); // expect: [true,false,7,false,true,false,true]
