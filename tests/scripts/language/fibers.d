// Fibers, `wait`, and the rules of a critical region.
var slot = nil, done = 0;
fiber producer (count) {
  for (var i = 1; i <= count; i++) wait (slot == nil) slot = i;
  wait (slot == nil) done = 1;
}
var worker = producer (3), sum = 0;
for (;;) {
  wait (slot != nil || done == 1);
  if (slot == nil) break;
  wait (1) { sum += slot; slot = nil; }
}
putln (sum, type (worker) == thread); // expect: 61
putln (try (wait (1) wait (1), syncwait), try (wait (1) producer (1), syncthreadcall)); // expect: 00

// Every way out of the region ends it.
fun leave { wait (1) return 1; }
leave ();
for (;;) wait (1) break;
try { wait (1) throw except (); } catch (except) {}
wait (1) putln ("free"); // expect: free
putln (try (wait (done == 0), deadlock)); // expect: 0
