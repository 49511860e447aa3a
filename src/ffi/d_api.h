/* d_api.h: Dino's C interface. Inline C has it already; `dino --print-header` prints it for plugins.
 *
 *     val_t twice(int count, val_t *args) { return dino_int(2 * dino_to_int(args[0])); }
 *
 * The functions here work on the program's thread, while Dino is calling a function of that form. A value or a
 * pointer into one is good until that function returns or calls dino_call. To hold a value for longer, give it to
 * dino_keep, or store it in a val_t variable that the program declares `extern`. */

#ifndef DINO_API_H
#define DINO_API_H

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>
#if __has_include(<gmp.h>)
#include <gmp.h>
#define DINO_HAS_GMP 1
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define DINO_INLINE static __inline__ __attribute__((unused))

/* ---- Values ---- */

typedef enum {
    DINO_UNASSIGNED = 0, DINO_NIL = 1, DINO_INT = 2, DINO_FLOAT = 3, DINO_CHAR = 4, DINO_TYPE = 5, DINO_HIDE = 6,
    DINO_LONG = 8, DINO_VECTOR = 9, DINO_TABLE = 10, DINO_OBJECT = 11,
    DINO_FUNCTION = 12, /* also classes and fibers */
    DINO_THREAD = 13, DINO_HIDEBLOCK = 14
} dino_type_t;

/* Any Dino value. Copy it freely; its fields are not part of the interface. */
typedef struct ER_node {
    unsigned int dino_mode, dino_detail;
    union { long i; double f; void *p; } dino_as;
} val_t;

/* An extern function. It may overwrite its arguments, which are copies. */
typedef val_t external_fun_t(int count, val_t *args);

/* A value that dino_keep holds. Zero is none. */
typedef size_t dino_ref_t;

/* How this header reaches the running dino, which fills the pointer in when it loads the code. Later releases only
   add to the end. */
struct dino_api {
    int (*failed)(void);
    val_t (*raise)(const char *name, const char *message);
    val_t (*throw_value)(val_t exception);
    val_t (*catch_value)(void);
    val_t (*convert)(val_t value, dino_type_t type);
    val_t (*new_string)(const char *utf8, size_t size);
    const char *(*to_string)(val_t value, size_t *size);
    val_t (*new_long)(const char *digits);
    val_t (*new_vector)(const val_t *items, size_t count);
    size_t (*length)(val_t container);
    val_t (*get)(val_t container, val_t key);
    void (*set)(val_t container, val_t key, val_t item);
    void (*push)(val_t vector, val_t item);
    int (*has)(val_t table, val_t key);
    int (*remove)(val_t table, val_t key);
    val_t (*keys)(val_t table);
    val_t (*field)(val_t object, const char *name);
    void (*set_field)(val_t object, const char *name, val_t item);
    dino_ref_t (*keep)(val_t value);
    val_t (*kept)(dino_ref_t ref);
    void (*release)(dino_ref_t ref);
    val_t (*call)(val_t function, int count, const val_t *args);

    val_t (*value_of)(struct ER_node *object);
    int (*object_mode)(struct ER_node *object);
    int (*element_mode)(struct ER_node *vector);
    size_t (*count)(struct ER_node *object);
    void (*set_count)(struct ER_node *vector, size_t count);
    void *(*contents)(struct ER_node *object);
    struct ER_node *(*create)(int mode, size_t size);
    struct ER_node *(*create_packed)(size_t count, int mode);
    struct ER_node *(*unpack)(struct ER_node *vector);
    struct ER_node *(*expand)(struct ER_node *vector, size_t count);
    struct ER_node *(*copy)(struct ER_node *object);
    struct ER_node *(*transpose)(struct ER_node *container);
    struct ER_node *(*find_entry)(struct ER_node *table, const val_t *key, int reserve);
    int (*remove_entry)(struct ER_node *table, const val_t *key);
    void (*freeze)(struct ER_node *object);
    int (*is_frozen)(struct ER_node *object);

    void (*unused1)(void), (*unused2)(void), (*unused3)(void);

    int (*equal)(struct ER_node *left, struct ER_node *right);
    struct ER_node *(*next_entry)(struct ER_node *table, int start);
    void (*thaw)(struct ER_node *object);

    void *(*view)(val_t vector, int kind, int is_written, size_t *count);
    val_t (*new_packed)(int kind, const void *items, size_t count);
    val_t (*new_pointer)(void *address, const char *type, void (*release)(void *));
    void *(*to_pointer)(val_t pointer, const char *type, int frees);
};
__attribute__((weak, used, visibility("default"))) const struct dino_api *dino_api_1;

