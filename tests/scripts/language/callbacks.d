// `map`, `filter`, `fold`, and `sort` with a comparator.
fun double (x) { x * 2; }
fun add (a, b) { a + b; }
val grid = [[1, 2], [3]];
println (map (double, [1, 2.5]), map (double, grid, 2), map (double, grid, 0), map (double, [])); // expect: [2, 5][[2, 4], [6]][[1, 2], [3]][]
println (filter (fun (x) { x % 2; }, grid, 2), filter (fun (c) { c != 'b'; }, "abc"), filter (double, [0.2, 0.5])); // expect: [[1], [3]]"ac"[0.2, 0.5]
putln (fold (add, [1, 2, 3], 10), " ", fold (add, grid, 0, 2), " ", fold (add, grid, 7, 0)); // expect: 16 6 7
println (map (fun (x) {}, [1]), map (math.sqrt, [4, 9])); // expect: [nil][2, 3]

val pairs = [[2, "a"], [1, "b"], [2, "c"], [1, "d"], [0, "e"]];
putln (fold (fun (text, pair) { text @ pair[1]; }, sort (pairs, fun (a, b) { a[0] - b[0]; }), "")); // expect: ebdac
val sorter = sort;
println (sorter ([3, 1, 2]), sorter ("abc", fun (a, b) { b - a; }), sort ([], add)); // expect: [1, 2, 3]"cba"[]
putln (#sort ([1, 2, 3, 4, 5], fun (a, b) { 1; })); // expect: 5

putln (try (map (1, []), partype), try (fold (add, 1, 0), partype), try (map (double, [], nil), partype),
       try (sort ([1], nil), partype), try (map (double, [1], 2), vecform), try (map (double), parnumber)); // expect: 000000
putln (try (filter (fun (x) { nil; }, [1]), invresult), try (sort ([1, 2], fun (a, b) {}), invresult),
       try (sort ([1, 2], fun (a, b) { throw keyop (""); }), keyop)); // expect: 000
