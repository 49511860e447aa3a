// Interpolated strings: short, long and formatted.
fun label (name, n) {
  #$"item {n}" + #$"{name}: {n}!" + #$"<{name} id={n} rank={n % 9} of={name}>" + #$"{name} {n * 0.5:%.2f}";
}
var all = 0;
for (var n = 0; n < 1500000; n++) all += label ("widget", n);
putln (all);
