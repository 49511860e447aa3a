/* The interpreter's frame work. The generated handlers follow this file.
 *
 * A handler ends in a tail call of the next one, which keeps the four arguments in registers. Should a compiler
 * not turn one into a jump, the C stack still stays small: `countdown` returns to the driver every so often.
 *
 * frame[0] links a frame to its caller: the calling instruction (null at the bottom of a run) and the frame's
 * own Callable. frame[1] is the context. */

#include <stdarg.h>

#define PARAMETERS Vm *vm, Code *ip, Value *frame, Value *constants
#define ARGUMENTS vm, ip, frame, constants
#define INLINE static inline __attribute__((always_inline))
#define HANDLER(name) static __attribute__((noinline)) i64 name(PARAMETERS)

typedef i64 Handler(PARAMETERS);
typedef Value NativeEntry(Vm *vm, i64 budget, RawInstance *context, Value *arguments);
typedef Value NativeResume(Vm *vm, i64 budget, i64 head, RawFiber *fiber, Value *frame);

extern Handler *const dino_general_handlers[];

#define AT(base, offset) ((Value *)((char *)(base) + (offset)))
#define REGISTER(offset) AT(frame, offset)
/* A constant's offset has its low bit set. */
#define CONSTANT(offset) AT((char *)constants - 1, offset)
#define EITHER(offset) ((offset) & 1 ? CONSTANT(offset) : REGISTER(offset))

/* With DINO_COUNT_PAIRS set for the build, the end of a run prints how often each instruction fell through to each. */
#ifdef DINO_COUNT_PAIRS
#include <stdio.h>
static i64 pairs[256][256];
#define COUNT_PAIR() pairs[ip[0].opcode][ip[1].opcode]++
__attribute__((destructor)) static void print_pairs(void) {
    static const char *const names[] = {OPCODE_NAMES};
    for (int first = 0; first < 256; first++)
        for (int second = 0; second < 256; second++)
            if (pairs[first][second]) fprintf(stderr, "%lld %s %s\n", pairs[first][second], names[first], names[second]);
}
#else
#define COUNT_PAIR()
#endif

#define GO(handler) return (handler)(ARGUMENTS)
#define DISPATCH() GO((Handler *)ip->handler)
#define NEXT() do { COUNT_PAIR(); ip++; DISPATCH(); } while (0)
#define YIELD(event) do { vm->ip = ip; vm->frame = frame; return (event); } while (0)
#define DISPATCH_OR_POLL() do { if (UNLIKELY(--*(i64 *)&vm->countdown < 0)) YIELD(EVENT_POLL); DISPATCH(); } while (0)
#define JUMP(offset) do { ip = (Code *)((char *)ip + (offset)); DISPATCH_OR_POLL(); } while (0)
#define NEXT_OR_POLL() do { ip++; if (UNLIKELY(vm->poll)) YIELD(EVENT_POLL); DISPATCH(); } while (0)

#define SET(offset, value) do { Value set_ = (value); Value *to_ = REGISTER(offset); to_->tag = set_.tag; to_->bits = set_.bits; } while (0)
/* Even a specialized instruction records this, or code made from an earlier run's feedback would fail in the next. */
#define OBSERVE(value) do { if (UNLIKELY(!(ip->results >> ((value).tag & 15) & 1))) ip->results |= 1 << ((value).tag & 15); } while (0)
#define CHECK(value) do { if (UNLIKELY((value).tag == TAG_THROW)) YIELD(EVENT_THROW); } while (0)
/* A special handler that makes no call needs no frame on the C stack. */
#define UNLESS_SPECIAL() if (!recording) GO(dino_general_handlers[ip->opcode])
#define FAIL(call) do { UNLESS_SPECIAL(); ip->seen |= SEEN_SLOW; (void)(call); YIELD(EVENT_THROW); } while (0)
#define SLOW_BRANCH(call, target) do { UNLESS_SPECIAL(); Value test_ = (call); CHECK(test_); if (test_.bits) JUMP(target); NEXT(); } while (0)

/* C code may call back into Dino, which may move the stack. */
#define CALL_OUT(dst, call)       \
    vm->ip = ip;                  \
    vm->frame = frame;            \
    Value result = (call);        \
    frame = vm->frame;            \
    CHECK(result);                \
    OBSERVE(result);              \
    SET(dst, result);             \
    NEXT_OR_POLL()

/* Field by field: a 16-byte load of what two 8-byte stores have just written stalls. */
INLINE void copy_value(Value *to, const Value *from) {
    u64 tag = from->tag;
    __asm__("" : "+r"(tag));
    to->tag = tag;
    to->bits = from->bits;
}

INLINE RawInstance *climb(RawInstance *instance, i64 hops) {
    for (; UNLIKELY(hops > 0); hops--) instance = context_of(instance);
    return instance;
}

INLINE int has_parameters(Callable *class, i64 form) {
    return form & 1 ? class->parameters >= form >> 1 : class->parameters == form >> 1;
}

