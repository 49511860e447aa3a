// Tables, objects, longs and hidden values through the interface of Dino 0.97.
%{
#define NODE(v) ((ER_node_t)&(v))
val_t tally(int count, val_t *args) {
    ER_node_t table = ER_tab(NODE(args[0]));
    for (int i = 1; i < count; i++) {
        ER_node_t entry = find_tab_el(table, NODE(args[i]), 1), total = INDEXED_EL_VAL(entry, 0);
        if (ER_NODE_MODE(INDEXED_EL_KEY(entry, 0)) == ER_NM_empty_el) {
            *(val_t *)INDEXED_EL_KEY(entry, 0) = args[i];
            ER_SET_MODE(total, ER_NM_int);
            ER_set_i(total, 0);
        }
        ER_set_i(total, ER_i(total) + 1);
    }
    return dino_int(ER_els_number(table));
}
val_t drop(int count, val_t *args) {
    ER_node_t table = ER_tab(NODE(args[0]));
    val_t result;
    if (!remove_tab_el(table, NODE(args[1])) || find_tab_el(table, NODE(args[1]), 0)) return dino_nil();
    ER_SET_MODE(NODE(result), ER_NM_vect);
    ER_set_vect(NODE(result), table_to_vector_conversion(table));
    return result;
}
val_t rename_it(int count, val_t *args) {
    ER_node_t object = ER_stack(NODE(args[0])), name = IVAL(ER_stack_vars(object), 2);
    val_t result;
    assert(ER_NODE_MODE(NODE(args[0])) == ER_NM_stack && ER_NODE_MODE(object) == ER_NM_heap_stack);
    ER_SET_MODE(name, ER_NM_vect);
    set_vect_dim(name, create_string(ER_i(ER_stack_vars(object)) ? "one" : "zero"), 0);
    ER_set_stack(NODE(result), object);
    ER_SET_MODE(NODE(result), ER_NM_stack);
    return result;
}
val_t cube(int count, val_t *args) {
    val_t result;
    ER_node_t number = create_gmp();
    mpz_pow_ui(*ER_mpz_ptr(number), *ER_mpz_ptr(ER_l(NODE(args[0]))), 3);
    ER_SET_MODE(NODE(result), ER_NM_long);
    ER_set_l(NODE(result), number);
    return result;
}
val_t seal(int count, val_t *args) {
    val_t result;
    ER_node_t block = create_hideblock(sizeof(rfloat_t));
    *(rfloat_t *)ER_hideblock_start(block) = ER_f(NODE(args[0]));
    ER_SET_MODE(NODE(result), ER_NM_hideblock);
    ER_set_hideblock(NODE(result), block);
    return result;
}
val_t unseal(int count, val_t *args) {
    ER_node_t block = ER_hideblock(NODE(args[0]));
    return dino_float(*(rfloat_t *)ER_hideblock_start(block) + ER_hideblock_length(block));
}
%}
extern tally (), drop (), rename_it (), cube (), seal (), unseal ();

val t = tab [];
gc ();
putln (tally (t, "a" @ 1, 2, "a1", 2.5, 2, 2)); // expect: 3
gc ();
println (drop (t, 2.5), drop (t, 2.5)); // expect: ["a1", 2, 2, 3]nil
for (var i = 0; i < 100; i++) tally (t, "k" @ i % 50, i);
putln (#t, " ", t["k7"], " ", t[2]); // expect: 151 2 4
try { tally (final tab [1 : 1]); drop (final tab [1 : 1], 1); } catch (immutable) { putln ("immutable"); } // expect: immutable

class item (number, other) { var name; fun show () { name @ "/" @ other; } }
val it = item (1, "x");
gc ();
val same = rename_it (it);
gc ();
putln (same === it, " ", same.show ()); // expect: 1 one/x

val big = cube (10000000000l), sealed = seal (0.5);
gc ();
putln (big + 1, " ", unseal (sealed), " ", type (sealed) == hideblock); // expect: 1000000000000000000000000000001 8.5 1
