// Slices, the operators on them, and folds.
var v = [1, 2, 3, 4, 5], m = [[1, 2], [3, 4]];
println (v[1:], v[:-2], v[::2], v[::-1], v[1:100], v[4:2]); // expect: [2, 3, 4, 5][1, 2, 3, 4][1, 3, 5][5, 4, 3, 2, 1][2, 3, 4, 5][]
println (v[:] * v[:] + 1, 10 - v[:2], -v[3:], v[:] > 3); // expect: [2, 5, 10, 17, 26][9, 8][-4, -5][0, 0, 0, 1, 1]
println (m[:][1:], m[:][:] * 2, #m[:], vec (v[:2], "%02d")); // expect: [[2], [4]][[2, 4], [6, 8]][2, 2]["01", "02"]
putln (.+v[:], " ", .*v[:], " ", .&v[:1], " ", .|v[:], " ", .^v[:], " ", .@v[:]); // expect: 15 120 1 7 1 12345
println ((v[1:] * 2)[0], (v[:] + 1)[3:]); // expect: 4[5, 6]

var copy = v[:];
copy[0] = 9;
v[::-1] = v[:];
v[:2] += 10;
v[3:] = 0;
m[:][:1]++;
println (copy, v, m); // expect: [9, 2, 3, 4, 5][15, 14, 3, 0, 0][[2, 2], [4, 4]]

fun perhaps (whole) { (whole ? v[:2] : 2) + 1; }
println (perhaps (1), perhaps (0)); // expect: [16, 15]3
var none = nil;
putln (try (v[:2] + v[:3], veclen), try (v[-1:], sliceform), try (v[none:], slicetype), try (.+v, vecform)); // expect: 0000
