// A table finds just the keys that it has while it grows, shrinks and turns over, for each kind of key.
val least = 1 << 63, literals = ["a", "b", "", "ab", "é", "Ж", "name", "key 7", "key 8", "key 9"];
var calls = 0;
val kinds = [
  fun (n) { n * 4096; }, fun (n) { "key " @ n; }, fun (n) { [n, 1]; }, fun (n) { n % 2 ? n : n + 0.5; },
  // Ints and characters that lie close together, with a stranger among them, and at both ends of the ints.
  fun (n) { n; }, fun (n) { 50 - 3 * n; }, fun (n) { char (n); }, fun (n) { n % 37 == 36 ? char (n) : n; },
  fun (n) { n == 30 ? 1 << 40 : n; }, fun (n) { least + n; }, fun (n) { ~least - n; }, fun (n) { least + n - 20; },
  // A literal is the same key as a string that was put together.
  fun (n) { n < #literals ? literals[n] : "key " @ n; },
  fun (n) { calls++; n >= #literals ? "key " @ n : calls % 5 ? literals[n] : new literals[n]; }];
var seed = 1, wrong = 0;
for (val key_of of kinds) {
  val t = tab [], model = [400 : nil];
  for (val range of [3, 9, 40, 400, 12, 2]) {
    for (var n = range; n < #model; n++) if (model[n] != nil) { del (t, key_of (n)); model[n] = nil; }
    for (var step = 0; step < 20 * range; step++) {
      seed = seed * 1103 % 1000003;
      val n = seed / 7 % range, key = key_of (n);
      wrong += (key in t ? t[key] : nil) != model[n];
      if (seed % 3 == 0) { del (t, key); model[n] = nil; } else { t[key] = step; model[n] = step; }
    }
    val copy = new t;
    for (val n, value of model) wrong += (key_of (n) in copy) != (value != nil);
    wrong += #t != #filter (fun (value) { value != nil; }, model);
  }
}
putln (wrong); // expect: 0
