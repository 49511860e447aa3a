/* Helpers that only native code needs, in the form of `support.h`, whose own they may use. */

#define NATIVE static __attribute__((noinline))
#define CHECK(test, label) if (UNLIKELY(!(test))) goto label
#define VALUES(...) ((Value[]){__VA_ARGS__})
/* A whole word can be read from any of its bytes. */
#define PADDED(text) (void *)(text "\0\0\0\0\0\0\0\0")

/* A table of links, which dino fills after loading the unit. It is defined behind the compiler's back, so that the
   compiler takes it for a constant that it does not know. */
#define LINKS(name, count, ...) extern const struct name { Vm *vm; void *sites, *code; Value (*leave)(const void *, i64, ...); __VA_ARGS__ } name __attribute__((visibility("hidden"))); __asm__(".local " #name "\n.comm " #name ", 32 + 8 * " #count ", 8");
#define USE_LINKS(name) const struct name *const link = &name

/* Goes on in the interpreter from a site, with so many words. */
#define LEAVE(site, count, ...) link->leave(link, (i64)(site) << 16 | (count), ##__VA_ARGS__)

#define has_budget(vm, budget) ((budget) >= (vm)->poll)
#define is_result(value) ((u8)((value).tag - 1) < TAG_SLICE)
#define is_number(value) ((value).tag - TAG_INT < 2)
#define are_ints(one, other) ((((one).tag ^ TAG_INT) | ((other).tag ^ TAG_INT)) == 0)
#define is_member(member) ((member) != NO_MEMBER)
#define is_method(member) ((u32)(member) > (u32)NO_MEMBER)
#define as_slice(vector) box(TAG_SLICE | 1ull << 32, vector)
#define are_apart(from, to, start, other_start) ((from) != (to) || (start) == (other_start))

/* Without a branch, since ints and floats may come in any order. */
static inline double number_as_float(Value number) {
    if (__builtin_constant_p(number.tag)) return number.tag == TAG_FLOAT ? bits_float(number.bits) : (double)number.bits;
    i64 tag = number.tag, converted = float_bits((double)number.bits);
    __asm__("" : "+r"(tag), "+r"(converted)); /* keeps the choice from being merged with another test of the tag */
    return bits_float(tag == TAG_FLOAT ? number.bits : converted);
}

/* Whether every value of a counter is an index once `offset` is added. The first always counts, and the step cannot
   make it wrap. */
static inline int has_range(i64 length, i64 first, i64 last, i64 step, i64 offset) {
    int is_modest = first == (i32)first && (u64)(step - 1) < 1ull << 31 && (last <= first || last == (i32)last);
    return is_modest && is_index(first + offset, length) && (last <= first || is_index(last + offset, length));
}

/* How many elements a slice has. Its start is not negative, and its step is positive. */
static inline i64 slice_length(i64 length, i64 start, i64 bound, i64 step) {
    i64 end = bound < 0 ? length + 1 + bound : bound < length ? bound : length;
    return end > start ? (end - start - 1) / step + 1 : 0;
}

/* The caller fills its elements, which follow it. */
static inline RawVector *start_vector(Vm *vm, i64 element, i64 length, i64 element_size) {
    i64 bytes = (length * element_size + 15) & ~15;
    RawVector *vector = allocate(vm, sizeof(RawVector) + bytes);
    *(u64 *)vector = KIND_VECTOR | element << 16;
    vector->length = length, vector->capacity = bytes / element_size, vector->data = vector + 1, vector->store = 0;
    return vector;
}

/* The same for a table whose keys are a few different string literals. An empty array's address is only aligned. */
static inline RawTable *start_record(Vm *vm, i64 count) {
    RawTable *table = allocate(vm, sizeof(RawTable) + 2 * count * sizeof(Value));
    *(u64 *)table = KIND_TABLE;
    table->entries = (Value *)(table + 1), table->length = table->capacity = table->live = count;
    table->index = (u32 *)8, table->buckets = table->index_room = 0, table->first_key = table->first_live = table->others[0] = table->others[1] = 0;
    table->visited = table->lookup = table->is_looped = table->is_general = 0;
    return table;
}

/* A short string is written at the top of the nursery, piece by piece, and then allocated. The heap lets 16 bytes be
   read past the end of a string, and written past that of the nursery. */
#define has_room_for_string(vm, most) ((most) < SHORT_STRING && (vm)->nursery_end - (vm)->nursery_top >= (i64)sizeof(RawVector) + SHORT_STRING)
#define open_string(vm) ((vm)->nursery_top + sizeof(RawVector))
#define put_text(to, text, length) ((u8 *)__builtin_memcpy(to, text, length) + (length))

