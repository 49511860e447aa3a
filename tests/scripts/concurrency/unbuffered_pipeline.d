// Loops that block in an inlined tail call, as `for … of` over a channel does, hand on every item in order.
val numbers = sync.channel (), squares = sync.channel ();
fiber count (n) { for (var i = 0; i < n; i++) numbers.send (i); numbers.close (); }
fiber square () { for (val x of numbers) squares.send (x * x); squares.close (); }
count (20000);
square ();
var wrong = 0, seen = 0;
for (val index, x of squares) { wrong += x != index * index; seen++; }
putln (seen, " ", wrong); // expect: 20000 0
