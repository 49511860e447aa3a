// A loop gives the same results in its first version, in its second, and where the second has to leave.
fun total (numbers, stop) {
  var sum = 0;
  for (var i = 0; i < #numbers; i++) {
    if (numbers[i] == nil) continue;
    sum += numbers[i];
    if (sum > stop) break;
  }
  type (sum) == int ? "int " @ sum : "float " @ sum;
}
val inputs = [[1, 2, 3], [1, 0.5, 2, nil, 3], [0.5], [], [1, 2.5, 100, 7], [1, 0.5, "2", 'a']];
var sums;
for (var round = 0; round < 3000; round++) sums = map (fun (v) { total (v, 50); }, subv (inputs, 0, round < 2900 ? 5 : 6));
println (sums); // expect: ["int 6", "float 6.5", "float 0.5", "int 0", "float 103.5", "float 100.5"]

fun filled (length, count, meddle) {
  val result = [length : 0], parts = [];
  for (var i = 0; i < count; i++) {
    result[i] = i < 2 ? i : i * 0.5;
    if (i == meddle) ins (parts, subv (result, 0));
    if (i == -meddle) final result;
  }
  [result[count - 1], parts == [] ? nil : parts[0][count - 1]];
}
var last;
for (var round = 0; round < 3000; round++) last = filled (100, round % 2 ? 2 : 8, 99);
println (last, filled (100, 8, 99), filled (100, 8, 4)); // expect: [1, nil][3.5, nil][3.5, 0]
putln (try (filled (5, 8, 99), indexvalue), try (filled (100, 8, -4), immutable)); // expect: 00

// A vector that only got ints stays packed, which shows once it is empty.
fun emptied (count) {
  val result = [4 : 0];
  for (var i = 0; i < count; i++) result[i] = i < 2 ? i : 0.5;
  eltype (del (result, 0, 4));
}
var packed = 0;
for (var round = 0; round < 3000; round++) packed += emptied (round % 2 ? 2 : 4) == int;
putln (packed); // expect: 1500
