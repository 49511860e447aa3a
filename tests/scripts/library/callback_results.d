// A callback's result counts by its sign, whatever kind of number it is.
println (sort ([0.75, 0.25, 1.5, 0.5], fun (a, b) { a - b; })); // expect: [0.25, 0.5, 0.75, 1.5]
println (sort ([2, 3, 1], fun (a, b) { (b - a) * 1e300; })); // expect: [3, 2, 1]
println (sort ([2, 3, 1], fun (a, b) { (a - b) * 100000000000000000000l; })); // expect: [1, 2, 3]
println (sort ([2, 3, 1], fun (a, b) { a < b ? "-0.5" : "0.5"; })); // expect: [1, 2, 3]
println (filter (fun (x) { x; }, [0.5, 0.0, -0.25, 0l, 100000000000000000000l]));
// expect: [0.5, -0.25, 100000000000000000000l]
putln (try (filter (fun (x) { nil; }, [1]), invresult)); // expect: 0
