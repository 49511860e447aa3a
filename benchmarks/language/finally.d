// `finally`, on a path that throws nothing.
var depth = 0;
fun guarded (n) {
  var result;
  depth++;
  try {
    result = n * 3 % 7;
  } finally {
    depth--;
  }
  result;
}
var all = 0;
for (var n = 0; n < 20000000; n++) all += guarded (n);
putln (all, " ", depth);
