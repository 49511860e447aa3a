// Hot code whose output each kind of edit changes, whatever the generated programs beside it happen to use.
val factor = 3;
var destroyed = 0, progress = 0, is_stopped = 0;
class pair (x, y) { /* members */ }
class plain { fun rank { 1; } }
class fancy { /* base */ fun rank { 2; } }
fun callee (n) { n + 1; }
fun read_fields (items) { var s = 0; for (var i = 0; i < 3000; i++) s += items[i & 1].x; s; }
fun count_plain (items) { var s = 0; for (var i = 0; i < 3000; i++) s += isa (items[i & 1], plain); s; }
fun make_pairs { var s = 0; for (var i = 0; i < 3000; i++) s += pair (i, i).x; s; }
fun call { var s = 0; for (var i = 0; i < 3000; i++) s += callee (i); s; }
fun scale { var s = 0; for (var i = 0; i < 3000; i++) s += i * factor; s; }
fun spin (n) { var i = 0; for (; i < n && !is_stopped; i++) progress = i; i < n; }
fun untouched (n) { var s = 0; for (var i = 0; i < n; i++) s += i * i % 7; s; }
for (var turn = 0; turn < 3; turn++) {
  putln (read_fields ([pair (1, 2), pair (3, 4)]), " ", count_plain ([plain (), fancy ()]), " ", make_pairs ());
  putln (call (), " ", scale (), " ", spin (3000), " ", untouched (3000));
}
gc ();
putln (destroyed > 8900);
/* fiber */