DINO_INLINE val_t dino_scalar(dino_type_t type, long bits) {
    val_t value;
    value.dino_mode = type;
    value.dino_detail = 0;
    value.dino_as.i = bits;
    return value;
}

DINO_INLINE dino_type_t dino_type(val_t value) { return (dino_type_t)value.dino_mode; }

/* ---- Exceptions ----
 * A function that raises returns nil, zero, "" or NULL. From then on, the functions that could raise do nothing, and
 * when your function returns, its result is ignored and the exception goes on in Dino. */

/* Whether an exception is on its way. */
DINO_INLINE int dino_failed(void) { return dino_api_1->failed(); }

/* Raises a standard class such as "parvalue" or "sys.enoent", or else a class that the program declares at the top level
   of a file, such as "db_error" or "module.db_error". Its one argument is a printf message, cut at 1023 bytes. */
__attribute__((format(printf, 2, 3))) DINO_INLINE val_t dino_raise(const char *name, const char *format, ...) {
    char message[1024];
    va_list rest;
    va_start(rest, format);
    __builtin_vsnprintf(message, sizeof message, format, rest);
    va_end(rest);
    return dino_api_1->raise(name, message);
}

/* Throws an instance of any subclass of `except`. */
DINO_INLINE val_t dino_throw(val_t exception) { return dino_api_1->throw_value(exception); }

/* Stops the exception that is on its way and gives it, or gives nil if there is none. For a class of the program,
   this runs Dino code as dino_call does. */
DINO_INLINE val_t dino_catch(void) { return dino_api_1->catch_value(); }

/* ---- Making values ---- */

DINO_INLINE val_t dino_nil(void) { return dino_scalar(DINO_NIL, 0); }
DINO_INLINE val_t dino_int(long number) { return dino_scalar(DINO_INT, number); }
DINO_INLINE val_t dino_char(unsigned int code) { return dino_scalar(DINO_CHAR, code & INT_MAX); }
DINO_INLINE val_t dino_hide(const void *pointer) { return dino_scalar(DINO_HIDE, (long)pointer); }
DINO_INLINE val_t dino_float(double number) {
    val_t value = dino_scalar(DINO_FLOAT, 0);
    value.dino_as.f = number;
    return value;
}

/* From UTF-8; other bytes raise `invencoding`, and are for dino_bytes. A null pointer gives nil. */
DINO_INLINE val_t dino_string_n(const char *utf8, size_t size) { return dino_api_1->new_string(utf8, size); }
DINO_INLINE val_t dino_string(const char *utf8) { return dino_string_n(utf8, utf8 ? strlen(utf8) : 0); }

/* From decimal digits, perhaps after a sign. */
DINO_INLINE val_t dino_long(const char *digits) { return dino_api_1->new_long(digits); }

/* Copies `count` items, or makes that many nils if `items` is null. */
DINO_INLINE val_t dino_vector(const val_t *items, size_t count) { return dino_api_1->new_vector(items, count); }

DINO_INLINE val_t dino_table(void) { return dino_api_1->value_of(dino_api_1->create(DINO_TABLE, 0)); }

/* `size` zeroed bytes that the collector frees. They never move. */
DINO_INLINE val_t dino_hideblock(size_t size) { return dino_api_1->value_of(dino_api_1->create(DINO_HIDEBLOCK, size)); }

/* ---- Reading values: the wrong type raises `partype` ---- */

DINO_INLINE val_t dino_convert(val_t value, dino_type_t type) {
    return dino_type(value) == type ? value : dino_api_1->convert(value, type);
}

/* A pointer to a heap object has its low bit set, which tells it from a pointer to a val_t. */
DINO_INLINE struct ER_node *dino_object_in(val_t value) {
    return value.dino_as.i ? (struct ER_node *)(value.dino_as.i | 1) : NULL;
}

/* Also takes a char, or a long that fits. */
DINO_INLINE long dino_to_int(val_t value) { return dino_convert(value, DINO_INT).dino_as.i; }
/* Also takes an int or a long. */
DINO_INLINE double dino_to_float(val_t value) { return dino_convert(value, DINO_FLOAT).dino_as.f; }
DINO_INLINE unsigned int dino_to_char(val_t value) { return (unsigned int)dino_convert(value, DINO_CHAR).dino_as.i; }
/* Also takes nil, as NULL. */
DINO_INLINE void *dino_to_hide(val_t value) { return dino_convert(value, DINO_HIDE).dino_as.p; }

