// Each of these tests for nil is understood.
class node (value: int, next: node?) {
  fun last: int { next == nil ? value : next.last (); }
}
fun fail (message) { throw error (message); }
fun a (n: node?): int { if (n == nil) return 0; n.value; }
fun b (n: node?): int { n != nil && n.next !== nil ? n.next.value : 0; }
fun c (n: node?): int { if (nil == n || !(n.value > 0)) fail ("none"); n.value; }
fun d (n: node?): int { if (n == nil) n = node (4, nil); n.value; }
fun f (n: node?): int { pmatch (n) { case nil: return 0; case _: return n.value; } }
fun g (all: vec[node?]): int {
  var sum = 0;
  for (var i = 0; i < #all; i++) { if (all[i] == nil) continue; sum += all[i].value; }
  sum;
}
fun h (n: node): int {
  var at: node? = n;
  while (true) { if (at == nil) return 0; if (at.next == nil) break; at = at.next; }
  at.value;
}
fun k (all: vec[node]): int {
  var best = nil;
  for (val n of all) if (best == nil || n.value > best.value) best = n;
  best.value;
}
fun l (n: node?): int { if (type (n) == obj) return (fun { n.value; }) (); 0; }
fun m (n: node): int { var at = n; while (at.next != nil) at = at.next; at.value; }
val list = node (1, node (2, nil));
putln (a (nil), b (list), c (list), d (nil), f (list), g ([nil, list]), h (list), k ([list]), l (list), m (list), list.last ());
// expect: 02141121122
