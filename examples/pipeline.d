// Fibers. Calling a `fiber` starts a green thread, and `wait (test) body` runs its body undisturbed once the test holds.

class channel (capacity) {
  priv val queue = [];

  fun send (item) { wait (#queue < capacity) ins (queue, item, -1); }

  fun receive () {
    var item;
    wait (#queue > 0) {
      item = queue[0];
      del (queue, 0);
    }
    item;
  }
}

// nil marks the end of a stream.
fiber count (limit, output) {
  for (var n = 1; n <= limit; n++) output.send (n);
  output.send (nil);
}

fiber transform (f, input, output) {
  for (var item = input.receive (); item != nil; item = input.receive ()) output.send (f (item));
  output.send (nil);
}

val numbers = channel (2), squares = channel (2);
count (6, numbers);
transform (fun (n) { n * n; }, numbers, squares);

val received = [];
for (var item = squares.receive (); item != nil; item = squares.receive ()) ins (received, item, -1);
println (received); // expect: [1, 4, 9, 16, 25, 36]
