// Vectors look to the interface of Dino 0.97 as they did there.
%{
#include <stdio.h>
#define NODE(v) ((ER_node_t)&(v))
static val_t wrap(ER_node_t vector) {
    val_t result;
    ER_SET_MODE(NODE(result), ER_NM_vect);
    set_vect_dim(NODE(result), vector, 0);
    return result;
}
val_t layout(int count, val_t *args) {
    ER_node_t v = ER_vect(NODE(args[0]));
    if (ER_NODE_MODE(v) == ER_NM_heap_unpack_vect) return wrap(create_string("unpacked"));
    switch (ER_pack_vect_el_mode(v)) {
    case ER_NM_byte: return wrap(create_string(ER_pack_els(v)));
    case ER_NM_char: return wrap(create_ucodestr((ucode_t *)ER_pack_els(v)));
    case ER_NM_int: return wrap(create_string("ints"));
    case ER_NM_vect: return wrap(((ER_node_t *)ER_pack_els(v))[ER_els_number(v) - 1]);
    default: return wrap(create_string("other"));
    }
}
val_t identity_matrix(int count, val_t *args) {
    size_t size = ER_i(NODE(args[0]));
    ER_node_t rows = create_pack_vector(size, ER_NM_vect);
    for (size_t i = 0; i < size; i++) {
        ER_node_t row = create_pack_vector(size, ER_NM_int);
        for (size_t k = 0; k < size; k++) ((rint_t *)ER_pack_els(row))[k] = i == k;
        set_packed_vect_el(rows, i, row);
    }
    return wrap(rows);
}
val_t label(int count, val_t *args) {
    ER_node_t text = create_pack_vector(100, ER_NM_byte);
    ER_set_els_number(text, 0);
    ER_set_els_number(text, sprintf(ER_pack_els(text), "item %ld", (long)ER_i(NODE(args[0]))));
    return wrap(text);
}
val_t capitalize(int count, val_t *args) { ER_pack_els(ER_vect(NODE(args[0])))[0] -= 'a' - 'A'; return args[0]; }
val_t add_name(int count, val_t *args) {
    ER_node_t v = unpack_vector(ER_vect(NODE(args[0])));
    size_t length = ER_els_number(v);
    v = expand_vector(v, length + 1);
    *(val_t *)IVAL(ER_unpack_els(v), length) = wrap(create_string("name"));
    ER_set_els_number(v, length + 1);
    return wrap(v);
}
val_t mixed(int count, val_t *args) {
    ER_node_t v = create_unpack_vector(3), first = ER_unpack_els(v);
    ER_SET_MODE(first, ER_NM_char);
    ER_set_ch(first, 'c');
    ER_set_f(IVAL(first, 1), 1.5);
    ER_SET_MODE(IVAL(first, 1), ER_NM_float);
    *(val_t *)IVAL(first, 2) = wrap(create_empty_vector());
    make_immutable(v);
    return wrap(v);
}
%}
extern layout (), identity_matrix (), label (), capitalize (), add_name (), mixed ();

putln (layout ([1, 2.0]), " ", layout ([1]), " ", layout (["a", "last"]), " ", layout ([])); // expect: unpacked ints last other
val cut = new "0123456789abcdefXYZ";
del (cut, 16, 3);
putln (layout (cut), " ", layout ("Жук"), " ", layout ("")); // expect: 0123456789abcdef Жук 
val m = identity_matrix (3);
gc ();
println (m); // expect: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
println (label (12)); // expect: "item 12"

// Writing to one string changes no other that shares its storage.
fun word () { "word"; }
var long_text = "";
for (var i = 0; i < 400; i++) long_text @= "a";
val longer = long_text @ "b";
putln (capitalize (word ()), word (), capitalize (longer)[0], long_text[0]); // expect: WordwordAa

val old = [1, 2];
gc ();
add_name (old);
add_name (old);
gc ();
println (old, mixed ()); // expect: [1, 2, "name", "name"]['c', 1.5, []]
try { mixed ()[0] = 1; } catch (immutable) { putln ("immutable"); } // expect: immutable
