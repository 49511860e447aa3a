// Arguments raise `partype`, and results `optype`.
fun any (x) { x; }
fun scale (x: float, by: float = 2): float { x * by; }
println (scale (1) / 4, map (scale, [3])[0] / 4); // expect: 0.51.5
try { scale (any ("1")); } catch (partype) { putln (e.msg); }
// expect: argument `x` of `scale` must be `float`, not the string "1"
fun named (x): str { x; }
try { named (1); } catch (optype) { putln (e.msg); } // expect: the result of `named` must be `str`, not the int 1
fun positive (n: int): int { if (n > 0) return n; }
fun nothing {}
fun passed: int { nothing (); }
putln (try (positive (0), optype), try (passed (), optype), try (scale (nothing ()), partype)); // expect: 000
fun assigned (n: int) { n = any (""); }
putln (try (assigned (1), optype), (fun (c: char): int { c + 1; }) ('a')); // expect: 098

// A call in the last place gives the result, and takes no stack if its own result is stated.
fun down (n: int): int { if (n == 0) return 0; else down (n - 1); }
fun half (n: int): float { if (n) any (n); else any (0); }
fun cleaned (n): float { try { return n; } finally { put ("!"); } }
fun memo (n: int): long !pure { n < 2 ? n : memo (n - 1) + memo (n - 2); }
println (down (5000000), half (1) / 2, cleaned (1) / 2, memo (100)); // expect: !00.50.5354224848179261915075l

fun handle (problem: error, out: file?): str { problem.msg; }
putln (handle (eof ("end"), stdout), try (handle (any (except ()), nil), partype)); // expect: end0
