/* Helpers of both tiers. Each is one `#define` or one function, and names only those above it. */

#define LIKELY(test) __builtin_expect(!!(test), 1)
#define UNLIKELY(test) __builtin_expect(!!(test), 0)

#define float_bits(x) ((union { double f; i64 i; }){.f = (x)}).i
#define bits_float(x) ((union { i64 i; double f; }){.i = (x)}).f
#define box(tag, bits) ((Value){(tag), (i64)(bits)})
#define box_float(x) box(TAG_FLOAT, float_bits(x))
#define instance_tag(block) (TAG_OBJ | (u64)(block) << 32)
#define function_tag(id) (TAG_FUN | (u64)(id) << 32)
#define is_reference(value) ((value).tag & 8)
#define is_status(value) ((value).tag & (TAG_THROW | TAG_UNWIND))
#define is_instance_among(tag, first, count) (((tag) << 32 | (tag) >> 32) - ((u64)TAG_OBJ << 32 | (first)) < (count))
#define is_finite(x) __builtin_isfinite(x)

#define as_instance(bits) ((RawInstance *)(bits))
#define as_vector(bits) ((RawVector *)(bits))
#define as_table(bits) ((RawTable *)(bits))
#define can_read(vector, element) (as_vector(vector)->header.low == (element))
#define can_write(vector, element) ((*(u32 *)(vector) & (0xffff0000 | (FLAG_FROZEN | FLAG_SHARED) << 8)) == (element) << 16)
#define is_frozen(object) (((Header *)(object))->flags & FLAG_FROZEN)
#define is_watched(object) (((Header *)(object))->flags & FLAG_WATCHED)
#define instance_header(block) (KIND_INSTANCE | (u64)(block) << 16)

static inline void store_value(Value *place, Value value) {
    place->tag = value.tag;
    place->bits = value.bits;
}

/* Never collects: a full nursery grows and asks for a safepoint. */
static inline void *allocate(Vm *vm, i64 bytes) {
    u8 *start = vm->nursery_top;
    if (UNLIKELY(start + bytes > vm->nursery_end)) return RT(allocate)(vm, bytes);
    vm->nursery_top = start + bytes;
    return start;
}

/* The caller fills its slots. */
static inline RawInstance *start_instance(Vm *vm, u64 header, i64 slots, RawInstance *context) {
    RawInstance *instance = allocate(vm, sizeof(RawInstance) + slots * sizeof(Value));
    *(u64 *)instance = header, instance->context = context;
    return instance;
}

#define context_of(instance) (instance)->context
#define instance_barrier(vm, instance, value) if (is_reference(value) && UNLIKELY(is_watched(instance))) RT(remember)(vm, instance)

/* `member` is what a name means in the block of `object`: see NO_MEMBER. */
#define is_slot(member) ((member) >= 0)
#define slot_of(object, member) as_instance((object).bits)->slots[member]
#define method_of(object, member) box(function_tag(~(member)), (object).bits)
#define member_of(object, member) (is_slot(member) ? slot_of(object, member) : method_of(object, member))

/* Tells whether the instance is not frozen. */
static inline int set_slot_of(Vm *vm, RawInstance *instance, i64 slot, Value value) {
    if (UNLIKELY(is_frozen(instance))) return 0;
    store_value(&instance->slots[slot], value);
    instance_barrier(vm, instance, value);
    return 1;
}

#define builtin_entry(vm, index) (*((Value (***)(Vm *, i64, const Value *, i64))(vm)->builtins)[index])
#define has_turn_left(vm) (--(vm)->ticks >= 0)
#define is_index(index, length) ((u64)(index) < (u64)(length))
#define is_divisor(x) ((u64)(x) + 1 > 1)

/* A 32-bit division is much the quicker on many processors. */
#define is_narrow(lhs, rhs) ((u64)((lhs) | (rhs)) >> 32 == 0)
#define divide_any(lhs, op, rhs) (is_narrow(lhs, rhs) ? (i64)((u32)(lhs) op (u32)(rhs)) : (lhs) op (rhs))

/* A known divisor needs only its reciprocal, which is exact while dividend times divisor is below 2^64 (Lemire, Kaser
   and Kurz). For a large divisor that would hold by turns, and the test would be mispredicted. */
