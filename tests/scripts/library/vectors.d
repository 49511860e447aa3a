// The functions of `lang` on vectors, strings and tables.
include "included/raised";
println (subv ("abcd", 1), subv ("abcd", 1, 2), subv ("abcd", -2), subv ("abcd", 9), subv (1234, 2), subv ([1, nil], 1));
// expect: "bcd""bc""d""""34"[nil]
println (try (subv (new "ab", 0)[0] = 'x'), try (subv ("ab", 0)[0] = 'x', immutable)); // expect: 10
println (del ([1, 2, 3], 1), del ([1, 2, 3], 1, -1), del ([1, 2, 3], -2), del ([1, 2, 3], 7), del (tab [1, 2], 1));
// expect: [1, 3][1][1, 2][1, 2, 3]tab [2:nil]
println (ins ([1, 2], 0, 0), ins ([1, 2], 'c'), ins ([1, 2], 2.5, 1), ins (new "ab", 'я', 1), ins ([], [], 9));
// expect: [0, 1, 2][1, 2, 'c'][1, 2.5, 2]"a\u044fb"[[]]
println (insv ([1, 2], [7, 8], 1), insv (new "ab", "cd"), insv ([1], "a"), insv ([1], []));
// expect: [1, 7, 8, 2]"abcd"[1, 'a'][1]
val twice = [1, 2];
println (insv (twice, twice, 1)); // expect: [1, 1, 2, 2]
println (rev ([1, "a"]), rev ("añя"), rev ([])); // expect: ["a", 1]"\u044f\xf1a"[]
println ([eltype ("a"), eltype ([1.5]), eltype ([[1], "a"]), eltype ([1, 1.0]), eltype ([])]);
// expect: [char, float, vector, nil, type (nil)]
println (keys (tab ["b" : 1, "a" : 2]), keys (tab []), transpose ([[1, 2], ['a', 'b']]));
// expect: ["b", "a"][][[1, 'a'], [2, 'b']]
putln (tolower ("ÀB-Я1"), " ", toupper ("àb-яß"), " ", toupper ('c'), " ", tolower (15)); // expect: àb-я1 ÀB-Яß C 15
putln (translit ("banana", "an", "oм"), " ", translit ("aa", "aa", "xy"), " ", translit (101, "1", "7"));
// expect: boмoмo yy 707
println (cmpv ("a", "b"), cmpv ("b", "ab"), cmpv ("a", "ab"), cmpv ([1.5], [1.5]), cmpv ("я", "z"), cmpv (10, 9));
// expect: -11-101-1
println (sort ([3, -1, 2]), sort ("dino"), sort ([2.5, 0.5]), sort ([2l, 1l]), sort ([]));
// expect: [-1, 2, 3]"dino"[0.5, 2.5][1l, 2l][]
println (sort (["b", "ab", "a"], cmpv), sort ([[2], [1, 5]], cmpv), sort ([[1, 'a'], [0, 'b'], [1, 'c']], fun (a, b) { a[0] - b[0]; }));
// expect: ["a", "ab", "b"][[1, 5], [2]][[0, 'b'], [1, 'a'], [1, 'c']]
println (map (fun (x) { x * 2; }, [[1], [2, 3]], 2), filter (fun (x) { x % 2; }, [1, 2, 3]), fold (math.max, [1, 9, 3], 0));
// expect: [[2], [4, 6]][1, 3]9
putln (raised (fun { subv (nil, 0); }, fun { subv ("a"); }, fun { del ("ab", 0); }, fun { del (tab [], 1, 1); }));
// expect: partype parnumber immutable parnumber
putln (raised (fun { ins ("ab", 'c'); }, fun { insv ([], 1); }, fun { rev (1); }, fun { keys ([]); }));
// expect: immutable partype partype partype
putln (raised (fun { transpose ([[1], [1, 2]]); }, fun { translit ("a", "ab", "c"); }, fun { tolower ([1]); }));
// expect: matrixform partype partype
putln (raised (fun { cmpv ([1], ['a']); }, fun { sort ([1, 1.5]); }, fun { sort ([2, 1], fun (a, b) { nil; }); }));
// expect: partype partype invresult
putln (raised (fun { map (1, []); }, fun { map (tolower, [1], 2); }, fun { filter (fun (x) { nil; }, [1]); }));
// expect: partype vecform invresult
