// Calls functions with values that they do not expect. Any exception will do; a crash or a hang will not.

class node (next) {}
fiber idle {}

fun nest (wrap) {
  var value = 1;
  for (var i = 0; i < 200000; i++) value = wrap (value);
  final value;
}

val ring = [1, nil], knot = tab [], loop = node (nil), least = -9223372036854775807 - 1;
ring[1] = ring;
knot[0] = knot;
loop.next = loop;
var doubled = [100 : 'x'];
for (var i = 0; i < 100; i++) doubled = final [doubled, doubled];

// The functions may change these, so they are made anew.
fun ordinary {
  [nil, 0, 1, -1, 3, 64, 1 << 31, (1 << 32) + 1, 1 << 62, -(least + 1), least, 0.5, -1e300, 0.0 / 0.0, 1.0 / 0.0, 'a',
   '\0', char (0x10ffff), char (0xd800), 0l, 100000000000000000000000000l, "", new "", new "ab c", "12", "%s%*d", "(", "w",
   "\u0416\0x", [], [1, 2, 3], [0.5, 0.0 / 0.0], [nil, "a", 1], ["b", "a"], [[1, 2], [3]], [["a"], []], tab [],
   tab [1 : 2, "k" : []], node (1), node, idle, curr_thread, ins, fun (...) { 1; }, fun (...) {}, int, lang, error ("x"),
   ring, knot, loop];
}

val large = [nest (fun (x) { [x]; }), nest (fun (x) { tab [0 : x]; }), nest (fun (x) { tab [x : 0]; }), nest (node), doubled];

var seed = 1;
fun any (values) {
  seed = seed * 48271 % 2147483647;
  values[seed % #values];
}

fun strain (name, f) {
  if (type (f) != fun && type (f) != class) return;
  fputln (stderr, name);
  val count = #ordinary (), file = open ("scratch", "w+");
  try (f ());
  for (var i = 0; i < count; i++) {
    val values = ordinary (), first = values[i];
    try (f (first));
    try (f (file, first));
    for (var j = 0; j < count; j++) try (f (first, values[j]));
    for (var round = 0; round < 100; round++) {
      try (f (first, any (values), any (values)));
      try (f (round % 2 ? first : file, any (values), any (values), any (values)));
    }
  }
  for (var i = 0; i < #large; i++) {
    try (f (large[i]));
    try (f (large[i], new large[i]));
    try (f (fun (...) { 1; }, large[i], 1 << 40, 1 << 40));
    try (f (fun (...) { 1; }, large[i], 1 << 40));
  }
}
