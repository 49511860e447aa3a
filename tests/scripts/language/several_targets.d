// `[a, b] = value;` reads all the values before it assigns any.
class box (item) {}
var a = 1, b = 2, rest, v = [3, 4], o = box (5), t = tab [];
[a, b] = [b, a];
[v[1], v[0]] = v;
[o.item, t["k"], _] = [a, o.item, 0];
println (a, b, v, o.item, t); // expect: 21[4, 3]2tab ["k":5]
[[a, b], ...rest] = ["xy", 1, 2];
println (a, b, rest); // expect: 'x''y'[1, 2]
for ([a, b] = [0, 1]; a < 20; [a, b] = [b, a + b]) put (a, " ");
putln (try ([a, b] = [1], patternmatch), try ([a] = 5, patternmatch), a); // expect: 0 1 1 2 3 5 8 13 0021
