// `finally.d` in the spelling of Dino 0.97.
var depth = 0;
fun guarded (n) {
  var result;
  depth++;
  try {
    result = n * 3 % 7;
  } catch (except) {
    depth--;
    throw e;
  }
  depth--;
  result;
}
var all = 0;
for (var n = 0; n < 20000000; n++) all += guarded (n);
putln (all, " ", depth);
