/* What the wrappers of typed externs share. The layouts and the flags of `support.rs` are defined before it. */

/* A call with no prototype, or one that mixes ints and pointers, must not compile. */
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wint-conversion"

#define DINO_SHARED __attribute__((visibility("default")))
#define DINO_FAST static inline __attribute__((always_inline, unused))
#define DINO_THROWN dino_scalar((dino_type_t)DINO_THROW, 0)
#define DINO_AT(type, base, offset) (*(type *)((char *)(base) + (offset)))
/* These leave for the label `dino_fail`, which every wrapper has, once an exception has been raised. */
#define DINO_NEED(done) do { if (__builtin_expect(!(done), 0)) goto dino_fail; } while (0)
#define DINO_TRY(value) ({ val_t dino_tried = (value); DINO_NEED(dino_tried.dino_mode != DINO_THROW); dino_tried; })

/* The elements of a vector. After a raise, the length is negative. */
typedef struct { void *dino_data; long dino_length; } dino_view_t;

/* The functions of `support.rs`. Each that gives an int gives 0 after a raise. */
DINO_SHARED const struct {
    int (*dino_scalars)(void *, const char *, const char *, const val_t *, long, val_t *);
    val_t (*dino_scalar)(void *, const char *, val_t, long);
    val_t (*dino_refuse)(void *, const char *, const char *, val_t);
    dino_view_t (*dino_view)(void *, const char *, val_t, long, long, void **);
    void *(*dino_temporary)(void *, void **, size_t);
    int (*dino_put_back)(void *, val_t, long, const void *, long);
    int (*dino_fits)(void *, const char *, long, long);
    int (*dino_unchanged)(void *, const char *, val_t, const char *);
    val_t (*dino_text)(void *, const void *, size_t);
    val_t (*dino_character)(void *, long);
    val_t (*dino_packed)(void *, long, const void *, long);
    val_t (*dino_values)(void *, const val_t *, long);
    val_t (*dino_instance)(void *, long, const val_t *, long);
    void *(*dino_memory)(void *, val_t, long, size_t);
    int (*dino_set_slot)(void *, val_t, long, val_t);
    val_t (*dino_own)(void *, const void *, const char *, void (*)(void *), const val_t *, long);
    dino_view_t (*dino_address)(void *, const char *, val_t, long);
    void *(*dino_enter_callback)(const val_t *);
    val_t (*dino_call_back)(void *, val_t, const val_t *, long);
    void (*dino_fail_callback)(void);
    long (*dino_keep_callback)(void *, const char *, val_t, long *, long);
    val_t (*dino_kept_callback)(void *, long);
    void (*dino_save_errno)(void *, long);
    long (*dino_saved_errno)(void *);
} *dino_support;

enum { DINO_TEXT_ROOM = 1024 };

/* Temporaries form a list, through their first words. */
DINO_FAST void dino_release_temporaries(void *dino_first) {
    while (__builtin_expect(dino_first != 0, 0)) {
        void *dino_next = *(void **)dino_first;
        __builtin_free(dino_first);
        dino_first = dino_next;
    }
}

DINO_FAST val_t dino_hide_or_nil(const void *dino_p) { return dino_p ? dino_hide(dino_p) : dino_nil(); }

DINO_FAST val_t dino_as_scalar(void *dino_vm, const char *dino_what, val_t dino_value, dino_type_t dino_wanted) {
    return dino_value.dino_mode == dino_wanted ? dino_value
                                               : dino_support->dino_scalar(dino_vm, dino_what, dino_value, dino_wanted);
}

