// Channels join workers too. What goes through one is the receiver's own.
val jobs = sync.channel (8);
fun consume (source) { var sum = 0; for (val job of source) { sum += job["n"]; job["n"] = 0; } sum; }
val workers = [parallel.spawn (consume, jobs), parallel.spawn (consume, jobs)];
val job = tab [];
for (var i = 1; i <= 300; i++) { job["n"] = i; jobs.send (job); }
jobs.close ();
putln (workers[0].result () + workers[1].result (), " ", job["n"]);
// expect: 45150 300
