// What a worker gets, and what comes back.
fun same (value) { parallel.spawn (fun (copy) { copy; }, value).result (); }
val MARK = "!";
class node (name, next = nil) { fun shout { toupper (name) @ MARK; } }

println (same ([nil, 1, 2.5, 'é', 1l, 100000000000000000000l, "Ж", [1.5], tab [[1] : tab ["k" : 2]], int, putln == putln]));
// expect: [nil, 1, 2.5, '\xe9', 1l, 100000000000000000000l, "\u0416", [1.5], tab [[1]:tab ["k":2]], int, 1]
putln (json.write (same ([true, [2 : false]]))); // expect: [true,[false,false]]

// Cycles, sharing, classes, frozenness and keys.
val a = node ("a"), part = [1], key = tab ["x" : 1];
a.next = node ("b", a);
val [ring, pair, keyed, frozen] = same ([a, [part, part], tab [key : 1, tuple (1, [2, [3]]) : 2], final [nil]]);
putln (ring.next.next === ring, ring !== a, isa (ring, node), pair[0] === pair[1], ring.shout ()); // expect: 1111A!
putln (keyed[tab ["x" : 1]], keyed[tuple (1, [2, [3]])], try (frozen[0] = 1, immutable)); // expect: 120
var chain = nil;
for (var i = 0; i < 3000; i++) chain = node (i, chain);
putln (same (chain).next.name); // expect: 2998

// A function brings the variables that it uses, and no others: these files stay behind.
val file = open ("log", "w");
fun scaler (scale) {
  val other = open ("other", "w");
  class scaled (x) { fun value { x * scale; } }
  fun unused { fput (other, 1); }
  return fun (x) { scaled (x); };
}
println (map (fun (it) { it.value (); }, parallel.map (scaler (3), [1, 2]))); // expect: [3, 6]
putln (parallel.spawn (fun (n) { n.shout (); }, node ("c")).result ()); // expect: C!
putln (parallel.spawn (fun (n) { fun (x) { x + n; }; }, 4).result () (5)); // expect: 9
println (parallel.map (toupper, ["a"]), parallel.map (node, ["n"])[0].name, parallel.map (math.sqrt, [])); // expect: ["A"]"n"[]

// Each job has its own copy, made when it starts.
var count = 0;
fun bump () { count++; count; }
for (count = 10; count < 13; count++) put (parallel.spawn (fun () { bump (); }).result (), " ");
putln (count); // expect: 11 12 13 13
parallel.spawn (fun () { part[0] = 2; }).result ();
println (part); // expect: [1]

// A large frozen vector is read in place, and copied when anyone extends it.
val large = final [100000 : 7];
println (parallel.map (fun (i) { val more = large @ [i]; more[0] = i; more[0] + more[100000] + large[0]; }, [1, 2, 3]));
// expect: [9, 11, 13]
putln (same (large) == large); // expect: 1

// Only an original is destroyed.
class mortal (name) { fun destroy { putln ("destroyed ", name); } }
val mine = mortal ("mine");
parallel.spawn (fun () { mortal (#mine.name); 0; }).result (); // expect: destroyed 4

fun refusal (action) { try { action (); } catch (error) { putln (e.msg); } }
refusal (fun () { parallel.spawn (fun () { fput (file, 1); }); });
// expect: an open file cannot be copied from one worker to another; `file` leads to one
refusal (fun () { same ([curr_thread]); });
// expect: a fiber cannot be copied from one worker to another
refusal (fun () { parallel.spawn (open, "log", "r").result (); });
// expect: an open file cannot be copied from one worker to another
refusal (fun () { parallel.map (fun (x) { count += x; }, [1]); });
// expect: the function of `map` assigns `count` on line 59, but a worker has only a copy of that variable: return the value, or send it through a channel
fun local () { var sum = 0; parallel.spawn (fun () { map (fun (x) { sum = x; x; }, [1]); }); }
putln (try (local (), immutable)); // expect: 0
parallel.spawn (fun (out) { fputln (out, "to stdout"); }, stdout).result (); // expect: to stdout
// expect: destroyed mine