#define has_reciprocal(lhs, rhs) ((u64)(rhs) < 1 << 24 && ((rhs) & ((rhs) - 1)) && LIKELY((u64)(lhs) < ~0ull / (rhs)))
#define reciprocal(divisor) (~0ull / (divisor) + 1)
#define high_product(one, other) (i64)((unsigned __int128)(one) * (u64)(other) >> 64)
#define int_div(lhs, rhs) (!__builtin_constant_p(rhs) ? divide_any(lhs, /, rhs) : has_reciprocal(lhs, rhs) ? high_product(reciprocal(rhs), lhs) : (lhs) / (rhs))
#define int_mod(lhs, rhs) (!__builtin_constant_p(rhs) ? divide_any(lhs, %, rhs) : has_reciprocal(lhs, rhs) ? high_product(reciprocal(rhs) * (lhs), rhs) : (lhs) % (rhs))

/* Out of range gives the least int, as x86-64 does. */
#define float_to_int(x) (LIKELY(__builtin_fabs(x) < 0x1p63) ? (i64)(x) : (i64)(1ull << 63))

/* The heap lets a word be read past the end of a string. */
static inline int same_bytes(Vm *vm, const u8 *left, i64 left_length, const u8 *right, i64 right_length) {
    typedef u64 __attribute__((aligned(1))) Word;
    if (left_length != right_length) return 0;
    if (right_length == 0) return 1;
    u64 difference = *(const Word *)left ^ *(const Word *)right;
    if (right_length <= 8) return difference << (64 - 8 * right_length) == 0;
    return difference == 0 && (left == right || RT(bytes_equal)(left, right, right_length));
}

/* The value of a key in a table whose index is direct, and for keys of that type. */
static inline Value *find_directly(RawTable *table, i64 key) {
    u64 offset = key - table->first_key;
    i64 after = offset < (u64)table->buckets * DIRECT_PLACES_IN_BUCKET ? table->index[offset] : 0;
    return after ? &table->entries[2 * after - 1] : 0;
}

/* `RT(find_int)`, with no call for a table that is used as a vector, with gaps or without. */
static inline Value *find_number(Vm *vm, RawTable *table, i64 key) {
    if (table->lookup == TAG_INT) return find_directly(table, key);
    u64 position = key - table->first_key;
    if (table->lookup == LOOKUP_CONSECUTIVE && position < table->length && table->entries[2 * position].tag == TAG_INT)
        return &table->entries[2 * position + 1];
    return RT(find_int)(vm, table, key);
}

/* `RT(find)` for a literal key. Records of one kind have it at one position, and equal literals are one object. */
static inline Value *find_field(Vm *vm, RawTable *table, RawVector *key, i32 *hint) {
    Value *entry = table->entries + 2 * (i64)*hint;
    if (LIKELY((u32)*hint < table->length && entry->bits == (i64)key && entry->tag == TAG_VEC)) return entry + 1;
    return RT(find_and_hint)(vm, table, key, hint);
}

/* Null if `class` is no function, or has not been asked for its subtypes before. */
static inline Callable *class_of(Vm *vm, Value class) {
    if ((u8)class.tag != TAG_FUN) return 0;
    Callable *callable = &vm->callables[class.tag >> 32];
    return callable->subtypes ? callable : 0;
}

static inline int is_instance(Value value, Callable *class) {
    u32 place = (u32)(value.tag >> 32) - class->first_subtype;
    return (u8)value.tag == TAG_OBJ && place < class->subtype_span && class->subtypes[place >> 3] >> (place & 7) & 1;
}

/* The driver sees to sleepers, to deadlocks and to frames below the interpreter's: then `idle_limit` is zero. */
static inline int may_switch(Vm *vm) {
    return LIKELY(vm->idle_fibers < vm->idle_limit && !(vm->in_sync | vm->poll));
}

static inline int is_still_blocked(RawFiber *fiber) {
    Value *watched = fiber->watched;
    return watched && LIKELY(watched->bits == fiber->seen.bits) && LIKELY(watched->tag == fiber->seen.tag);
}

static inline void take_turn(Vm *vm, RawFiber *fiber, i64 idle) {
    Value *frame = fiber->frame, *stack_end = fiber->stack_end;
    i64 depth_left = fiber->depth_left;
    vm->frame = frame, vm->stack_end = stack_end, vm->depth_left = depth_left;
    vm->fiber = fiber;
    vm->idle_fibers = idle;
    vm->ticks = vm->turn;
}
