// What `lang` has beyond Dino 0.97.
include "included/raised";
println (values (tab ["b" : 1, "a" : 'x']), values (tab []), translit ([], "a", "b")); // expect: [1, 'x'][]""
putln (text.join (sort (["pear", "", "Zoo", "яблоко", "peach", "école", "pearl-grey", "pearl-green"]), ","));
// expect: ,Zoo,peach,pear,pearl-green,pearl-grey,école,яблоко
class point (x, y) {}
class pair (x, y) {}
println (equal ([[1], tab ["k" : [2]]], [[1], tab ["k" : [2]]]), equal (tab [1 : 1, 2 : 2], tab [2 : 2, 1 : 1]), equal (1, 1.0));
// expect: 111
println (equal ([[1]], [[2]]), equal ("", []), equal ("1", 1), equal (tab [1], tab [2]), equal (nil, 0));
// expect: 00000
println (equal (point (1, [2]), point (1, [2])), equal (point (1, 2), pair (1, 2))); // expect: 10
val one = [1, nil], other = [1, [1, nil]], odd = [2, nil];
one[1] = one;
other[1][1] = other;
odd[1] = one;
println (equal (one, other), equal (one, odd)); // expect: 10
putln (raised (fun { values ([]); }, fun { sort (["a", 1]); }, fun { equal (1); }));
// expect: partype partype parnumber
putln (message (fun { values (2.5); })); // expect: argument 1 of `values` must be a table, not the float 2.5
