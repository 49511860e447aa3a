class point (x: float, y: float) {}
class other (z) {}
fun norm (p: point): float { math.hypot (p.x, p.y); }
norm ("far"); // error: error: argument `p` of `norm` must be `point`, not `str`
norm (other (1)); // error: error: argument `p` of `norm` must be `point`, not `other`
norm (nil); // error: error: argument `p` of `norm` must be `point`, not nil
norm (); // error: error: `norm` takes 1 argument, not 0
fun a (p: point): str { val x = p.x * 2; x; } // error: error: the result of `a` must be `str`, not `float`
fun b (p: point) { p.z; } // error: error: `point` has no member `z`
fun c (p: point?) { p.x; } // error: error: `p` is `point?`, and so may be nil
fun d (p: point?) { norm (p); } // error: error: argument `p` of `norm` must be `point`, not `point?`
fun e (p: point?, q: point?) { if (p != nil) while (1) { p.x; p = q; } } // error: error: `p` is `point?`
fun f (n: int?) { if (n == nil) n + 1; } // error: error: `n` is `int?`
fun g (): int { if (1) 2; else 3; } // error: error: the result of `g` must be `int`, and the function gives none
fun h (): int { return; } // error: error: the result of `h` must be `int`, and this gives none
var n: int = 1.5; // error: error: `n` must be `int`, not `float`
n += 0.5; // error: error: `n` must be `int`, not `float`
n[0]; // error: error: expected a vector or a table, found `int`
var v: vec[int] = [1, "2"]; // error: error: an element of `v` must be `int`, not `str`
v[0] = 'c'; // error: error: this element must be `int`, not `char`
v.length; // error: error: `vec[int]` has no member `length`
point (1, 2).x = "1"; // error: error: `x` must be `float`, not `str`
fun i (): str { var count = 0; for (;;) count++; count; } // error: error: the result of `i` must be `str`, not `int`
var s: string; // error: error: `string` is not a type
var u: norm; // error: error: `norm` is not a type or a class
class three (x: int, y) { use point former x, y; }
class wrong (): int {} // error: error: only a `fun` can state the type of a result
// Code without annotations gets no new error.
fun plain { other (1, 2).x; val k = 1; k[0]; }
// error: one declaration of `x` says `int`, and the other `float`
