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

/* Its elements follow it, and take `bytes`. */
static inline RawVector *new_vector(Vm *vm, i64 element, i64 length, i64 capacity, i64 bytes) {
    RawVector *vector = allocate(vm, sizeof(RawVector) + bytes);
    *(u64 *)vector = KIND_VECTOR | element << 16;
    vector->length = length, vector->capacity = capacity, vector->data = vector + 1, vector->store = 0;
    return vector;
}

/* A 32-bit division is much the quicker on many processors; a known divisor needs none. */
#define is_narrow(lhs, rhs) (!__builtin_constant_p(rhs) && ((u64)((lhs) | (rhs)) >> 32) == 0)
#define int_div(lhs, rhs) (is_narrow(lhs, rhs) ? (i64)((u32)(lhs) / (u32)(rhs)) : (lhs) / (rhs))
#define int_mod(lhs, rhs) (is_narrow(lhs, rhs) ? (i64)((u32)(lhs) % (u32)(rhs)) : (lhs) % (rhs))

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

/* Where a table has the value of a key, or null. Being pure, one call serves for `k in t` and `t[k]`. */
static __attribute__((pure, noinline)) Value *find(Vm *vm, void *table, u64 tag, i64 bits) {
    return RT(find)(vm, table, box(tag, bits));
}

static __attribute__((pure, noinline)) Value *find_int(Vm *vm, void *table, i64 key) {
    return RT(find_int)(vm, table, key);
}

/* How many elements a slice has. Its start is not negative, and its step is positive. */
static inline i64 slice_length(i64 length, i64 start, i64 bound, i64 step) {
    i64 end = bound < 0 ? length + 1 + bound : bound < length ? bound : length;
    return end > start ? (end - start - 1) / step + 1 : 0;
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

/* A call from native code to a function that may not be in its unit. */
static inline Value call_value(Vm *vm, i64 budget, Value callee, Value *arguments, i64 count) {
    if (LIKELY((u8)callee.tag == TAG_FUN)) {
        Callable *function = &vm->callables[callee.tag >> 32];
        Value (*native)(Vm *, i64, RawInstance *, Value *) = function->native;
        if (LIKELY(native && function->arity == count)) return native(vm, budget, as_instance(callee.bits), arguments);
    }
    return RT(call)(vm, budget, callee, arguments, count);
}

/* The same for a known function, given a value for each parameter. `otherwise` calls it if it has no native code. */
#define call_known(id, budget, context, parameters, otherwise) (LIKELY(vm->callables[id].native) ? ((Value (*)(Vm *, i64, RawInstance *, Value *))vm->callables[id].native)(vm, budget, context, parameters) : otherwise)

static inline Value call_c(Vm *vm, i64 index, const Value *arguments, i64 count) {
    Value (*direct)(Vm *, const Value *, i64) = ((void **)vm->direct_externs)[index];
    return LIKELY(direct) ? direct(vm, arguments, count) : RT(call_extern_pinned)(vm, index, arguments, count);
}

#define code_at(id, pc) (vm->callables[id].code + (pc))

/* Makes the frame of an inlined function, for the interpreter, as the `call` in `vm->frame` would have. */
static inline Value *push_frame(Vm *vm, Code *call, i64 id) {
    Value *frame = vm->frame = (Value *)((char *)vm->frame + call->operands[2]);
    store_value(frame, box((u64)call, &vm->callables[id]));
    vm->depth_left--;
    return frame;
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
    vm->fiber = fiber;
    vm->idle_fibers = idle;
    vm->ticks = vm->turn;
    vm->frame = fiber->frame;
    vm->stack_end = fiber->stack_end;
    vm->depth_left = fiber->depth_left;
}

/* The running fiber is blocked at the loop `head` of the native code `resume`. Tells whether it could be parked. */
static inline int park(Vm *vm, void *resume, i64 id, i64 head) {
    RawFiber *fiber = vm->fiber;
    if (LIKELY(fiber->parked_at == head)) return 1;
    fiber->parked_at = may_switch(vm) && vm->depth_left >= NATIVE_DEPTH + DEPTH_SLACK ? head : NOT_PARKED;
    fiber->resume = resume;
    fiber->ip = code_at(id, head);
    fiber->depth_left = vm->depth_left;
    fiber->is_blocked = -1;
    return fiber->parked_at == head;
}

/* If the next fiber that may go on is parked, makes it the running one. Its code is then called as the last step of
   the present one's. Should that not become a jump, the budget keeps the C stack small. */
static inline RawFiber *pass_turn_to_parked(Vm *vm, i64 budget, Value *frame) {
    RawFiber *fiber = vm->fiber;
    i64 idle = vm->idle_fibers + 1;
    fiber->frame = frame;
    for (fiber = fiber->next; fiber->parked_at == NOT_PARKED; fiber = fiber->next, idle++)
        if (UNLIKELY(!is_still_blocked(fiber))) return 0;
    if (UNLIKELY(idle > vm->idle_limit) || UNLIKELY(budget - NATIVE_DEPTH * 15 / 16 < vm->poll)) return 0;
    take_turn(vm, fiber, idle);
    return fiber;
}

#define resume_parked(fiber, budget) ((Value (*)(Vm *, i64, i64))(fiber)->resume)(vm, (budget) - 1, (fiber)->parked_at)