/* A copy of a string in UTF-8, or a long's digits, with a NUL after it. It lasts until your function returns. */
DINO_INLINE const char *dino_to_string_n(val_t value, size_t *size) { return dino_api_1->to_string(value, size); }
DINO_INLINE const char *dino_to_string(val_t value) { return dino_to_string_n(value, NULL); }

/* The bytes of a hideblock; dino_length counts them. */
DINO_INLINE void *dino_to_hideblock(val_t value) {
    return dino_api_1->contents(dino_object_in(dino_convert(value, DINO_HIDEBLOCK)));
}

#ifdef DINO_HAS_GMP
DINO_INLINE mpz_srcptr dino_to_mpz(val_t value) {
    return (mpz_srcptr)dino_api_1->contents(dino_object_in(dino_convert(value, DINO_LONG)));
}
DINO_INLINE val_t dino_long_from_mpz(mpz_srcptr number) {
    struct ER_node *made = dino_api_1->create(DINO_LONG, 0);
    mpz_set((mpz_ptr)dino_api_1->contents(made), number);
    return dino_api_1->value_of(made);
}
#endif

/* ---- Bytes and packed numbers ----
 * Bytes are a string of characters below 256, with no NUL after them. A view is the vector's own elements where they
 * are packed that way. It is good until your function returns, calls dino_call or changes the vector. A mutable view
 * raises `immutable` for a frozen vector. `count` may be null. */

/* Each copies `count` items, or makes that many zeros if `items` is null. */
DINO_INLINE val_t dino_bytes(const void *items, size_t count) { return dino_api_1->new_packed(0, items, count); }
DINO_INLINE val_t dino_ints(const long *items, size_t count) { return dino_api_1->new_packed(2, items, count); }
DINO_INLINE val_t dino_floats(const double *items, size_t count) { return dino_api_1->new_packed(3, items, count); }

DINO_INLINE const unsigned char *dino_to_bytes(val_t vector, size_t *count) {
    return (const unsigned char *)dino_api_1->view(vector, 0, 0, count);
}
DINO_INLINE const long *dino_to_ints(val_t vector, size_t *count) {
    return (const long *)dino_api_1->view(vector, 2, 0, count);
}
DINO_INLINE const double *dino_to_floats(val_t vector, size_t *count) {
    return (const double *)dino_api_1->view(vector, 3, 0, count);
}
DINO_INLINE unsigned char *dino_to_mutable_bytes(val_t vector, size_t *count) {
    return (unsigned char *)dino_api_1->view(vector, 0, 1, count);
}
DINO_INLINE long *dino_to_mutable_ints(val_t vector, size_t *count) {
    return (long *)dino_api_1->view(vector, 2, 1, count);
}
DINO_INLINE double *dino_to_mutable_floats(val_t vector, size_t *count) {
    return (double *)dino_api_1->view(vector, 3, 1, count);
}

/* ---- Pointers with a type ----
 * `type` is any name. If the program has an `extern class` of that name, the value is an object of it. */

/* `release`, unless it is null, is called once: by dino_free_pointer, by the collector, or at the program's end. It may
   not use this header. A null address gives nil. */
DINO_INLINE val_t dino_pointer(void *address, const char *type, void (*release)(void *)) {
    return dino_api_1->new_pointer(address, type, release);
}
/* Another type raises `partype`, and a pointer that has been freed `parvalue`. */
DINO_INLINE void *dino_to_pointer(val_t pointer, const char *type) { return dino_api_1->to_pointer(pointer, type, 0); }
/* Does nothing to one that has been freed. */
DINO_INLINE void dino_free_pointer(val_t pointer, const char *type) { dino_api_1->to_pointer(pointer, type, 1); }

/* ---- Vectors, tables and objects: these raise what the same operation raises in Dino ---- */

