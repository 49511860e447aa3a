// map.d numeric|allocating map|parallel
fun orbit (seed) {
  var x = 0.1 + seed * 0.001;
  for (var i = 0; i < 2000000 + seed % 7 * 500000; i++) x = 3.9 * x * (1.0 - x);
  x < 2.0;
}

class tree (left, right) { fun size { left == nil ? 1 : 1 + left.size () + right.size (); } }
fun grow (depth) { depth == 0 ? tree (nil, nil) : tree (grow (depth - 1), grow (depth - 1)); }
fun forest (seed) {
  var total = 0;
  for (var i = 0; i < 100 + seed % 7 * 20; i++) total += grow (12).size ();
  total;
}

val work = argv[0] == "numeric" ? orbit : forest, seeds = [];
for (var i = 0; i < 100; i++) ins (seeds, i);
putln (.+ (argv[1] == "map" ? map (work, seeds) : parallel.map (work, seeds))[:]);
