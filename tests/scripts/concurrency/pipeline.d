// Fibers hand values through channels. A closed channel gives what is left, and then raises eof.
val numbers = sync.channel (), squares = sync.channel (4);
fiber count (n) { for (var i = 1; i <= n; i++) numbers.send (i); numbers.close (); }
fiber square () { for (val x of numbers) squares.send (x * x); squares.close (); }
count (1000); square ();
var total = 0;
for (val x of squares) total += x;
putln (total, " ", try (squares.receive (), eof), " ", try (sync.channel ().receive (), deadlock));
// expect: 333833500 0 0