DINO_INLINE size_t dino_length(val_t container) { return dino_api_1->length(container); }
DINO_INLINE val_t dino_get(val_t container, val_t key) { return dino_api_1->get(container, key); }
DINO_INLINE void dino_set(val_t container, val_t key, val_t item) { dino_api_1->set(container, key, item); }
DINO_INLINE val_t dino_at(val_t container, long index) { return dino_get(container, dino_int(index)); }
DINO_INLINE void dino_set_at(val_t container, long index, val_t item) { dino_set(container, dino_int(index), item); }
DINO_INLINE void dino_push(val_t vector, val_t item) { dino_api_1->push(vector, item); }
DINO_INLINE int dino_has(val_t table, val_t key) { return dino_api_1->has(table, key); }
/* Tells whether the key was there. */
DINO_INLINE int dino_remove(val_t table, val_t key) { return dino_api_1->remove(table, key); }
/* A new vector of the keys, in their order. */
DINO_INLINE val_t dino_keys(val_t table) { return dino_api_1->keys(table); }

/* A public member; a method comes bound to its object. */
DINO_INLINE val_t dino_field(val_t object, const char *name) { return dino_api_1->field(object, name); }
DINO_INLINE void dino_set_field(val_t object, const char *name, val_t item) {
    dino_api_1->set_field(object, name, item);
}

/* ---- Keeping values, and calling Dino ---- */

DINO_INLINE dino_ref_t dino_keep(val_t value) { return dino_api_1->keep(value); }
/* The value as it is now. Nil for zero. */
DINO_INLINE val_t dino_kept(dino_ref_t ref) { return dino_api_1->kept(ref); }
DINO_INLINE void dino_release(dino_ref_t ref) { dino_api_1->release(ref); }

/* Calls a function or a class, and gives its result or nil. The collector may move things meanwhile: afterwards the
   result, your function's own `args` and what was kept are good, and no other val_t that refers to the heap is. */
DINO_INLINE val_t dino_call(val_t function, int count, const val_t *args) {
    return dino_api_1->call(function, count, args);
}

/* ---- The interface of Dino 0.97, which shows how vectors are stored ---- */

typedef int int_t;
typedef long rint_t;
typedef unsigned long unsigned_rint_t;
typedef double rfloat_t;
typedef int ucode_t;
typedef unsigned char byte_t;
typedef char bool_t;
typedef const char *string_t;
typedef const ucode_t *ucodestr_t;
typedef void *hide_t;

/* Points to a val_t or to a heap object. */
typedef struct ER_node *ER_node_t;

typedef enum {
    ER_NM_undef = DINO_UNASSIGNED, ER_NM_nil = DINO_NIL, ER_NM_int = DINO_INT, ER_NM_float = DINO_FLOAT,
    ER_NM_char = DINO_CHAR, ER_NM_type = DINO_TYPE, ER_NM_hide = DINO_HIDE, ER_NM_long = DINO_LONG,
    ER_NM_vect = DINO_VECTOR, ER_NM_tab = DINO_TABLE, ER_NM_stack = DINO_OBJECT, ER_NM_code = DINO_FUNCTION,
    ER_NM_thread = DINO_THREAD, ER_NM_hideblock = DINO_HIDEBLOCK,
    ER_NM_empty_el = 7, /* the key of an entry that find_tab_el has just reserved */
    ER_NM_byte = 64,    /* the elements of a vector of characters below 256 */
    ER_NM_heap_pack_vect = 65, ER_NM_heap_unpack_vect = 66, ER_NM_heap_vect = 73, /* either of those */
    ER_NM_heap_gmp = 72, ER_NM_heap_tab = 74, ER_NM_heap_stack = 75, ER_NM_heap_thread = 77, ER_NM_heap_hideblock = 78
} ER_node_mode_t;

#define d_assert assert

DINO_INLINE ER_node_mode_t dino_node_mode(const void *node) {
    return (ER_node_mode_t)((size_t)node & 1 ? dino_api_1->object_mode((ER_node_t)node)
                                             : (int)((const val_t *)node)->dino_mode);
}
#define ER_NODE_MODE(node) dino_node_mode(node)

/* The mode and the payload may be set in either order. */
DINO_INLINE void dino_set_node_mode(void *node, ER_node_mode_t mode) {
    val_t *value = (val_t *)node;
    value->dino_mode = mode == ER_NM_byte ? ER_NM_char : mode;
    if (mode != ER_NM_stack && mode != ER_NM_code) value->dino_detail = 0;
}
#define ER_SET_MODE(node, mode) dino_set_node_mode(node, mode)

