// Bytes and packed numbers through d_api.h, and the program's own exception classes.
include "../library/included/raised";
%{
val_t reversed(int count, val_t *args) {
    size_t size;
    const unsigned char *from = dino_to_bytes(args[0], &size);
    val_t result = dino_bytes(NULL, size);
    unsigned char *to = dino_to_mutable_bytes(result, NULL);
    for (size_t i = 0; i < size; i++) to[i] = from[size - 1 - i];
    return result;
}
val_t scale(int count, val_t *args) {
    size_t size, factors;
    double *values = dino_to_mutable_floats(args[0], &size);
    const long *by = dino_to_ints(args[1], &factors);
    for (size_t i = 0; i < size && i < factors; i++) values[i] *= by[i];
    return dino_ints(by, factors);
}
val_t not_text(int count, val_t *args) { return dino_string_n("a\xff", 2); }
val_t query(int count, val_t *args) {
    dino_raise("db_error", "no table %ld", dino_to_int(args[0]));
    return count > 1 ? dino_catch() : dino_nil();
}
%}
extern reversed (), scale (), not_text (), query ();
val values = [1, 0.5];
println (binary.hex (reversed ("\xff\x00a")), scale (values, [2, true]), values); // expect: "6100ff"[2, 1][2, 0.5]
putln (raised (fun { reversed ("я"); }, fun { scale (final [1.0], [1]); }, fun { scale (values, [0.5]); }, not_text));
// expect: partype immutable partype invencoding
class db_error (msg) { use error former msg; val length = #msg; }
try { query (7); } catch (db_error) { putln (e.msg, " ", e.length); } // expect: no table 7 10
putln (query (8, "caught").msg); // expect: no table 8
