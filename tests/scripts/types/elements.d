// Elements are checked as they are read or stored through the annotated name.
fun any (x) { x; }
fun mean (samples: vec[float]): float { .+ samples[:] / #samples; }
fun first (samples: vec[float]): float { samples[0] / 2; }
putln (mean (any ([1, 2])), " ", first (any ([1])), " ", try (mean (any ([1.0, "2"])), optype)); // expect: 1.5 0.5 0

val numbers: vec[int] = [1, 2], alias = numbers;
putln (try (numbers[0] = any ("x"), optype), try (ins (numbers, any (0.5)), optype), try (numbers[:] = any ('c'), optype)); // expect: 000
alias[1] = "x";
try { numbers[1]; } catch (optype) { putln (e.msg); } // expect: an element of `numbers` must be `int`, not the string "x"
putln (try (for (val n of numbers) put (n), optype), try (numbers[1]++, optype)); // expect: 100

val grid: vec[vec[float]] = [[0, 0], [2 : 1]];
grid[0][1] = 3;
putln (eltype (grid[0]) == float, eltype (grid[1]) == float, try (grid[1][0] = any (nil), optype)); // expect: 110

val ages: tab[str : int?] = tab ["a" : 1, "b" : nil];
putln (try (ages[any (1)] = 1, optype), try (ages["c"] = any ("x"), optype), #ages); // expect: 002
for (val name, age of ages) if (age != nil) putln (name, age + 1); // expect: a2

val holes: vec[int?] = [1, nil], word: str = new "ab";
println (holes[:], try (word[0] = any (1), optype), word); // expect: [1, nil]0"ab"