#define DINO_NODE(node) ((val_t *)(node))
#define ER_i(node) (DINO_NODE(node)->dino_as.i)
#define ER_f(node) (DINO_NODE(node)->dino_as.f)
#define ER_ch(node) ((ucode_t)ER_i(node))
#define ER_hide(node) (DINO_NODE(node)->dino_as.p)
#define ER_set_i(node, number) (ER_i(node) = (number))
#define ER_set_f(node, number) (ER_f(node) = (number))
#define ER_set_ch(node, code) (ER_i(node) = dino_code_point(code))
#define ER_set_hide(node, pointer) (ER_hide(node) = (hide_t)(pointer))

/* A negative code is a signed C char. */
DINO_INLINE long dino_code_point(ucode_t code) { return code < 0 ? code & 0xff : code; }

DINO_INLINE void dino_set_node_object(void *node, ER_node_t object) { DINO_NODE(node)->dino_as.i = (long)object & ~1L; }
#define ER_l(node) dino_object_in(*DINO_NODE(node))
#define ER_vect ER_l
#define ER_tab ER_l
#define ER_stack ER_l
#define ER_hideblock ER_l
#define ER_set_l dino_set_node_object
#define ER_set_vect dino_set_node_object
#define ER_set_tab dino_set_node_object
#define ER_set_hideblock dino_set_node_object
DINO_INLINE void ER_set_stack(void *node, ER_node_t object) { *DINO_NODE(node) = dino_api_1->value_of(object); }

/* C code never sees a slice, so the dimension is always 0. */
DINO_INLINE void set_vect_dim(void *node, ER_node_t vector, int dimension) {
    (void)dimension;
    ER_set_vect(node, vector);
}
#define ER_dim(node) ((void)(node), 0)
#define ER_set_dim(node, dimension) ((void)(node), (void)(dimension))

#define IVAL(first, index) ((ER_node_t)(DINO_NODE(first) + (index)))
#define INDEXED_EL_KEY(entry, index) IVAL(entry, 2 * (index))
#define INDEXED_EL_VAL(entry, index) IVAL(entry, 2 * (index) + 1)

DINO_INLINE size_t ER_els_number(ER_node_t container) { return dino_api_1->count(container); }
/* Within the room that the vector was created or expanded with. */
DINO_INLINE void ER_set_els_number(ER_node_t vector, size_t count) { dino_api_1->set_count(vector, count); }
DINO_INLINE ER_node_mode_t ER_pack_vect_el_mode(ER_node_t vector) {
    return (ER_node_mode_t)dino_api_1->element_mode(vector);
}
/* An array of byte_t, ucode_t, rint_t, rfloat_t, hide_t or ER_node_t. A zero follows a string's characters. */
DINO_INLINE char *ER_pack_els(ER_node_t vector) { return (char *)dino_api_1->contents(vector); }
DINO_INLINE ER_node_t unpack_vector(ER_node_t vector) { return dino_api_1->unpack(vector); }
DINO_INLINE ER_node_t ER_unpack_els(ER_node_t vector) { return (ER_node_t)dino_api_1->contents(unpack_vector(vector)); }
DINO_INLINE void set_packed_vect_el(ER_node_t vector, size_t index, ER_node_t item) {
    ((ER_node_t *)dino_api_1->contents(vector))[index] = item;
}
/* The parameters, then the variables, in the order of their declaration. */
DINO_INLINE ER_node_t ER_stack_vars(ER_node_t object) { return (ER_node_t)dino_api_1->contents(object); }
DINO_INLINE char *ER_hideblock_start(ER_node_t block) { return (char *)dino_api_1->contents(block); }
DINO_INLINE rint_t ER_hideblock_length(ER_node_t block) { return (rint_t)dino_api_1->count(block); }
#ifdef DINO_HAS_GMP
DINO_INLINE mpz_t *ER_mpz_ptr(ER_node_t number) { return (mpz_t *)dino_api_1->contents(number); }
#endif

DINO_INLINE void make_immutable(ER_node_t object) { dino_api_1->freeze(object); }
DINO_INLINE bool_t ER_immutable(ER_node_t object) { return (bool_t)dino_api_1->is_frozen(object); }

DINO_INLINE ER_node_t create_gmp(void) { return dino_api_1->create(DINO_LONG, 0); }
DINO_INLINE ER_node_t create_hideblock(size_t size) { return dino_api_1->create(DINO_HIDEBLOCK, size); }
DINO_INLINE ER_node_t create_tab(size_t size) { return dino_api_1->create(DINO_TABLE, size); }
DINO_INLINE ER_node_t create_unpack_vector(size_t count) { return dino_api_1->create(DINO_VECTOR, count); }
DINO_INLINE ER_node_t create_pack_vector(size_t count, ER_node_mode_t mode) {
    return dino_api_1->create_packed(count, mode);
}
DINO_INLINE ER_node_t create_empty_vector(void) { return create_pack_vector(0, ER_NM_nil); }

