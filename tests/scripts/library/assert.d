fun complaint (check) { try { check (); } catch (assertion) { putln (e.msg); } }

var calls = 0;
fun next { calls++; calls; }
assert (next () == 1);
assert (calls);
complaint (fun { assert (next () < 2); });
// expect: `left < right` is false
// expect:  left: 2
// expect: right: 2
complaint (fun { assert (calls > 5 && calls < 9); }); // expect: the test is false
complaint (fun { assert ("a" == "b", "letters"); });
// expect: letters
// expect:  left: "a"
// expect: right: "b"

val indirect = assert;
complaint (fun { indirect (0, "through a value"); }); // expect: through a value

val many = map (fun (n) { n * 1000; }, [30 : 1]), other = new many;
other[20] = 7;
try { assert (equal (many, other)); } catch (assertion) { println (filter (fun (line) { line == "+7"; }, text.split (e.msg, "\n"))); }
// expect: ["+7"]
