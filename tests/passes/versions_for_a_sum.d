// A sum of ints and floats goes on in a second version of its loop once it is a float.
// has: : float, i_
fun total (numbers) {
  var sum = 0;
  for (var i = 0; i < #numbers; i++) sum += numbers[i];
  sum;
}
var all = 0;
for (var i = 0; i < 2000; i++) all += total ([1, 2, 0.5, 3, 0.5, 4]);
putln (all); // expect: 22000
