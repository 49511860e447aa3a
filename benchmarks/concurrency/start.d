// The seconds that the first worker takes to start and answer.
val start = sys.clock ();
parallel.spawn (fun (n) { n + 1; }, 1).result ();
putln (sys.clock () - start);
