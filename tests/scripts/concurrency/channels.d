// A send on a channel of capacity 0 waits for its receiver, and is taken back if it fails.
val meeting = sync.channel (), log = [];
fiber give () { meeting.send (1); ins (log, "sent"); }
val giver = give ();
sys.sleep (0.001);
ins (log, "before");
meeting.receive ();
sync.join (giver);
println (log); // expect: ["before", "sent"]
putln (try (meeting.send (2), deadlock), " ", sync.select ([meeting], 0) == nil); // expect: 0 1

// The ring grows, wraps and keeps the order; a closed channel gives what is left.
val wide = sync.channel (1 << 40);
var sent = 0, received = 0;
for (var round = 1; round < 40; round++) {
  for (var i = 0; i < round; i++) { sent++; wide.send (sent); }
  for (var i = 0; i < round / 2; i++) { received++; if (wide.receive () != received) putln ("out of order"); }
}
wide.close ();
for (val item of wide) received++;
putln (sent == received, " ", try (wide.send (1), eof), " ", try (wide.receive (), eof)); // expect: 1 0 0
putln (try (sync.channel (-1), parvalue), try (sync.channel ("x"), partype)); // expect: 00

// Many senders and receivers: each item arrives once.
for (val capacity of [0, 1, 7]) {
  val jobs = sync.channel (capacity), sums = sync.channel (), senders = [];
  fiber produce (from) { for (var i = from; i < from + 50; i++) jobs.send (i); }
  fiber consume () { var sum = 0; for (val item of jobs) sum += item; sums.send (sum); }
  for (var i = 0; i < 30; i++) consume ();
  for (var i = 0; i < 20; i++) ins (senders, produce (50 * i));
  for (val sender of senders) sync.join (sender);
  jobs.close ();
  var total = 0;
  for (var i = 0; i < 30; i++) total += sums.receive ();
  put (total, " ");
}
putln ("."); // expect: 499500 499500 499500 .

// `select` starves no channel, passes over closed ones, and ends when all are closed.
val left = sync.channel (9), right = sync.channel (9);
for (val item of "abc") { left.send (item); right.send (toupper ([item])[0]); }
left.close ();
fiber finish () { sys.sleep (0.002); right.send ('!'); right.close (); }
finish ();
try {
  for (;;) put (sync.select ([left, right])[1]);
} catch (eof) { putln (); } // expect: aAbBcC!
putln (sync.select ([meeting], 0.002) == nil, " ", try (sync.select ([meeting]), deadlock)); // expect: 1 0

// A cancelled fiber runs its `finally`, wherever it was.
fiber guarded (action) { try { action (); } finally { put ("f"); } }
val actions = [meeting.receive, fun () { sys.sleep (1000); }, fun () { for (;;); }, fun () { wait (sent < 0); },
               fun () { meeting.send (0); }, fun () { sync.select ([meeting]); }];
for (val action of actions) {
  val thread_ = guarded (action);
  put (sync.join (thread_, 0.002));
  sync.cancel (thread_);
  put (sync.join (thread_));
}
putln (); // expect: 0f10f10f10f10f10f1

// A sleeper that is woken and then cancelled leaves its item to the next.
val one = sync.channel (1);
fiber take (name) { val item = one.receive (); putln (name, item); }
val first = take ("first "), second = take ("second ");
fiber spin () { for (var i = 0; i < 100000; i++); }
sync.join (spin ());
one.send (5);
sync.cancel (first);
sync.join (second); // expect: second 5
