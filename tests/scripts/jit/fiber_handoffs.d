// Fibers that block in native loops pass the turn among themselves, across collections, calls and changes of type.
var first = nil, second = nil, total = 0, finished = 0;
val count = 30000;

fun deep (n) { n == 0 ? 0 : deep (n - 1) + 1; }

fiber source {
  for (var i = 0; i < count; i++) wait (first == nil) first = [i < count / 2 ? i : i + 0.0];
}

fiber relay {
  for (var i = 0; i < count; i++) {
    var item;
    wait (first != nil) { item = first; first = nil; }
    if (i % 10000 == 9999) deep (3000);
    wait (second == nil) second = item;
  }
}

fiber sink {
  for (var i = 0; i < count; i++) wait (second != nil) { total += second[0]; second = nil; }
  finished = 1;
}

source ();
relay ();
sink ();
wait (finished);
putln (total); // expect: 449985000

// The same through methods, which are inlined where they wait.
class channel {
  var items = [];
  fun send (item) { wait (#items < 2) ins (items, item, -1); }
  fun receive { var item; wait (#items > 0) { item = items[0]; del (items, 0); } item; }
}
class parcel (weight) {}
fiber sender (to) { for (var i = 0; i < count; i++) to.send (parcel (i)); }
val line = channel ();
sender (line);
total = 0;
for (var i = 0; i < count; i++) total += i + line.receive ().weight;
putln (total); // expect: 899970000

// A hot ring that runs dry is still a deadlock.
var ball = 0;
fiber player (side) { for (;;) wait (ball % 2 == side && ball < count) ball++; }
player (0);
player (1);
try { wait (ball > count); } catch (deadlock) { putln (ball); } // expect: 30000
exit (0);
