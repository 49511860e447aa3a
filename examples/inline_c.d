// Inline C: a function that takes Dino values and makes new ones.
%{
/* Gives a table that counts each character of a string. */
val_t histogram(int count, val_t *args) {
    if (count != 1) return dino_raise("parnumber", "histogram takes one string, not %d arguments", count);
    val_t counts = dino_table();
    for (size_t i = 0, length = dino_length(args[0]); i < length; i++) {
        val_t letter = dino_at(args[0], i);
        long before = dino_has(counts, letter) ? dino_to_int(dino_get(counts, letter)) : 0;
        dino_set(counts, letter, dino_int(before + 1));
    }
    return counts;
}
%}
extern histogram ();

println (histogram ("banana"));                            // expect: tab ['b':1, 'a':3, 'n':2]
try { histogram (); } catch (parnumber) { putln (e.msg); } // expect: histogram takes one string, not 0 arguments
