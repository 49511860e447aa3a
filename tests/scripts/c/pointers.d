// Pointers with a type, which are freed once.
include "../library/included/raised";
%{
#include <stdio.h>
#include <stdlib.h>
typedef struct base { int id; } base;
typedef struct part { base *of; } part;
static int alive;
static base *new_base(int id) { base *b = id ? malloc(sizeof *b) : NULL; if (b) b->id = id, alive++; return b; }
static int free_base(base *b) { if (b->id == 9) puts("base freed"); free(b); return --alive; }
static void new_part(base *b, part **p) { (*p = malloc(sizeof **p))->of = b; }
static void free_part(part *p) { if (p->of->id == 9) puts("part freed"); free(p); }
static base *base_of(part *p) { return p->of; }
static int id_of(const base *b) { return b ? b->id : -1; }
static void discard(base *b) { free_base(b); }
static int count_alive(void) { return alive; }
val_t by_hand(int count, val_t *args) {
    if (count == 0) return dino_pointer(new_base(5), "base", (void (*)(void *))discard);
    base *b = dino_to_pointer(args[0], "base");
    val_t id = dino_int(b ? b->id : 0);
    dino_free_pointer(args[0], "base");
    return id;
}
%}
extern class base "base *" free free_base;
extern class part "part *" free free_part;
extern new_base (int): base, free_base (base): int, new_part (base, out part): nil, base_of (part): borrowed base;
extern id_of (base): int, discard (free base): nil, count_alive (): int, memcmp (hide, hide, int): int, by_hand ();

val one = new_base (1);
putln (id_of (one), id_of (new_base (0)), isa (one, base), memcmp (one, one, 4)); // expect: 1-110
println (free_base (one), free_base (one), raised (fun { id_of (one); }, fun { memcmp (one, one, 1); }, fun { id_of (base ()); }));
// expect: 0nil"parvalue partype parvalue"
discard (new_base (2));
putln (id_of (by_hand ()), by_hand (new_base (3))); // expect: 53
gc ();
putln (count_alive ()); // expect: 0

// A part keeps its base, and what is borrowed is not freed.
fun part_of (id) { new_part (new_base (id))[1]; }
var piece = part_of (9);
id_of (base_of (piece));
gc ();
putln (count_alive (), " ", raised (fun { id_of (piece); }, fun { by_hand (piece); })); // expect: 1 partype partype

// Dropped pointers do not pile up, though they take next to nothing of Dino's heap.
var most = 0;
for (val n of range (5000)) {
  new_base (1);
  most = math.max (most, count_alive ());
}
putln (most < 500); // expect: 1
// expect: part freed
// expect: base freed
