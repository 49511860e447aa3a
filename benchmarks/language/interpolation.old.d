// `interpolation.d` in the spelling of Dino 0.97.
fun label (name, n) {
  #("item " @ n) + #(name @ ": " @ n @ "!") + #("<" @ name @ " id=" @ n @ " rank=" @ n % 9 @ " of=" @ name @ ">")
    + #sputf ("%s %.2f", name, n * 0.5);
}
var all = 0;
for (var n = 0; n < 1500000; n++) all += label ("widget", n);
putln (all);
