// IEEE 754 numbers of 32, 64 and 128 bits. The builtins give pairs of a result and its flags.
include "mpi";

obj ieees {
  var ignore_excepts = 0;

  class ieee_except () { use except; }
  class ieee_optype_except () { use ieee_except; }
  class ieee_opvalue_except () { use ieee_except; }
  class ieee_round_value_except () { use ieee_except; }
  class ieee_invalid_operation_except () { use ieee_except; }
  class ieee_reserved_operand_except () { use ieee_except; }
  class ieee_overflow_except () { use ieee_except; }
  class ieee_underflow_except () { use ieee_except; }
  class ieee_imprecise_result_except () { use ieee_except; }
  class ieee_zero_division_except () { use ieee_except; }

  val inv = 1, ro = 2, ofl = 4, ufl = 8, imp = 16, dz = 32;
  val rn = 0, rni = 1, rpi = 2, rz = 3;

  // By flag, the lowest first.
  priv val exceptions = [
    ieee_invalid_operation_except, ieee_reserved_operand_except, ieee_overflow_except, ieee_underflow_except,
    ieee_imprecise_result_except, ieee_zero_division_except
  ];
  priv var mask = 0, status = 0, sticky = 0, rounding = rn;

  priv fun typed (value, wanted) {
    if (type (value) != wanted) throw ieee_optype_except ();
    return value;
  }

  priv fun valid_text (value) {
    if (!builtin.is_text (value)) throw ieee_optype_except ();
    return value;
  }

  priv fun valid_base (base) {
    if (!(typed (base, int) in tab [2, 4, 8, 16])) throw ieee_opvalue_except ();
    return base;
  }

  fun set_trap_mask (bits) { mask = typed (bits, int); }
  fun get_trap_mask () { mask; }
  fun set_sticky_status_bits (bits) { sticky = typed (bits, int); }
  fun get_sticky_status_bits () { sticky; }
  fun get_status_bits () { status; }
  fun get_round () { rounding; }

  fun set_round (mode) {
    if (typed (mode, int) < rn || mode > rz) throw ieee_round_value_except ();
    rounding = mode;
  }

  fun reset () {
    mask = 0;
    status = 0;
    sticky = 0;
    rounding = rn;
  }

  // Takes in the flags of an outcome, and gives its result.
  priv fun noted (outcome) {
    var flags = outcome[1];
    // Untrapped, an overflow is also imprecise, and only an imprecise result underflows.
    if (flags & mask & ofl) flags |= imp;
    if ((mask & ufl) && !(flags & imp)) flags &= ~ufl;
    sticky |= flags & mask;
    status = (flags & ~mask) ? flags : 0;
    return outcome[0];
  }

  priv fun trap () {
    if (ignore_excepts) return;
    for (val bit, exception of exceptions)
      if (status & (1 << bit)) throw exception ();
  }

  priv fun computed;
  priv fun bits_of;

  // What the three formats share. `width` is 32, 64 or 128.
  priv class number () {
    priv var width, bits;

    priv fun read (text, base) {
      bits = noted (builtin.ieee_read (width, valid_text (text), base, rounding));
      trap ();
    }

    priv fun become (name) { bits = builtin.ieee_constant (width, name); }

    priv fun start (new_width, text) {
      width = new_width;
      if (text == nil) become ("+0");
      else read (text, 10);
    }

    priv fun is_a (kind) {
      status = 0;
      return builtin.ieee_kind (width, bits) == kind;
    }

    priv fun write (base) {
      status = 0;
      return builtin.ieee_write (width, bits, base);
    }

    priv fun apply (operator, other) { computed (width, bits, operator, bits_of (other, width)); }
    priv fun compare (relation, other) { noted (builtin.ieee_compare (bits, relation, bits_of (other, width))); }

    fun check (other) { bits_of (other, width); return; }

    fun pzero () { become ("+0"); }
    fun nzero () { become ("-0"); }
    fun nan () { become ("QNaN"); }
    fun trap_nan () { become ("SNaN"); }
    fun pinfinity () { become ("+Inf"); }
    fun ninfinity () { become ("-Inf"); }
    fun pmax () { become ("+max"); }
    fun nmax () { become ("-max"); }
    fun pmin () { become ("+min"); }
    fun nmin () { become ("-min"); }

    fun is_pzero () { is_a ("+0"); }
    fun is_nzero () { is_a ("-0"); }
    fun is_nan () { is_a ("QNaN"); }
    fun is_trap_nan () { is_a ("SNaN"); }
    fun is_pinfinity () { is_a ("+Inf"); }
    fun is_ninfinity () { is_a ("-Inf"); }
    fun is_normalized () { is_a ("normal"); }
    fun is_denormalized () { is_a ("denormal"); }

    fun add (other) { apply ('+', other); }
    fun subtract (other) { apply ('-', other); }
    fun multiply (other) { apply ('*', other); }
    fun divide (other) { apply ('/', other); }

    fun eq (other) { compare ("==", other); }
    fun ne (other) { compare ("!=", other); }
    fun lt (other) { compare ("<", other); }
    fun le (other) { compare ("<=", other); }
    fun gt (other) { compare (">", other); }
    fun ge (other) { compare (">=", other); }

    fun to_single () { computed (32, bits, '=', bits); }
    fun to_double () { computed (64, bits, '=', bits); }
    fun to_quad () { computed (128, bits, '=', bits); }
    fun to_string () { write (10); }
    fun to_binary_string (base) { write (valid_base (base)); }
    fun from_string (text) { read (text, 10); }
    fun from_binary_string (text, base) { read (valid_text (text), valid_base (base)); }

    fun from_float (value) {
      val exact = builtin.ieee_from_float (typed (value, float));
      bits = noted (builtin.ieee_compute (width, exact, '=', exact, rounding));
      trap ();
    }

    fun from_mpi (value) {
      if (!isa (typed (value, obj), mpis.mpi)) throw ieee_optype_except ();
      read (mpis.to_based_string (value, 16), 16);
    }

    fun to_mpi (size) {
      val whole = noted (builtin.ieee_to_integer (bits, 8 * mpis.mpi (size).size, rounding));
      trap ();
      return mpis.from_string (size, $"{whole}");
    }
  }

  final class single (str = nil) {
    friend computed, bits_of;
    use number;
    start (32, str);
  }
  final class double (str = nil) {
    friend computed, bits_of;
    use number;
    start (64, str);
  }
  final class quad (str = nil) {
    friend computed, bits_of;
    use number;
    start (128, str);
  }

  priv fun bits_of (value, width) {
    if (!isa (typed (value, obj), number) || value.width != width) throw ieee_optype_except ();
    return value.bits;
  }

  priv fun computed (width, a, operator, b) {
    val result = width == 32 ? single () : width == 64 ? double () : quad ();
    result.bits = noted (builtin.ieee_compute (width, a, operator, b, rounding));
    trap ();
    return result;
  }
}
