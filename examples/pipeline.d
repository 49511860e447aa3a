// Fibers. Calling a `fiber` starts a green thread, and `wait (test) body` runs its body undisturbed once the test holds.

class channel (capacity: int) {
  priv val queue = [];
  priv var is_closed = false;

  fun send (item) { wait (#queue < capacity) ins (queue, item); }
  fun close () { is_closed = true; }

  // `for … of` calls this until it raises `eof`.
  fun next () {
    var item;
    wait (#queue > 0 || is_closed) {
      if (#queue == 0) throw eof ("the channel is closed");
      item = queue[0];
      del (queue, 0);
    }
    item;
  }
}

fiber count (limit: int, output: channel) {
  for (var n = 1; n <= limit; n++) output.send (n);
  output.close ();
}

fiber transform (f: fun, input: channel, output: channel) {
  try {
    for (val item of input) output.send (f (item));
  } finally {
    output.close ();
  }
}

val numbers = channel (2), squares = channel (2);
count (6, numbers);
transform (fun (n) { n * n; }, numbers, squares);

val received = [];
for (val item of squares) ins (received, item);
println (received); // expect: [1, 4, 9, 16, 25, 36]
