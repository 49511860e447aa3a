// Every function of `mpis`, signed and unsigned.
include "mpi";
expose mpis.*;
fun byte (n) { from_string (1, n @ ""); }
fun each (functions, a, b) { putln (fold (fun (text, f) { text @ " " @ to_string (f (a, b)); }, functions, "=")); }
val a = byte (-7), b = byte (2);

each ([add, subtract, multiply, divide, remainder, and, or, xor], a, b); // expect: = -5 -9 -14 -3 -1 0 -5 -5
each ([unsigned_add, unsigned_subtract, unsigned_divide, unsigned_remainder], a, b); // expect: = -5 -9 124 1
each ([unsigned_multiply, unsigned_and, unsigned_or, unsigned_xor], byte (70), byte (3)); // expect: = -46 2 71 69
val shifts = [shift_left, shift_right, unsigned_shift_left, unsigned_shift_right];
each (shifts, a, 1); // expect: = -14 -4 -14 124
each (shifts, a, -1); // expect: = -4 -14 124 -14
each (shifts, a, 1 << 62); // expect: = 0 -1 0 0
each ([change_size, unsigned_change_size], a, 2); // expect: = -7 249
putln (to_string (not (a)), " ", unsigned_to_string (unsigned_not (b))); // expect: 6 253
println (map (fun (f) { f (a, b); }, [eq, ne, lt, le, gt, ge])); // expect: [0, 1, 1, 1, 0, 0]
println (map (fun (f) { f (a, b); }, [unsigned_eq, unsigned_ne, unsigned_lt, unsigned_le, unsigned_gt, unsigned_ge]));
// expect: [0, 1, 0, 0, 1, 1]

putln (to_based_string (a, 2), " ", unsigned_to_based_string (a, 16)); // expect: -111 f9
putln (to_string (from_based_string (2, " -fF?", 16)), " ", to_string (unsigned_from_based_string (1, "377", 8)));
// expect: -255 -1
putln (to_string (unsigned_from_string (1, "-3")), " ", to_string (mpi (3)), " ", mpi (3).size); // expect: 0 0 3
putln (#unsigned_to_based_string (not (mpi (max_mpi_size)), 2)); // expect: 1024

fun fails (class_wanted, action) {
  try { action (); put ("no "); } catch (mpi_except) { put (isa (e, class_wanted)); }
}
fails (mpi_overflow_except, fun { byte (128); });
fails (mpi_overflow_except, fun { unsigned_subtract (b, a); });
fails (mpi_overflow_except, fun { divide (a, byte (0)); });
fails (mpi_overflow_except, fun { remainder (byte (-128), byte (-1)); });
fails (mpi_overflow_except, fun { change_size (from_string (2, "200"), 1); });
fails (mpi_type_except, fun { add (a, 1); });
fails (mpi_type_except, fun { shift_left (a, "1"); });
fails (mpi_type_except, fun { from_string (1, 5); });
fails (mpi_size_except, fun { mpi (0); });
fails (mpi_size_except, fun { change_size (a, 129); });
fails (mpi_base_except, fun { to_based_string (a, 17); });
fails (mpi_unequal_size_except, fun { lt (a, mpi (2)); });
putln (); // expect: 111111111111

mpis.mpi_ignore_overflow = 1;
putln (to_string (multiply (byte (100), b)), " ", mpis.mpi_overflow); // expect: -56 1
putln (to_string (divide (a, byte (0))), " ", mpis.mpi_overflow); // expect: 0 1
putln (to_string (add (a, b)), " ", mpis.mpi_overflow); // expect: -5 0
