// An uncaught exception is reported where it was thrown, with its class, its message and the source line.
fun check (n) { if (n > 2) throw error ("too big: " @ n); }
for (var i = 0; i < 5; i++) check (i);
// error: uncaught.d:2:28: run time error - error: too big: 3
