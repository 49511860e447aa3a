// `for_table.d` in the spelling of Dino 0.97.
fun total (counts) {
  var sum = 0, word;
  for (word in counts) sum += #word * counts[word];
  sum;
}
val counts = tab [];
for (var i = 0; i < 1000; i++) counts["w" @ i] = i;
var all = 0;
for (var round = 0; round < 20000; round++) all += total (counts);
putln (all);
