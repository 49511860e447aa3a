// The operation that wants a missing value names the exception, even if the optimizer could do without it.
fun unused (flag) { var x; if (flag) x = 1; x++; 0; }
putln (try (unused (0), optype)); // expect: 0

fun nothing (flag) !inline { if (flag) return 1; }
fun sum (flag) { nothing (flag) + 1; }
putln (try (sum (0), optype), sum (1)); // expect: 02

fun empty !inline {}
fun rounded { try (math.floor (empty ()) + 1, partype); }
putln (rounded ()); // expect: 0

fun plain {}
fun chosen (flag) { try (1 ^ (flag ? plain () : 2), optype) @ try (1 ^ (flag ? empty () : 2), optype); }
putln (chosen (1)); // expect: 00

// The class is chosen before the optimizer fuses, inlines or removes the operation.
fun fused (a, flag) { var x; if (flag) x = 2; int (a) * 3 + x; }
putln (try (fused (1, 0), optype)); // expect: 0
