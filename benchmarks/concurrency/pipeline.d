// pipeline.d CAPACITY
val numbers = sync.channel (int (argv[0])), squares = sync.channel (int (argv[0])), odd = sync.channel (int (argv[0]));
fiber count (n) { for (var i = 0; i < n; i++) numbers.send (i); numbers.close (); }
fiber square () { for (val x of numbers) squares.send (x * x % 1001); squares.close (); }
fiber sift () { for (val x of squares) if (x % 2 == 1) odd.send (x); odd.close (); }
count (10000000); square (); sift ();
var total = 0;
for (val x of odd) total += x;
putln (total);
