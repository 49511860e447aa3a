// Builtins that native code runs in place, at the edges of what it handles there.
class base () {}
class derived () { use base; }
fun count (first, ...) { return first + #args; }
fun offset (value, by = 10) { return value + by; }

val queue = [], stack = [], text = new "", counts = tab [];
var sum = 0, line = "", key;
for (var i = 0; i < 8000; i++) {
  ins (queue, i, -1);
  if (#queue > 3) del (queue, 0);
  ins (stack, [i]);
  if (i % 4 == 3) del (stack, #stack - 4, 4);
  insv (text, "ab");
  del (text, 0, 1);
  line = line @ 'x' @ i % 10;
  key = subv ("abcd", i % 3, 2);
  counts[key] = key in counts ? counts[key] + 1 : 1;
  sum += cmpv (key, "bc") + isa (i % 2 ? base () : derived (), derived) + math.min (i, 5, 7 - i % 8);
  sum += count (1) + count (1, 2, i, "x") + offset (1) + offset (1, 2) + (key[0] == "a");
}
println (queue, stack, #text, subv (text, 0, 4)); // expect: [7997, 7998, 7999][]8000"abab"
println (#line, subv (line, #line - 4), counts); // expect: 16000"x8x9"tab ["ab":2667, "bc":2667, "cd":2666]
for (key in counts) sum += counts[key];
putln (sum); // expect: 191653