/* The strings that these three make are immutable. A byte is a character; see dino_string for UTF-8. */
DINO_INLINE ER_node_t create_empty_string(size_t room) {
    ER_node_t string = create_pack_vector(room, ER_NM_byte);
    ER_set_els_number(string, 0);
    make_immutable(string);
    return string;
}
DINO_INLINE ER_node_t dino_create_text(const void *codes, size_t count, size_t width) {
    ER_node_t string = create_pack_vector(count, width == 1 ? ER_NM_byte : ER_NM_char);
    if (string) memcpy(ER_pack_els(string), codes, count * width);
    make_immutable(string);
    return string;
}
DINO_INLINE ER_node_t create_string(const char *bytes) { return dino_create_text(bytes, strlen(bytes), 1); }
DINO_INLINE ER_node_t create_ucodestr(const ucode_t *codes) {
    size_t count = 0;
    while (codes[count]) count++;
    return dino_create_text(codes, count, sizeof *codes);
}

/* Makes room for `count` elements in all, and keeps the length. */
DINO_INLINE ER_node_t expand_vector(ER_node_t vector, size_t count) { return dino_api_1->expand(vector, count); }
DINO_INLINE ER_node_t copy_vector(ER_node_t vector) { return dino_api_1->copy(vector); }
DINO_INLINE ER_node_t copy_tab(ER_node_t table) { return dino_api_1->copy(table); }
DINO_INLINE ER_node_t copy_gmp(ER_node_t number) { return dino_api_1->copy(number); }
/* Each key is followed by its value. */
DINO_INLINE ER_node_t table_to_vector_conversion(ER_node_t table) { return dino_api_1->transpose(table); }
DINO_INLINE ER_node_t vector_to_table_conversion(ER_node_t vector) { return dino_api_1->transpose(vector); }

/* The entry, until the table next changes. For a missing key: NULL, or with `reserve` a new entry to fill in. */
DINO_INLINE ER_node_t find_tab_el(ER_node_t table, ER_node_t key, int reserve) {
    return dino_api_1->find_entry(table, key, reserve);
}
DINO_INLINE int remove_tab_el(ER_node_t table, ER_node_t key) { return dino_api_1->remove_entry(table, key); }

/* Code that has a function of its own by one of the following names defines DINO_OWN_name before this header. For
   inline C, dino does that. */
#ifndef DINO_OWN_ER_IS_OF_TYPE
DINO_INLINE int ER_IS_OF_TYPE(const void *node, ER_node_mode_t mode) {
    ER_node_mode_t own = ER_NODE_MODE(node);
    return own == mode || (mode == ER_NM_heap_vect && (own == ER_NM_heap_pack_vect || own == ER_NM_heap_unpack_vect));
}
#endif
#ifndef DINO_OWN_ER_set_immutable
DINO_INLINE void ER_set_immutable(ER_node_t object, int is_immutable) {
    (is_immutable ? dino_api_1->freeze : dino_api_1->thaw)(object);
}
#endif
#ifndef DINO_OWN_eq_val
/* Whether two runs of values have the same types and bits. */
DINO_INLINE int eq_val(const val_t *left, const val_t *right, size_t count) {
    for (; count > 0; count--, left++, right++) {
        if (left->dino_mode != right->dino_mode || left->dino_detail != right->dino_detail) return 0;
        if (left->dino_mode > DINO_NIL && left->dino_as.i != right->dino_as.i) return 0;
    }
    return 1;
}
#endif
#ifndef DINO_OWN_eq_vector
DINO_INLINE int eq_vector(ER_node_t left, ER_node_t right) { return dino_api_1->equal(left, right); }
#endif
#ifndef DINO_OWN_eq_table
DINO_INLINE int eq_table(ER_node_t left, ER_node_t right) { return dino_api_1->equal(left, right); }
#endif
#ifndef DINO_OWN_find_next_key
/* The first entry at or after the position `start`, which counts from 0, or NULL. */
DINO_INLINE ER_node_t find_next_key(ER_node_t table, int start) { return dino_api_1->next_entry(table, start); }
#endif

#ifdef __cplusplus
}
#endif

#endif