static inline u8 *put_string(u8 *to, RawVector *string) {
    const u8 *from = string->data;
    i64 length = string->length;
    __builtin_memcpy(to, from, 16);
    for (i64 i = 16; UNLIKELY(i < length); i += 16) {
        __builtin_memcpy(to + i, from + i, 16);
        __asm__("" : "+r"(i)); /* keeps the loop from becoming a call */
    }
    return to + length;
}

static __attribute__((noinline)) u8 *put_int(u8 *to, i64 number) {
    u64 rest = number < 0 ? -(u64)number : (u64)number;
    *to = '-', to += number < 0;
    u8 *end = to + 1;
    for (u64 left = rest; left >= 10; left /= 10) end++;
    for (u8 *digit = end; digit > to; rest /= 10) *--digit = '0' + rest % 10;
    return end;
}

static inline RawVector *close_string(Vm *vm, u8 *end) {
    RawVector *string = (RawVector *)vm->nursery_top;
    i64 length = end - (u8 *)(string + 1), capacity = (length + 15) & ~15;
    *(u64 *)string = KIND_VECTOR | FLAG_JOINED << 8 | ELEMENT_BYTE << 16;
    string->length = length, string->capacity = capacity, string->data = string + 1, string->store = 0;
    vm->nursery_top = (u8 *)(string + 1) + capacity;
    return string;
}

#define ENTER(function) ((Value (*)(Vm *, i64, RawInstance *, Value *, u64, i64))(function))

static inline Value call_value(Vm *vm, i64 budget, Value callee, Value *arguments, i64 count) {
    Callable *function = &vm->callables[LIKELY((u8)callee.tag == TAG_FUN) ? callee.tag >> 32 : 0];
    void *enter = LIKELY(function->arity == count) ? function->enter : (void *)RT(call);
    return ENTER(enter)(vm, budget, as_instance(callee.bits), arguments, callee.tag, count);
}

/* There is a value for each parameter, which the count -1 tells `RT(call)`. */
#define call_known(vm, budget, function, context, parameters) ENTER((function)->enter)(vm, budget, context, parameters, (function)->id, -1)

/* Null unless the extern is bound, changes nothing of the program's and cannot call back. */
#define leaf_extern(vm, index) ((Value (*)(Vm *, const Value *, i64))((void **)(vm)->direct_externs)[index])

#define unboxed_extern(vm, index) ((void **)(vm)->unboxed_externs)[index]

#define has_stack(vm, values) ((vm)->stack_end - (vm)->frame >= (values))
#define pop_frames(vm, values, count) ((vm)->frame -= (values), (vm)->depth_left += (count))

/* Makes the frame of an inlined function, for the interpreter, as `call` would have. */
static inline void push_frame(Vm *vm, Value *frame, Code *call, Callable *function) {
    store_value(frame, box((u64)call, function));
    vm->frame = frame;
    vm->depth_left--;
}

/* The running fiber is blocked, and goes on at `again`, or at `point` of the native code `resume`. Tells whether it
   could be parked. */
static inline int park(Vm *vm, RawFiber *fiber, void *resume, Code *again, i64 point) {
    if (LIKELY(fiber->parked_at == point)) return 1;
    fiber->parked_at = may_switch(vm) && vm->depth_left >= NATIVE_DEPTH + DEPTH_SLACK ? point : NOT_PARKED;
    fiber->resume = resume;
    fiber->ip = again;
    fiber->frame = vm->frame;
    fiber->depth_left = vm->depth_left;
    fiber->is_blocked = -1;
    return fiber->parked_at == point;
}

/* If the next fiber that may go on is parked, makes it the running one and gives it. Its code is then called as the
   last step of the present one's. Should that not become a jump, the budget keeps the C stack small. */
static inline RawFiber *pass_turn_to_parked(Vm *vm, RawFiber *fiber, i64 budget) {
    i64 idle = vm->idle_fibers + 1;
    for (fiber = fiber->next; fiber->parked_at == NOT_PARKED; fiber = fiber->next, idle++)
        if (UNLIKELY(!is_still_blocked(fiber))) return 0;
    if (UNLIKELY(idle > vm->idle_limit) || UNLIKELY(budget - NATIVE_DEPTH * 15 / 16 < vm->poll)) return 0;
    take_turn(vm, fiber, idle);
    return fiber;
}

/* The fiber and its frame go in registers: read back from the `Vm`, they would hold up every switch. */
#define PARKED(fiber) ((RawFiber *)(fiber))
#define resume_parked(vm, fiber, budget) ((Value (*)(Vm *, i64, i64, RawFiber *, Value *))PARKED(fiber)->resume)(vm, (budget) - 1, PARKED(fiber)->parked_at, fiber, PARKED(fiber)->frame)
