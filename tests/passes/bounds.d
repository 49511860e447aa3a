// An index that follows a loop's counter is checked once, before the loop.
// leaves loops: check_bounds
// leaves loops: poll else
// adds: check_range
fun total (v) {
  var sum = 0;
  for (var i = 0; i < #v; i++) sum += v[i];
  sum;
}
putln (total ([20000 : 2])); // expect: 40000
