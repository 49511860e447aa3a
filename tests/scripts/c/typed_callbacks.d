// Dino functions as C callbacks.
include "../library/included/raised";
%{
#include <stdlib.h>
struct pair { int a, b; };
static double apply(float (*f)(signed char, float, const char *)) { return f ? f(-1, 0.5, "é") : -1; }
static int swap(struct pair (*f)(struct pair, const struct pair *)) { return f((struct pair){1, 2}, &(struct pair){3, 4}).a; }
static int finished;
static void feed(void (*f)(const void *, size_t)) { f("a\0b", 3); f("c", 1); finished++; }
static int count_finished(void) { return finished; }
static long (*handlers[2])(long);
static void subscribe(int slot, long (*f)(long)) { handlers[slot] = f; }
static long fire(int slot, long n) { return handlers[slot](n); }
%}
extern class pair "struct pair" (a: int, b: int);
extern qsort (var vec[int], int, int, fun (int, int): int): nil, apply (fun (int, float, vec): float): float;
extern swap (fun (pair, pair): pair): int, feed (fun (bytes[parameter 2], int): nil): nil, count_finished (): int;
extern subscribe (int, keep fun (int): int): nil, fire (int, int): int;

putln (apply (fun (n, x, s) { n + x + #s; }), " ", apply (nil), " ", swap (fun (p, q) { pair (p.b + q.b); })); // expect: 0.5 -1 6
feed (fun (data, size) { put (binary.hex (data), ";"); });
putln (); // expect: 610062;63;

// The callback may collect, sort too, and even empty the vector.
val numbers = shuffle (range (300));
qsort (numbers, #numbers, 8, fun (a, b) {
  val inner = [a, b];
  qsort (inner, 2, 8, fun (x, y) { x - y; });
  if (a == 7) gc ();
  inner[0] == a ? -1 : 1;
});
putln (numbers == range (300)); // expect: 1
qsort (numbers, #numbers, 8, fun (a, b) { del (numbers, 0); 0; });
putln (#numbers); // expect: 0

// After an exception C runs to its end, and Dino is not called again.
var calls = 0;
putln (message (fun { feed (fun (data, size) { calls++; throw error ("stop"); }); }), calls, count_finished ()); // expect: stop12
putln (raised (fun { apply (fun (n, x, s) { "text"; }); }, fun { apply (1); }, fun { apply (fun { 1; }); })); // expect: partype partype parnumber

// What C keeps can be called during any later call, from native code too.
fun adder (n) { fun (m) { #[n + m : nil]; }; }
subscribe (0, adder (1));
subscribe (1, adder (2));
gc ();
fun storm () !jit {
  var sum = 0;
  for (var i = 0; i < 20000; i++) sum += fire (i & 1, 10);
  sum;
}
putln (storm (), " ", raised (fun { fire (0, "x" @ 1); }, fun { for (val n of range (40)) subscribe (0, adder (n)); })); // expect: 230000 partype parvalue
