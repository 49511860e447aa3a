/* What the wrappers of typed externs share. The layout of a vector is defined before it. */

/* A call with no prototype, or one that mixes ints and pointers, must not compile. */
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wint-conversion"

enum { DINO_TEXT_ROOM = 1024 };

/* Copies `value` as a C string, or gives 0 unless it is ASCII text that fits in DINO_TEXT_ROOM bytes. */
DINO_INLINE int dino_copy_ascii(char *dino_out, const val_t *dino_value) {
    if (dino_value->dino_mode != DINO_VECTOR) return 0;
    const char *dino_vec = dino_value->dino_as.p, *dino_in = *(char *const *)(dino_vec + DINO_AT_DATA);
    unsigned long dino_size = *(const unsigned *)(dino_vec + DINO_AT_LENGTH), dino_word, dino_seen = 0;
    if (*(const unsigned short *)(dino_vec + DINO_AT_KIND) != DINO_BYTES || dino_size >= DINO_TEXT_ROOM) return 0;
    if (dino_size < 8) {
        for (unsigned long dino_i = 0; dino_i < dino_size; dino_i++) dino_seen |= dino_out[dino_i] = dino_in[dino_i];
    } else {
        /* The last word overlaps the one before it. */
        for (unsigned long dino_i = 0;; dino_i += 8) {
            if (dino_i > dino_size - 8) dino_i = dino_size - 8;
            __builtin_memcpy(&dino_word, dino_in + dino_i, 8);
            __builtin_memcpy(dino_out + dino_i, &dino_word, 8);
            dino_seen |= dino_word;
            if (dino_i == dino_size - 8) break;
        }
    }
    dino_out[dino_size] = 0;
    return !(dino_seen & 0x8080808080808080ul);
}
