// A table finds just the keys that it has while it grows, shrinks and turns over, for each kind of key.
val kinds = [fun (n) { n * 4096; }, fun (n) { "key " @ n; }, fun (n) { [n, 1]; }, fun (n) { n % 2 ? n : n + 0.5; }];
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
