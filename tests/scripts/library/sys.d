// The space `sys`.
include "included/raised";
expose sys.*;
println (time () > 1e9, getpid () > 0, #getun () > 0, #geteun () > 0, #getgn () > 0, #getegn () > 0, type (getgroups ()));
// expect: 111111vector
println (strtime ("%Y-%m é %%", 1000000000) == "2001-09 é %", strtime ("", 0), system ("exit 3")); // expect: 1""768
time_format = "fixed";
putln (strtime ()); // expect: fixed
time_format = nil;
putln (raised (strtime, fun { strtime (nil); }, fun { system (nil); }, fun { getpid (1); }));
// expect: invenvar partype partype parnumber
var order = "";
fiber napper { sleep (0.02); order @= "woke"; }
val before = clock ();
napper ();
fiber worker { order @= "worked "; }
worker ();
wait (#order > 7) putln (order, " ", type (before) == float, clock () >= before + 0.02); // expect: worked woke 11
putln (raised (fun { sleep (-1); }, fun { sleep ("long"); }, fun { clock (1); })); // expect: parvalue partype parnumber
