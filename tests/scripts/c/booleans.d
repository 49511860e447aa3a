// C code sees JSON's true and false as plain ints, however it gets at them.
%{
#include <stdlib.h>
val_t modes (int count, val_t *args) {
  ER_node_t packed = ER_vect (args + 1), mixed = ER_vect (args + 2), loose = ER_unpack_els (ER_vect (args + 3));
  return dino_int (dino_type (args[0]) == DINO_INT && dino_type (dino_at (args[1], 0)) == DINO_INT
                   && ER_pack_vect_el_mode (packed) == ER_NM_int && ((rint_t *) ER_pack_els (packed))[1] == 1
                   && ER_NODE_MODE (mixed) == ER_NM_heap_pack_vect && ER_pack_vect_el_mode (mixed) == ER_NM_int
                   && ER_NODE_MODE (loose) == ER_NM_int);
}
%}
extern modes (), labs (int): int;
val [yes, packed, mixed, loose] = json.parse ("[true, [false, true], [true, 2], [true, null]]");
putln (modes (yes, packed, mixed, loose), labs (yes)); // expect: 11
