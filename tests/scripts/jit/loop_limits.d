// Code that is made without feedback takes a loop's limit of any type, as the interpreter does.
fun below (limit) !jit { var sum = 0; for (var i = 0; i < limit; i++) sum += i; sum; }
fun up_to (limit) !jit { var sum = 0; for (var i = 0; i <= limit; i++) sum += i; sum; }
println (map (below, [4, 4.5, "3", 4l, '\4'])); // expect: [6, 10, 3, 6, 6]
println (map (up_to, [4, 4.5, "3", 4l, '\4'])); // expect: [10, 10, 6, 10, 10]
putln (try (below (nil), optype)); // expect: 0
