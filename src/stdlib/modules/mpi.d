// Two's complement integers of 1 to 128 bytes. An operation finds the exact result as a long, then wraps it.
obj mpis {
  val max_mpi_size = 128;
  var mpi_overflow = 0, mpi_ignore_overflow = 0;

  class mpi_except () { use except; }
  class mpi_type_except () { use mpi_except; }
  class mpi_size_except () { use mpi_except; }
  class mpi_base_except () { use mpi_except; }
  class mpi_unequal_size_except () { use mpi_except; }
  class mpi_overflow_except () { use mpi_except; }

  priv val UNSIGNED = 0, SIGNED = 1;

  priv fun integer (n) {
    if (type (n) != int) throw mpi_type_except ();
    return n;
  }

  priv fun valid_size (size) {
    if (integer (size) < 1 || size > max_mpi_size) throw mpi_size_except ();
    return size;
  }

  priv fun valid_base (base) {
    if (integer (base) < 2 || base > 16) throw mpi_base_except ();
    return base;
  }

  priv fun value_of;
  priv fun wrapped;

  final class mpi (val size) {
    friend value_of, wrapped;
    priv var bits = 0l;
    valid_size (size);
  }

  priv fun value_of (a, sign) {
    if (type (a) != obj || !isa (a, mpi)) throw mpi_type_except ();
    return builtin.mpi_wrap (a.bits, a.size, sign);
  }

  priv fun wrapped (exact, size) {
    val result = mpi (size);
    result.bits = builtin.mpi_wrap (exact, size, SIGNED);
    return result;
  }

  priv fun note_overflow (happened) {
    mpi_overflow = happened;
    if (happened && !mpi_ignore_overflow) throw mpi_overflow_except ();
  }

  priv fun checked (exact, size, sign) {
    note_overflow (builtin.mpi_wrap (exact, size, sign) != exact);
    return wrapped (exact, size);
  }

  priv fun exactly (a, operator, b, sign) {
    val x = value_of (a, sign), y = value_of (b, sign);
    if (a.size != b.size) throw mpi_unequal_size_except ();
    return builtin.mpi_operate (x, operator, y);
  }

  priv fun arithmetic (a, operator, b, sign) { checked (exactly (a, operator, b, sign), a.size, sign); }
  priv fun bitwise (a, operator, b) { wrapped (exactly (a, operator, b, SIGNED), a.size); }
  priv fun difference (a, b, sign) { exactly (a, '-', b, sign); }

  // A remainder overflows when its quotient does.
  priv fun division (a, operator, b, sign) {
    val quotient = exactly (a, '/', b, sign);
    note_overflow (quotient == nil || builtin.mpi_wrap (quotient, a.size, sign) != quotient);
    return wrapped (quotient == nil ? 0l : exactly (a, operator, b, sign), a.size);
  }

  priv fun shifted (a, direction, count, sign) {
    val x = value_of (a, sign), most = 8 * max_mpi_size;
    count = integer (count) > most ? most : count < -most ? -most : count;
    mpi_overflow = 0;
    return wrapped (builtin.mpi_shift (x, direction * count), a.size);
  }

  priv fun read (size, text, base, sign) {
    if (!builtin.is_text (text)) throw mpi_type_except ();
    integer (base);
    valid_size (size);
    return checked (builtin.mpi_read (text, valid_base (base), sign), size, sign);
  }

  fun add (a, b) { arithmetic (a, '+', b, SIGNED); }
  fun subtract (a, b) { arithmetic (a, '-', b, SIGNED); }
  fun multiply (a, b) { arithmetic (a, '*', b, SIGNED); }
  fun divide (a, b) { division (a, '/', b, SIGNED); }
  fun remainder (a, b) { division (a, '%', b, SIGNED); }
  fun shift_left (a, count) { shifted (a, 1, count, SIGNED); }
  fun shift_right (a, count) { shifted (a, -1, count, SIGNED); }
  fun and (a, b) { bitwise (a, '&', b); }
  fun or (a, b) { bitwise (a, '|', b); }
  fun xor (a, b) { bitwise (a, '^', b); }
  fun not (a) { wrapped (-1 - value_of (a, SIGNED), a.size); }
  fun eq (a, b) { difference (a, b, SIGNED) == 0; }
  fun ne (a, b) { difference (a, b, SIGNED) != 0; }
  fun lt (a, b) { difference (a, b, SIGNED) < 0; }
  fun le (a, b) { difference (a, b, SIGNED) <= 0; }
  fun gt (a, b) { difference (a, b, SIGNED) > 0; }
  fun ge (a, b) { difference (a, b, SIGNED) >= 0; }
  fun change_size (a, size) { checked (value_of (a, SIGNED), valid_size (size), SIGNED); }
  fun to_based_string (a, base) { builtin.mpi_write (value_of (a, SIGNED), valid_base (base)); }
  fun to_string (a) { to_based_string (a, 10); }
  fun from_based_string (size, text, base) { read (size, text, base, SIGNED); }
  fun from_string (size, text) { read (size, text, 10, SIGNED); }

  fun unsigned_add (a, b) { arithmetic (a, '+', b, UNSIGNED); }
  fun unsigned_subtract (a, b) { arithmetic (a, '-', b, UNSIGNED); }
  fun unsigned_multiply (a, b) { arithmetic (a, '*', b, UNSIGNED); }
  fun unsigned_divide (a, b) { division (a, '/', b, UNSIGNED); }
  fun unsigned_remainder (a, b) { division (a, '%', b, UNSIGNED); }
  fun unsigned_shift_left (a, count) { shifted (a, 1, count, UNSIGNED); }
  fun unsigned_shift_right (a, count) { shifted (a, -1, count, UNSIGNED); }
  fun unsigned_and (a, b) { and (a, b); }
  fun unsigned_or (a, b) { or (a, b); }
  fun unsigned_xor (a, b) { xor (a, b); }
  fun unsigned_not (a) { not (a); }
  fun unsigned_eq (a, b) { eq (a, b); }
  fun unsigned_ne (a, b) { ne (a, b); }
  fun unsigned_lt (a, b) { difference (a, b, UNSIGNED) < 0; }
  fun unsigned_le (a, b) { difference (a, b, UNSIGNED) <= 0; }
  fun unsigned_gt (a, b) { difference (a, b, UNSIGNED) > 0; }
  fun unsigned_ge (a, b) { difference (a, b, UNSIGNED) >= 0; }
  fun unsigned_change_size (a, size) { checked (value_of (a, UNSIGNED), valid_size (size), UNSIGNED); }
  fun unsigned_to_based_string (a, base) { builtin.mpi_write (value_of (a, UNSIGNED), valid_base (base)); }
  fun unsigned_to_string (a) { unsigned_to_based_string (a, 10); }
  fun unsigned_from_based_string (size, text, base) { read (size, text, base, UNSIGNED); }
  fun unsigned_from_string (size, text) { read (size, text, 10, UNSIGNED); }
}
