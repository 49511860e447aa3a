// The order is kept, however uneven the work.
fun spin (n) { var sum = 0; for (var i = 0; i < (n % 50 ? 1 : 20000); i++) sum += n; sum; }
val numbers = [];
for (var i = 0; i < 400; i++) ins (numbers, i);
putln (parallel.map (spin, numbers, 3) == map (spin, numbers)); // expect: 1

// The exception is the one that `map` would raise, even while a later element never ends.
class odd (msg, n) { use error former msg; }
try {
  parallel.map (fun (n) { if (n == 3) for (;;); if (n == 1) sys.sleep (0.01); if (n > 0) throw odd ("odd", n); n; }, [0, 1, 2, 3], 4);
} catch (odd) { putln (e.n); } // expect: 1

// Jobs that wait for each other all get a thread, and may start more.
val arrived = sync.channel (), go = sync.channel (), jobs = [];
fun meet (n) { arrived.send (n); try (go.receive (), eof); parallel.spawn (fun () { n * 2; }).result (); }
for (var i = 0; i < 12; i++) ins (jobs, parallel.spawn (meet, i));
for (val job of jobs) arrived.receive ();
put (jobs[0].is_done (), " ");
go.close ();
var total = 0;
for (val job of jobs) total += job.result ();
putln (total, " ", jobs[5].result (), " ", jobs[0].is_done ()); // expect: 0 132 10 1

// Channels, objects and functions go through channels.
val unit = "kg", bonus = 5;
class weight (n) { fun show { $"{n} {unit}"; } }
val requests = sync.channel (2), reply = sync.channel (1);
requests.send ([reply, weight (3)]);
val server = parallel.spawn (fun () {
  for (val [answer, it] of requests) answer.send (type (it) == obj ? it.show () : it (1));
});
putln (reply.receive ()); // expect: 3 kg
requests.send ([reply, fun (x) { x + bonus; }]);
putln (sync.select ([reply, arrived])[1]); // expect: 6

// Other fibers run while one waits for a worker. When nobody can go on, that is a deadlock.
putln (try (server.result (), deadlock)); // expect: 0
fiber closer () { requests.close (); }
closer ();
println (server.result ()); // expect: nil

val endless = parallel.spawn (fun () { for (;;); });
endless.cancel ();
putln (try (endless.result (), sync.cancelled)); // expect: 0

// The program waits for jobs that can end, and reports a failure that nobody has asked for.
parallel.spawn (fun () { arrived.receive (); });
parallel.spawn (fun () { sys.sleep (0.01); putln ("late"); [][0]; }); // expect: late
// error: jobs.d:48:62
