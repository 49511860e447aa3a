// The plain interface makes and reads every type.
%{
#include <stdio.h>
static int anchor;

val_t make(int count, val_t *args) {
    val_t table = dino_table();
    dino_set(table, dino_string("k"), dino_int(1));
    val_t items[] = {dino_nil(), dino_int(LONG_MIN), dino_float(0.5), dino_char(0x416), dino_string("a\xd0\x96"),
                     dino_string_n("a\0b", 3), dino_string(NULL), dino_long("-123456789012345678901234567890"),
                     dino_vector(NULL, 2), table};
    return dino_vector(items, sizeof items / sizeof *items);
}
val_t sum(int count, val_t *args) {
    double total = 0;
    for (size_t i = 0; i < dino_length(args[0]); i++) total += dino_to_float(dino_at(args[0], i));
    return dino_float(total);
}
val_t code(int count, val_t *args) { return dino_int(dino_to_char(args[0]) + dino_to_int(args[1])); }
val_t bytes(int count, val_t *args) {
    size_t size;
    const char *text = dino_to_string_n(args[0], &size);
    printf("%zu %zu\n", size, strlen(text));
    return dino_string_n(text, size);
}
val_t pointer(int count, val_t *args) { return count ? dino_int(dino_to_hide(args[0]) == &anchor) : dino_hide(&anchor); }
val_t block(int count, val_t *args) { return dino_hideblock(sizeof(long)); }
val_t bump(int count, val_t *args) { return dino_int(++*(long *)dino_to_hideblock(args[0]) + dino_length(args[0])); }
val_t square(int count, val_t *args) {
    mpz_t result;
    mpz_init(result);
    mpz_pow_ui(result, dino_to_mpz(args[0]), 2);
    val_t made = dino_long_from_mpz(result);
    mpz_clear(result);
    return made;
}
val_t edit(int count, val_t *args) {
    dino_set_at(args[0], 0, dino_string("first"));
    dino_push(args[0], dino_keys(args[1]));
    dino_push(args[0], dino_int(dino_remove(args[1], dino_int(1)) * 10 + dino_has(args[1], dino_int(1))));
    dino_set_field(args[2], "x", dino_get(args[1], dino_string("two")));
    return dino_field(args[2], "y");
}
%}
extern make (), sum (), code (), bytes (), pointer (), block (), bump (), square (), edit ();

val v = make ();
putln (v[0] == nil, " ", v[1], " ", v[2], " ", v[3], " ", v[4]); // expect: 1 -9223372036854775808 0.5 Ж aЖ
putln (#v[5], " ", v[6] == nil, " ", v[7], " ", #v[8], " ", v[9]["k"]); // expect: 3 1 -123456789012345678901234567890 2 1
putln (sum ([1, 2.5, 3l]), " ", sum ([1, 2]), " ", code ('a', 'b')); // expect: 6.5 3 195
putln (bytes ("é\0z") == "é\0z"); // expect: 4 2
// expect: 1
putln (bytes (12l)); // expect: 2 2
// expect: 12
putln (pointer (pointer ()), pointer (nil), type (pointer ()) == hide); // expect: 101
val counter = block ();
gc ();
putln (bump (counter), " ", bump (counter)); // expect: 9 10
putln (square (100000000000l)); // expect: 10000000000000000000000

class point (x, y) {}
val numbers = [1, 2], t = tab [1 : 0, "two" : [2]], p = point (0, 7);
gc ();
putln (edit (numbers, t, p)); // expect: 7
gc ();
println (numbers, p.x, #t); // expect: ["first", 2, [1, "two"], 10][2]1
putln (map (sum, [[1], [2, 3]])[1], " ", type (sum) == fun); // expect: 5 1
