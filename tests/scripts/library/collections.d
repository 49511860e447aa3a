// The everyday helpers for vectors and tables.
include "included/raised";
val stock = tab ["egg" : 3, "none" : nil], stack = [1, 2, 3, 4];
println ([lookup (stock, "egg", 0), lookup (stock, "ham"), lookup (stock, "none", 5), lookup (stack, 9, 0), lookup (stack, -1)]);
// expect: [3, nil, nil, 0, nil]
println ([pop (stack), pop (stack, 0), last (stack), pop (stock, "egg")], stack, keys (stock)); // expect: [4, 1, 3, 3][2, 3]["none"]
putln (raised (fun { pop ([]); }, fun { last (""); }, fun { pop (stock, 1); }, fun { pop ("frozen"); }, fun { pop (stock); }));
// expect: indexvalue indexvalue keyvalue immutable partype
println ([index_of (["a", "b" @ ""], "b"), index_of ([1, "1", 1], 1, 1), index_of ([[1, "x"]], [1, "x"]), index_of ("abc", 'z')]);
// expect: [1, 2, 0, -1]
putln (any ([0, 2]), any ([]), all ([]), all ([1, 0]), any ([1, 2], fun (n) { n > 1; }), all (fun (n) { n > 1; }, [1, 2])); // expect: 101010
putln (raised (fun { all (any, any); }, fun { any (any); })); // expect: partype partype
println ([sum ([]), sum ([1, 2]), sum ([0.5, 1]), sum ([1l, 2])]); // expect: [0, 3, 1.5, 3l]
putln (message (fun { sum ([1, "010"]); })); // expect: `sum` takes numbers, but element 1 is the string "010"
println (range (3), range (2, 5), range (5, 0, -2), range (3, 3), range (0, 5, -1), range (-2)); // expect: [0, 1, 2][2, 3, 4][5, 3, 1][][][]
putln (raised (fun { range (0, 1, 0); }, fun { range (1 << 62); }, fun { range (1.5); })); // expect: parvalue enomem partype
println (zip ([1, 2, 3], "ab"), merge (tab ["a" : 1, "b" : 2], tab ["a" : 3])); // expect: [[1, 'a'], [2, 'b']]tab ["a":3, "b":2]

// `unique` sees contents, and freezes nothing.
val word = new "a", once = unique ([word, "a", 1, 1.0, [1, "x"], [1, new "x"], tab ["k" : [1]], tab ["k" : [1]], "1"]);
word[0] = 'b';
println (once, unique ("banana"), #unique (range (300000))); // expect: ["b", 1, [1, "x"], tab ["k":[1]], "1"]"ban"300000

val people = [["bo", 30], ["al", 25.5], ["cy", 30]];
fun age (person) { person[1]; }
println (sort_by (people, age, true), min_by (people, age), max_by (people, age), max_by (["a", "c", "b"]));
// expect: [["bo", 30], ["cy", 30], ["al", 25.5]]["al", 25.5]["bo", 30]"c"
println (sort_by ([9007199254740993, 9007199254740992.0, 2l, 0.5], fun (n) { n; })[:2], sort_by ("", age)); // expect: [0.5, 2l]""
val cycle = [1];
ins (cycle, cycle);
putln (raised (fun { sort_by ([1, "a"], fun (x) { x; }); }, fun { sort_by ([1, 2], fun (x) { cycle; }); }, fun { min_by ([]); }));
// expect: partype parvalue indexvalue

// Tuples group by their contents, in small tables and in large ones.
val groups = tab [];
for (val n of range (600)) {
  val key = tuple ("k" @ n % 20, [n % 3, "я" @ ""]);
  groups[key] = lookup (groups, key, 0) + 1;
}
val text_in_key = new "GET", key = tuple (text_in_key, 200);
text_in_key[0] = 'S';
println (#groups, unique (values (groups)), key, key == tuple ("GET", 200), key == tuple ("GET", 201), key[0] === tuple ("GET")[0]);
// expect: 60[10]["GET", 200]100
putln (raised (fun { key[1] = 0; }, fun { tuple (tab []); }, fun { tuple (cycle); })); // expect: immutable partype parvalue

math.srand (7);
val deck = shuffle (range (500)), rolls = map (fun (n) { random_int (1, 6); }, range (300));
math.srand (7);
println (deck == shuffle (range (500)), deck != range (500), sort (deck) == range (500), sort (unique (rolls))); // expect: 111[1, 2, 3, 4, 5, 6]

val queue = priority_queue (), popped = [];
for (val n of deck) queue.push (n, n / 10);
putln (raised (fun { queue.push (0, "high"); }), " ", queue.size ()); // expect: partype 500
for (val n of queue) ins (popped, n);
putln (popped == sort_by (deck, fun (n) { n / 10; }), " ", raised (queue.peek, queue.pop)); // expect: 1 eof eof
for (val pair of [[2, "a"], [1, "z"], [1, "b"]]) queue.push (pair);
println (queue.pop ()); // expect: [1, "b"]
