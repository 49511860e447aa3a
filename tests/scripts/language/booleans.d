// `true` and `false` act as 1 and 0, and keep their spelling for JSON.
val yes = true;
var flags = [2 : false];
flags[1] = yes;
println (true + true, true == (1 < 2), false === 0, type (true), flags, ["a", "b"][true]); // expect: 211int[0, 1]"b"
putln (json.write ([flags, 1, tab ["k" : false]]), " ", inspect (flags)); // expect: [[false,true],1,{"k":false}] [false, true]
while (true) break;
if (!false) putln (lang.true); // expect: 1
pmatch (0) {
  case (true): putln ("true");
  case (false): putln ("false"); // expect: false
}