INLINE KnownMember *known_member(Vm *vm, Code *ip, u64 tag) {
    return &vm->known_members[((u64)ip / sizeof(Code) + (tag >> 32) * 37) % KNOWN_MEMBERS];
}

/* The runtime leaves what it has found in the instruction's own cache, if that can hold it. */
HANDLER(member_by_runtime) {
    int is_store = ip->opcode == OPCODE_set_member, is_parameter = ip->opcode == OPCODE_get_parameter;
    u64 tag = EITHER(ip->operands[!is_store])->tag;
    Value found = RT(observe_member)(vm, ip, frame);
    CHECK(found);
    u32 block = ip->operands[2 + is_parameter];
    if (tag == instance_tag(block)) *known_member(vm, ip, tag) = (KnownMember){ip, block, ip->operands[3 - is_parameter]};
    if (!is_store) SET(ip->operands[0], found);
    NEXT();
}

/* An access has met another block than last time. */
HANDLER(member_miss) {
    int is_store = ip->opcode == OPCODE_set_member;
    Value object = *EITHER(ip->operands[!is_store]);
    KnownMember *known = known_member(vm, ip, object.tag);
    if (known->access != ip || object.tag != instance_tag(known->block)) GO(member_by_runtime);
    if (is_store) {
        if (!set_slot_of(vm, as_instance(object.bits), known->member, *EITHER(ip->operands[1]))) GO(member_by_runtime);
        NEXT();
    }
    Value found = member_of(object, known->member);
    if (found.tag == TAG_UNDEF) GO(member_by_runtime);
    OBSERVE(found);
    SET(ip->operands[0], found);
    NEXT();
}

/* `ip` is a call in `frame`; hands it its result. */
INLINE i64 deliver(PARAMETERS, Value result) {
    ip->results |= 1 << (result.tag & 15);
    if (UNLIKELY(result.tag == TAG_UNDEF) && ip->opcode == OPCODE_call) YIELD(EVENT_UNDEFINED);
    SET(ip->operands[0], result);
    NEXT();
}

INLINE i64 return_value(PARAMETERS, Value result) {
    Code *caller = (Code *)frame[0].tag;
    vm->depth_left++;
    if (UNLIKELY(!caller)) {
        vm->result = result;
        YIELD(EVENT_FINISH);
    }
    return deliver(vm, caller, AT(frame, -caller->operands[2]), constants, result);
}

/* The running fiber is blocked until its test at `again` holds. Makes the next that may go on the running one. */
INLINE RawFiber *pass_turn(Vm *vm, Code *again, Value *frame) {
    RawFiber *fiber = vm->fiber;
    i64 idle = vm->idle_fibers + 1;
    fiber->ip = again;
    fiber->frame = frame;
    fiber->depth_left = vm->depth_left;
    fiber->is_blocked = -1;
    for (fiber = fiber->next; is_still_blocked(fiber) && idle < vm->idle_limit; fiber = fiber->next) idle++;
    fiber->watched = 0;
    fiber->parked_at = NOT_PARKED;
    fiber->has_run = 1;
    take_turn(vm, fiber, idle & fiber->is_blocked);
    return fiber;
}

INLINE i64 native_budget(Vm *vm) {
    i64 budget = vm->depth_left - DEPTH_SLACK;
    return budget < NATIVE_DEPTH ? budget : NATIVE_DEPTH;
}

/* Native code has run in place of `vm->frame`, whose link still stands. */
INLINE i64 after_native(Vm *vm, Value result) {
    Value *frame = vm->frame;
    if (UNLIKELY(is_status(result))) {
        vm->ip = 0;
        return result.tag == TAG_THROW ? EVENT_THROW : EVENT_UNWIND;
    }
    return return_value(vm, 0, frame, vm->constants, result);
}

HANDLER(enter_native) {
    (void)constants;
    Callable *function = (Callable *)frame[0].bits;
    i64 budget = native_budget(vm);
    if (UNLIKELY(budget <= 0)) DISPATCH_OR_POLL();
    vm->frame = frame;
    return after_native(vm, ((NativeEntry *)function->native)(vm, budget, as_instance(frame[1].bits), frame + 2));
}

/* The handler of a `loop` that native code can take over; its operands hold the entry and its own index. */
HANDLER(resume_native) {
    i64 budget = native_budget(vm);
    if (UNLIKELY(budget <= 0 || vm->poll)) {
        ip++;
        YIELD(EVENT_POLL);
    }
    vm->frame = frame;
    Value result = ((NativeResume *)*(void **)ip->operands)(vm, budget, ip->operands[2], vm->fiber, frame);
    /* It may be another fiber that returns. */
    ip = (Code *)result.bits;
    if (result.tag == TAG_HANDED_BACK && ip->opcode == OPCODE_wait && may_switch(vm)) {
        ip = pass_turn(vm, (Code *)((char *)ip + ip->operands[0]), vm->frame)->ip;
    } else {
        vm->fiber->parked_at = NOT_PARKED;
        if (result.tag != TAG_HANDED_BACK) return after_native(vm, result);
    }
    frame = vm->frame;
    constants = vm->constants;
    DISPATCH_OR_POLL();
}

