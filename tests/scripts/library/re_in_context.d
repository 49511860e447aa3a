// `re.replace`, offsets, names and escaping.
include "included/raised";
expose re.*;
putln (replace (`^a`, "aaa", "b"), " ", replace (`(?<=a)a`, "aaa", "[&]"), " ", replace ("x*", "axb", "-"), " ", replace ("a", "aaa", "b", 2));
// expect: baa a[a][a] -a--b- bba
putln (replace (`(?<key>\w+)=(?<value>\w+)`, "я=1 b=2", `\k<value>\\k<\1\&`)); // expect: 1\k<я& 2\k<b&
putln (replace (`(\d)(x)?`, "я1 2x", fun (groups) { groups[2] == nil ? int (groups[1]) + 1 : `\1&`; })); // expect: я2 \1&
println (replace ("a", "", "b"), replace ("a", "", fun (groups) { 1; })); // expect: """"
putln (raised (fun { replace ("a", "a", `\k<none>`); }, fun { replace ("a", "a", fun (groups) {}); }, fun { replace ("(", "", ""); }));
// expect: invregex invresult invregex
println (search (`\b\d+`, "12 я345 6", 1), search (`\G(\d)`, "a12", 1), search (`\G\d`, "a12"), search ("", "a", 2), groups (`\d`, "1 2", 1));
// expect: [8, 9][1, 2, 1, 2]nilnil["2"]
println (named_groups (`(?<year>\d+)(?:-(?<month>\d+))?|(?<year>now)`, "now"), named_groups ("(?<a>x)", "y"));
// expect: tab ["year":"now", "month":nil]nil
val awkward = text.join (map (fun (code) { char (code); }, range (300)), "");
putln (groups ("(?x)" @ escape (awkward), "x" @ awkward)[0] == awkward, " ", escape ("1+1.5")); // expect: 1 1\+1\.5

// Going through a long string by offsets takes linear time.
val source = final text.repeat ("слово 12 ", 50000);
var tokens = 0, at = 0;
for (var found = search (`\G\w+ `, source); found != nil; found = search (`\G\w+ `, source, at)) {
  at = found[1];
  tokens++;
}
putln (tokens, " ", at == #source, " ", groups (`\d+`, source, 7)[0]); // expect: 100000 1 2
