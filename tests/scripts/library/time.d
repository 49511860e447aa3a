// The space `time`.
include "included/raised";
val berlin = "Europe/Berlin";
fun shown (moment) { time.format (moment, nil, berlin); }
println ([time.parse ("1970-01-02T00:00:00Z"), time.parse ("1970-01-01T01:00:01.5+01:00"), time.parse ("1970-01-01", nil, "-05:00")]);
// expect: [86400, 1.5, 18000]
putln (time.format (1.25, nil, "UTC"), " ", time.format (-1, nil, "+0530")); // expect: 1970-01-01T00:00:01.25Z 1970-01-01T05:29:59+05:30
putln (shown (time.parse ("2024-07-01T12:00[America/New_York]"))); // expect: 2024-07-01T18:00:00+02:00
putln (shown (time.parse ("10/Oct/2000:13:55:36 -0700", "%d/%b/%Y:%T %z"))); // expect: 2000-10-10T22:55:36+02:00
putln (shown (time.parse ("2024-02", "%Y-%m", berlin)), " ", time.parse ("17", "%s")); // expect: 2024-02-01T00:00:00+01:00 17
putln (time.format (0, "%c", "UTC")); // expect: Thu Jan  1 00:00:00 1970

// The clocks skip 02:30 in March, and show it twice in October.
putln (shown (time.make ([2024, 3, 31, 2, 30, 0], berlin))); // expect: 2024-03-31T03:30:00+02:00
val first = time.make ([2024, 10, 27, 2, 30, 0], berlin), second = time.add (first, 1, "hour", berlin);
putln (shown (first), " ", shown (second)); // expect: 2024-10-27T02:30:00+02:00 2024-10-27T02:30:00+01:00
for (val unit of ["hour", "day", "week", "month"]) put (time.format (time.start_of (second, unit, berlin), "%d %R%z;", berlin));
putln (); // expect: 27 02:00+0100;27 00:00+0200;21 00:00+0200;01 00:00+0200;
putln (time.format (time.start_of (first, "hour", "Asia/Kolkata"), "%R", "UTC"), " ", time.start_of (-0.5, "second", "UTC")); // expect: 00:30 -1
val january = time.make ([2024, 1, 31, 9, 0, 0], berlin);
putln (shown (time.add (january, 1, "month", berlin)), " ", shown (time.add (january, 3, "months", berlin)));
// expect: 2024-02-29T09:00:00+01:00 2024-04-30T09:00:00+02:00
println (map (fun (unit) { time.between (january, first, unit, berlin); }, ["years", "months", "weeks", "days"]), time.between (first, january, "month", berlin));
// expect: [0, 8, 38, 269]-8
println (values (time.parts (first, berlin))); // expect: [2024, 10, 27, 2, 30, 0, 7, 301, 7200]
putln (math.abs (time.now () - sys.time ()) < 60, time.processor () > 0, time.parse (time.format (first)) == first); // expect: 111

putln (message (fun { time.make ([2023, 2, 29]); })); // expect: the calendar has no 2023-02-29 00:00:00
putln (raised (fun { time.parse ("01/02/2024"); }, fun { time.parse ("2024-02-30"); }, fun { time.parse ("Oct 1", "%b %d"); },
               fun { time.format (0, nil, "Mars/Base"); }, fun { time.format (0, "%"); }, fun { time.format ("2024"); },
               fun { time.format (1e300); }, fun { time.add (0, 99999, "years"); }, fun { time.add (0, 1, "eon"); }));
// expect: invinput invinput invinput parvalue invfmt partype erange erange parvalue
