// `$"…"` converts as `put` does, and formats as `putf` does.
val name = "Rex", kg = tab ["Rex" : 12.5];
putln ($"{name} weighs {kg["Rex"]:%6.2f} kg, 100%"); // expect: Rex weighs  12.50 kg, 100%
putln ($"{{{1}}} {'c'}{2l}\t|{0.5}", $"", $"{3}"); // expect: {1} c2	|0.53
putln ($"{#name > 2 ? $"<{name}>" : "}"} {0.25 * 100:%.0f%%}"); // expect: <Rex> 25%
putln ($"{fun { "a"; } ()}{name[1:]}Ж"); // expect: aexЖ
println ($"{1}{2}", type ($"{1}")); // expect: "12"vector

// The raw form has no escapes, and may span lines.
putln ($`\d{{2}} {name}
``x```);
// expect: \d{2} Rex
// expect: `x`

val nothing = nil, numbers = [1];
putln (try ($"{nothing}", partype), try ($"a{numbers}", partype), try ($"{1:%f}", partype)); // expect: 000
putln (try (ins ($"{name}!", 'x'), immutable)); // expect: 0
var n = 1;
fun step { n++; n; }
putln ($"{n}{step ()}{n}"); // expect: 122