/* Copies `value` as a C string, or gives 0 unless it is ASCII text that fits in DINO_TEXT_ROOM bytes. */
DINO_INLINE int dino_copy_ascii(char *dino_out, const val_t *dino_value) {
    if (dino_value->dino_mode != DINO_VECTOR) return 0;
    const char *dino_vec = dino_value->dino_as.p, *dino_in = DINO_AT(const char *, dino_vec, DINO_AT_DATA);
    unsigned long dino_size = DINO_AT(unsigned, dino_vec, DINO_AT_LENGTH), dino_word, dino_seen = 0;
    if (DINO_AT(unsigned short, dino_vec, DINO_AT_KIND) != DINO_OF_BYTES || dino_size >= DINO_TEXT_ROOM) return 0;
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

/* The vector's own elements, where they are packed as `kind` and `flags` allow that; otherwise a temporary. */
DINO_FAST dino_view_t dino_view_of(void *dino_vm, const char *dino_what, val_t dino_value, long dino_kind,
                                   long dino_flags, void **dino_temporaries) {
    void *dino_vec = dino_value.dino_as.p;
    if (__builtin_expect(dino_value.dino_mode == DINO_VECTOR && !(dino_flags & DINO_COPIED)
                         && DINO_AT(unsigned short, dino_vec, DINO_AT_KIND) == dino_kind, 1)) {
        dino_view_t dino_own = {DINO_AT(void *, dino_vec, DINO_AT_DATA), DINO_AT(unsigned, dino_vec, DINO_AT_LENGTH)};
        int dino_is_private = !(DINO_AT(unsigned char, dino_vec, DINO_AT_FLAGS) & DINO_NOT_WRITABLE);
        int dino_has_room = dino_is_private && DINO_AT(unsigned, dino_vec, DINO_AT_CAPACITY) > dino_own.dino_length;
        char *dino_end = (char *)dino_own.dino_data + dino_own.dino_length;
        if (!(dino_flags & DINO_TERMINATED)) {
            if (dino_is_private || !(dino_flags & DINO_WRITTEN)) return dino_own;
        } else if (dino_has_room) {
            *dino_end = 0;
            return dino_own;
        } else if (!(dino_flags & DINO_WRITTEN) && DINO_AT(unsigned char, dino_vec, DINO_AT_FLAGS) & DINO_LITERAL) {
            return dino_own;
        }
    }
    return dino_support->dino_view(dino_vm, dino_what, dino_value, dino_kind, dino_flags, dino_temporaries);
}

/* Room in the nursery, or null if the runtime must find it. */
DINO_FAST char *dino_allocate(void *dino_vm, long dino_size) {
    char *dino_top = DINO_AT(char *, dino_vm, DINO_AT_NURSERY_TOP);
    if (__builtin_expect(DINO_AT(char *, dino_vm, DINO_AT_NURSERY_END) - dino_top < dino_size, 0)) return 0;
    DINO_AT(char *, dino_vm, DINO_AT_NURSERY_TOP) = dino_top + dino_size;
    return dino_top;
}

DINO_FAST val_t dino_reference(dino_type_t dino_type, long dino_detail, void *dino_object) {
    val_t dino_value = dino_scalar(dino_type, (long)dino_object);
    dino_value.dino_detail = dino_detail;
    return dino_value;
}

/* Word by word, as the runtime reads them: a load of what two narrower stores have just written stalls. */
DINO_FAST void dino_store_values(char *dino_to, const val_t *dino_from, long dino_count) {
    _Pragma("GCC unroll 16") for (long dino_i = 0; dino_i < dino_count; dino_i++) {
        ((volatile long *)dino_to)[2 * dino_i] = dino_from[dino_i].dino_mode | (long)dino_from[dino_i].dino_detail << 32;
        ((volatile long *)dino_to)[2 * dino_i + 1] = dino_from[dino_i].dino_as.i;
    }
}

DINO_FAST val_t dino_new_values(void *dino_vm, const val_t *dino_items, long dino_count) {
    char *dino_vec = dino_allocate(dino_vm, DINO_VECTOR_SIZE + dino_count * sizeof(val_t));
    if (!dino_vec) {
        val_t dino_copy[dino_count];
        dino_store_values((char *)dino_copy, dino_items, dino_count);
        return dino_support->dino_values(dino_vm, dino_copy, dino_count);
    }
    __builtin_memset(dino_vec, 0, DINO_VECTOR_SIZE);
    DINO_AT(long, dino_vec, 0) = DINO_VALUES_HEADER;
    DINO_AT(unsigned, dino_vec, DINO_AT_LENGTH) = DINO_AT(unsigned, dino_vec, DINO_AT_CAPACITY) = dino_count;
    DINO_AT(void *, dino_vec, DINO_AT_DATA) = dino_vec + DINO_VECTOR_SIZE;
    dino_store_values(dino_vec + DINO_VECTOR_SIZE, dino_items, dino_count);
    return dino_reference(DINO_VECTOR, 0, dino_vec);
}

DINO_FAST val_t dino_new_instance(void *dino_vm, long dino_block, const val_t *dino_slots, long dino_count) {
    char *dino_object = dino_allocate(dino_vm, DINO_AT_SLOTS + dino_count * sizeof(val_t));
    if (!dino_object) {
        val_t dino_copy[dino_count];
        dino_store_values((char *)dino_copy, dino_slots, dino_count);
        return dino_support->dino_instance(dino_vm, dino_block, dino_copy, dino_count);
    }
    DINO_AT(long, dino_object, 0) = DINO_INSTANCE_HEADER | dino_block << 16;
    DINO_AT(void *, dino_object, DINO_AT_CONTEXT) = DINO_AT(void *, dino_vm, DINO_AT_GLOBALS);
    dino_store_values(dino_object + DINO_AT_SLOTS, dino_slots, dino_count);
    return dino_reference(DINO_OBJECT, dino_block, dino_object);
}

DINO_FAST val_t dino_slot(val_t dino_object, long dino_index) {
    return ((val_t *)((char *)dino_object.dino_as.p + DINO_AT_SLOTS))[dino_index];
}

DINO_FAST int dino_is_of(void *dino_vm, const char *dino_what, val_t dino_value, long dino_block, const char *dino_class) {
    if (__builtin_expect(dino_value.dino_mode == DINO_OBJECT && dino_value.dino_detail == dino_block, 1)) return 1;
    dino_support->dino_refuse(dino_vm, dino_what, dino_class, dino_value);
    return 0;
}

/* Starts a struct from the bytes that C last gave for it, if its object has those. */
DINO_FAST void dino_restore(void *dino_to, size_t dino_size, val_t dino_saved) {
    if (dino_saved.dino_mode == DINO_VECTOR && DINO_AT(unsigned, dino_saved.dino_as.p, DINO_AT_LENGTH) == dino_size)
        __builtin_memcpy(dino_to, DINO_AT(void *, dino_saved.dino_as.p, DINO_AT_DATA), dino_size);
    else
        __builtin_memset(dino_to, 0, dino_size);
}

extern int *__errno_location(void) __attribute__((const));
