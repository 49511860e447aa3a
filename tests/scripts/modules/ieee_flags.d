// Flags, traps, rounding and bad arguments.
include "ieee";
expose ieees.*;
fun fails (class_wanted, action) {
  try { action (); put ("no "); } catch (ieee_except) { put (isa (e, class_wanted)); }
}
val zero = single (), one = single ("1"), three = single ("3"), most = single (), least = single ();
most.pmax ();
least.pmin ();

fails (ieee_invalid_operation_except, fun { zero.divide (zero); });
fails (ieee_reserved_operand_except, fun { one.add (single ("QNaN")); });
fails (ieee_overflow_except, fun { most.add (most); });
fails (ieee_underflow_except, fun { least.add (least); });
fails (ieee_imprecise_result_except, fun { single ("0.1"); });
fails (ieee_zero_division_except, fun { one.divide (zero); });
putln (" ", get_status_bits () == dz); // expect: 111111 1

fails (ieee_optype_except, fun { one.add (double ()); });
fails (ieee_optype_except, fun { one.check (1); });
fails (ieee_optype_except, fun { single (1); });
fails (ieee_optype_except, fun { one.from_float (1); });
fails (ieee_optype_except, fun { one.from_mpi (one); });
fails (ieee_optype_except, fun { set_trap_mask (nil); });
fails (ieee_optype_except, fun { set_sticky_status_bits ("1"); });
fails (ieee_opvalue_except, fun { one.to_binary_string (10); });
fails (ieee_round_value_except, fun { set_round (4); });
putln (" ", try (one.to_mpi (0), mpis.mpi_size_except)); // expect: 111111111 0

set_trap_mask (ofl | imp);
putln (most.add (most).to_string (), " ", get_status_bits (), " ", get_sticky_status_bits ()); // expect: +Inf 0 20
val modes = [rn, rni, rpi, rz];
println (map (fun (mode) { set_round (mode); one.divide (three).to_binary_string (16); }, modes));
// expect: ["1.555556p-2", "1.555554p-2", "1.555556p-2", "1.555554p-2"]
println (map (fun (mode) { set_round (mode); +mpis.to_string (single ("-2.5").to_mpi (1)); }, modes));
// expect: [-2, -3, -2, -2]
set_sticky_status_bits (inv);
putln (get_trap_mask (), " ", get_sticky_status_bits (), " ", get_round ()); // expect: 20 1 3
reset ();
putln (get_trap_mask (), " ", get_sticky_status_bits (), " ", get_round ()); // expect: 0 0 0
