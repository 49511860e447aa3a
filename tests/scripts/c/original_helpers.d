// The lesser names of 0.97's header. A function of the program's own by such a name wins.
%{
static long
eq_table (long a, long b) { return a == b; }
val_t probe (int count, val_t *args) {
  ER_node_t one = ER_vect (args), other = ER_vect (args + 1), table = ER_tab (args + 2);
  long sum = 0;
  d_assert (count == 3 && __STDC_VERSION__ == 201710);
  for (int i = 0; find_next_key (table, i); i++) sum += ER_i (INDEXED_EL_VAL (find_next_key (table, i), 0));
  ER_set_immutable (one, 1);
  ER_set_immutable (other, 0);
  return dino_int (ER_IS_OF_TYPE (args, ER_NM_vect) && ER_IS_OF_TYPE (one, ER_NM_heap_vect) && eq_table (2, 2)
                   && eq_vector (one, other) && eq_val (args, args, 3) && !eq_val (args, args + 1, 1) ? sum : -1);
}
%}
extern probe ();
val one = [1, 2], other = final [1, 2];
putln (probe (one, other, tab ["a" : 3, "b" : 4]), try (one[0] = 5, immutable), try (other[0] = 5)); // expect: 701
