// The vector of `...` is not made, even for a loop over it.
// adds: pick
fun sum (...) {
  var total = 0;
  for (var i = 0; i < #args; i++) total += args[i];
  total;
}
var all = 0;
for (var i = 0; i < 20000; i++) all += sum (i % 2, 1, 2);
putln (all); // expect: 70000
