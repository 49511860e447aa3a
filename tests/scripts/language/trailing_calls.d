// A call after which a function ends is a tail call, in any branch.
var steps = 0;
fun done { "done"; }
fun count (n) {
  steps++;
  if (n == 0) done ();
  else if (n % 2) { count (n - 1); return; }
  else pmatch (n) { case _: count (n - 1); }
}
putln (count (5000000), " ", steps); // expect: done 5000001
fun fail { throw except (); }
fun guarded { try { fail (); } catch (except) { putln ("caught"); } }
guarded (); // expect: caught
