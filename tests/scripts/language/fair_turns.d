// A turn that runs out inside the statement of a `wait` ends after it.
var done = 0, n = 0;
fiber worker { for (var i = 0; i < 100000; i++); done = 1; }
worker ();
for (; !done;) wait (1) if (n < 0) n++;
putln ("fair"); // expect: fair

// Many fibers that wait for globals keep their order, whichever of them changes first.
var first = 0, second = 0, token = 0;
val order = [];
fiber early (id) { wait (first) ins (order, id); }
fiber late (id) { wait (second) ins (order, id); }
fiber partner { for (var i = 0; i < 50; i++) wait (token == 1) token = 0; }
for (var id = 0; id < 300; id++) if (id % 3 == 0) early (id); else late (id);
partner ();
for (var i = 0; i < 50; i++) wait (token == 0) token = 1;
first = 1;
wait (#order == 100) second = 1;
wait (#order == 300);
putln (order == filter (fun (id) { id % 3 == 0; }, range (300)) @ filter (fun (id) { id % 3; }, range (300))); // expect: 1

// They count toward a deadlock too.
var never = 0;
fiber stuck { wait (never); }
for (i = 0; i < 200; i++) stuck ();
try { wait (n); } catch (deadlock) { never = 1; putln ("deadlock"); } // expect: deadlock