/* `frame` has its link, context and arguments. */
INLINE i64 enter_function(Vm *vm, Callable *function, Value *frame, Value *constants) {
    Code *ip = function->code;
    if (function->native) GO(enter_native);
    DISPATCH_OR_POLL();
}

/* The callee, if the driver need not adjust arguments, grow the stack, start a fiber or report an error. */
INLINE Callable *plain_callee(Vm *vm, Value callee, Value *start, i64 count) {
    if (UNLIKELY((u8)callee.tag != TAG_FUN)) return 0;
    Callable *function = &vm->callables[callee.tag >> 32];
    if (UNLIKELY(function->arity != count || AT(start, function->frame_bytes) > vm->stack_end)) return 0;
    return function;
}

/* The driver makes the calls that are to be recorded. */
INLINE int must_observe(Code *ip, Callable *function, int recording) {
    return recording || !(ip->callees >> (function->id & 15) & 1);
}

INLINE i64 push_call(PARAMETERS, Callable *function, Value callee, Value *window) {
    (void)frame;
    vm->depth_left--;
    window[0] = box((u64)ip, function);
    window[1] = box(function->context_tag, callee.bits);
    return enter_function(vm, function, window, constants);
}

INLINE i64 replace_call(Vm *vm, Value *frame, Value *constants, Callable *function, Value callee, Value *window, i64 count) {
    frame[0].bits = (i64)function;
    frame[1] = box(function->context_tag, callee.bits);
    for (i64 i = 2; i < count + 2; i++) copy_value(&frame[i], &window[i]);
    return enter_function(vm, function, frame, constants);
}

/* A call that leaves arguments to their defaults, or gives a few to `...`. Any other goes to the driver. */
HANDLER(adjust_and_call) {
    int is_tail = ip->opcode == OPCODE_tail_call;
    const i32 *operands = ip->operands + !is_tail;
    Value callee = *EITHER(operands[0]), *window = REGISTER(operands[1]), *arguments = window + 2;
    Callable *function = &vm->callables[(u8)callee.tag == TAG_FUN ? callee.tag >> 32 : 0];
    i64 count = operands[2], named = (i64)function->parameters - function->is_variadic;
    int fits = count >= function->least_arguments && count <= function->most_arguments;
    if (!fits || AT(window, function->frame_bytes) > vm->stack_end || vm->depth_left <= 0 || must_observe(ip, function, 0))
        YIELD(EVENT_CALL);
    for (; count < named; count++) store_value(&arguments[count], box(TAG_UNDEF, 0));
    if (function->is_variadic) store_value(&arguments[named], box(TAG_VEC, RT(short_vector)(vm, arguments + named, count - named)));
    if (is_tail) return replace_call(vm, frame, constants, function, callee, window, function->parameters);
    return push_call(ARGUMENTS, function, callee, window);
}

INLINE i64 call_function(PARAMETERS, Value callee, Value *window, i64 count, int recording) {
    Callable *function = plain_callee(vm, callee, window, count);
    if (UNLIKELY(!function) && !recording) GO(adjust_and_call);
    if (UNLIKELY(!function || vm->depth_left <= 0 || must_observe(ip, function, recording))) YIELD(EVENT_CALL);
    return push_call(ARGUMENTS, function, callee, window);
}

INLINE i64 replace_function(PARAMETERS, Value callee, Value *window, i64 count, int recording) {
    Callable *function = plain_callee(vm, callee, frame, count);
    if (UNLIKELY(!function) && !recording) GO(adjust_and_call);
    if (UNLIKELY(!function || must_observe(ip, function, recording))) YIELD(EVENT_CALL);
    return replace_call(vm, frame, constants, function, callee, window, count);
}

/* Runs from `vm->ip` until something needs the driver. */
i64 dino_interpret(Vm *vm) {
    return ((Handler *)vm->ip->handler)(vm, vm->ip, vm->frame, vm->constants);
}

/* Starts `vm->frame`, which the driver has just made. */
i64 dino_enter(Vm *vm) {
    return enter_function(vm, (Callable *)vm->frame[0].bits, vm->frame, vm->constants);
}

/* Returns `vm->result` from `vm->frame`. */
i64 dino_return(Vm *vm) {
    return return_value(vm, 0, vm->frame, vm->constants, vm->result);
}

void *const dino_resume_handler = resume_native;

/* Native code's way out. Stable Rust cannot take variable arguments, so this lays them in an array. `link` is the
   code's table of links, and `site` has the site's number above the count of words. */
static Value leave(void *const *link, i64 site, ...) {
    Vm *vm = link[0];
    i64 count = site & 0xffff, words[count + 1];
    va_list rest;
    va_start(rest, site);
    for (i64 i = 0; i < count; i++) words[i] = va_arg(rest, i64);
    va_end(rest);
    return ((Value (*)(Vm *, void *, i64, const i64 *, i64))vm->leave_with)(vm, link[1], site >> 16, words, count);
}

void *const dino_leave = leave;
