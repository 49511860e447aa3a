// `for … of` over a table.
fun total (counts) {
  var sum = 0, word;
  for (val word, count of counts) sum += #word * count;
  sum;
}
val counts = tab [];
for (var i = 0; i < 1000; i++) counts["w" @ i] = i;
var all = 0;
for (var round = 0; round < 20000; round++) all += total (counts);
putln (all);
