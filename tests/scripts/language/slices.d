// Slices, the operators on them, and folds.
var v = [1, 2, 3, 4, 5], m = [[1, 2], [3, 4]];
println (v[1:], v[:-2], v[::2], v[::-1], v[1:100], v[4:2]); //=
println (v[:] * v[:] + 1, 10 - v[:2], -v[3:], v[:] > 3); //=
println (m[:][1:], m[:][:] * 2, #m[:], vec (v[:2], "%02d")); //=
putln (.+v[:], " ", .*v[:], " ", .&v[:1], " ", .|v[:], " ", .^v[:], " ", .@v[:]); //=
println ((v[1:] * 2)[0], (v[:] + 1)[3:]); //=

var copy = v[:];
copy[0] = 9;
v[::-1] = v[:];
v[:2] += 10;
v[3:] = 0;
m[:][:1]++;
println (copy, v, m); //=

fun perhaps (whole) { (whole ? v[:2] : 2) + 1; }
println (perhaps (1), perhaps (0)); //=
var none = nil;
putln (try (v[:2] + v[:3], veclen), try (v[-1:], sliceform), try (v[none:], slicetype), try (.+v, vecform)); //=
