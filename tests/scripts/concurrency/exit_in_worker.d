parallel.spawn (fun () { for (;;); });
try {
  parallel.map (fun (n) { put ("leaving"); exit (n); }, [7]);
} catch (except) { putln ("caught"); }
fun destroy { putln (); } // expect: leaving
// exit: 7
