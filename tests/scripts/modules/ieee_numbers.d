// The methods of the three formats.
include "ieee";
expose ieees.*;
ieees.ignore_excepts = 1;
fun texts (numbers) { putln (fold (fun (text, x) { text @ " " @ x.to_string (); }, numbers, "=")); }

val a = single ("6"), b = single ("-0.25");
texts ([a.add (b), a.subtract (b), a.multiply (b), a.divide (b)]); // expect: = 5.75000000 6.25000000 -1.50000000 -2.40000000e1
putln (a.eq (b), a.ne (b), a.lt (b), a.le (a), a.gt (b), b.ge (a)); // expect: 010110
val tenth = quad ("0.1");
texts ([tenth, tenth.to_double ()]); // expect: = 1.00000000000000000000000000000000005e-1 1.0000000000000001e-1
texts ([tenth.to_single (), tenth.to_single ().to_quad ()]); // expect: = 1.00000001e-1 1.00000001490116119384765625000000000e-1
println (map (a.to_binary_string, [2, 4, 8, 16])); // expect: ["1.1p2", "1.2p2", "1.4p2", "1.8p2"]

val x = double ();
val setters = [x.pzero, x.nzero, x.pinfinity, x.ninfinity, x.nan, x.trap_nan, x.pmax, x.nmax, x.pmin, x.nmin];
for (var i = 0; i < #setters; i++) {
  setters[i] ();
  putln (x.is_pzero (), x.is_nzero (), x.is_pinfinity (), x.is_ninfinity (), x.is_nan (), x.is_trap_nan (),
         x.is_normalized (), x.is_denormalized (), " ", x.to_string ());
}
// expect: 10000000 +0
// expect: 01000000 -0
// expect: 00100000 +Inf
// expect: 00010000 -Inf
// expect: 00001000 QNaN
// expect: 00000100 SNaN
// expect: 00000010 1.7976931348623157e308
// expect: 00000010 -1.7976931348623157e308
// expect: 00000001 4.9406564584124654e-324
// expect: 00000001 -4.9406564584124654e-324

x.from_string (" -1.5e3 apples"); putln (x.to_string ()); // expect: -1.5000000000000000e3
x.from_binary_string ("A.8p-1", 16); putln (x.to_string ()); // expect: 5.2500000000000000
x.from_float (0.1); putln (x.to_binary_string (16), " ", get_status_bits ()); // expect: 1.999999999999ap-4 0
x.from_mpi (mpis.from_string (2, "-300")); putln (x.to_string ()); // expect: -3.0000000000000000e2
putln (mpis.to_string (x.to_mpi (2)), " ", mpis.to_string (x.to_mpi (1)), " ", get_status_bits ()); // expect: -300 -128 1
x.nan (); putln (x.eq (x), x.ne (x), get_status_bits (), x.lt (x), get_status_bits ()); // expect: 00001
