/* The interpreter's frame work. The generated handlers follow this file.
 *
 * A handler ends in a tail call of the next one. Should a compiler not turn one into a jump, the C stack still stays
 * small: `countdown` returns to the driver every so often.
 *
 * frame[0] links a frame to its caller: the calling instruction (null at the bottom of a run) and the frame's
 * own Callable. frame[1] is the context. */

#include <stdarg.h>

/* What every handler has in hand. In registers that calls preserve, it is never saved or shuffled, and leaves all the
   others free. Only gcc can reserve those; elsewhere it is passed on as arguments. */
#if defined(__x86_64__) && !defined(__clang__)
register Vm *vm __asm__("rbx");
register Code *ip __asm__("r15");
register Value *frame __asm__("r14");
register Value *constants __asm__("r13");
#define STATE void
#define PASS_STATE
#define STATE_AND(...) __VA_ARGS__
#define PASS_STATE_AND(...) __VA_ARGS__
#define START(given, handler)                                                            \
    void *outer[] = {vm, ip, frame, constants};                                          \
    vm = given, ip = vm->ip, frame = vm->frame, constants = vm->constants;               \
    i64 event = (handler)();                                                             \
    vm = outer[0], ip = outer[1], frame = outer[2], constants = outer[3];                \
    return event
#else
#define STATE Vm *vm, Code *ip, Value *frame, Value *constants __attribute__((unused))
#define PASS_STATE vm, ip, frame, constants
#define STATE_AND(...) STATE, __VA_ARGS__
#define PASS_STATE_AND(...) PASS_STATE, __VA_ARGS__
#define START(given, handler) return (handler)(given, given->ip, given->frame, given->constants)
#endif

#define INLINE static inline __attribute__((always_inline))
#define HANDLER(name) static __attribute__((noinline)) i64 name(STATE)

typedef i64 Handler(STATE);
typedef Value NativeEntry(Vm *vm, i64 budget, RawInstance *context, Value *arguments);
typedef Value NativeResume(Vm *vm, i64 budget, i64 head, RawFiber *fiber, Value *frame);

extern Handler *const dino_general_handlers[];

#define AT(base, offset) ((Value *)((char *)(base) + (offset)))
#define REGISTER(offset) AT(frame, offset)
/* A constant's offset has its low bit set. */
#define CONSTANT(offset) AT((char *)constants - 1, offset)
#define EITHER(offset) ((offset) & 1 ? CONSTANT(offset) : REGISTER(offset))

/* See counting.h. */
#ifndef COUNTING
#define COUNT_RUN()
#define COUNT_FALL()
#endif

#define GO(handler) return (handler)(PASS_STATE)
#define DISPATCH() do { COUNT_RUN(); GO((Handler *)ip->handler); } while (0)
#define NEXT() do { COUNT_FALL(); ip++; DISPATCH(); } while (0)
#define YIELD(event) do { vm->ip = ip; vm->frame = frame; return (event); } while (0)
#define DISPATCH_OR_POLL() do { if (UNLIKELY(--*(i64 *)&vm->countdown < 0)) YIELD(EVENT_POLL); DISPATCH(); } while (0)
#define JUMP(offset) do { ip = (Code *)((char *)ip + (offset)); DISPATCH_OR_POLL(); } while (0)
#define NEXT_OR_POLL() do { ip++; if (UNLIKELY(vm->poll)) YIELD(EVENT_POLL); DISPATCH(); } while (0)

/* By the low five bits of `index`, which the processor takes by itself. */
#define has_bit(bits, index) ((u32)(bits) >> ((u32)(index) & 31) & 1)
#define SET(offset, value) do { Value set_ = (value); Value *to_ = REGISTER(offset); to_->tag = set_.tag; to_->bits = set_.bits; } while (0)
#define SET_AND_KEEP(kept, offset, value) do { kept = (value); SET(offset, kept); } while (0)
/* Even a specialized instruction records this, or code made from an earlier run's feedback would fail in the next. */
#define OBSERVE(value) do { if (UNLIKELY(!has_bit(ip->results, (value).tag))) ip->results |= 1 << ((value).tag & 15); } while (0)
#define COUNT_WAY(taken) if (ip->heat < vm->warm_up) ((u8 *)&ip->ways)[!(taken)] += ((u8 *)&ip->ways)[!(taken)] < 255
#define CHECK(value) do { if (UNLIKELY((value).tag == TAG_THROW)) YIELD(EVENT_THROW); } while (0)
/* A special handler that makes no call needs no frame on the C stack. */
#define UNLESS_SPECIAL() if (!recording) GO(dino_general_handlers[ip->opcode])
#define FAIL(call) do { UNLESS_SPECIAL(); ip->seen |= SEEN_SLOW; (void)(call); YIELD(EVENT_THROW); } while (0)
#define SLOW_BRANCH(call, target) do { UNLESS_SPECIAL(); Value test_ = (call); CHECK(test_); if (test_.bits) JUMP(target); NEXT(); } while (0)

/* For a constant divisor the loader leaves the place of its reciprocal in the last operand. See `has_reciprocal`. */
#undef int_div
#undef int_mod
#define RECIPROCAL ((u64)CONSTANT(ip->operands[3])->bits)
#define divides_by_reciprocal(lhs) (ip->operands[3] && (u64)(lhs) < RECIPROCAL - 1)
#define int_div(lhs, rhs) (divides_by_reciprocal(lhs) ? high_product(RECIPROCAL, lhs) : divide_any(lhs, /, rhs))
#define int_mod(lhs, rhs) (divides_by_reciprocal(lhs) ? high_product(RECIPROCAL * (lhs), rhs) : divide_any(lhs, %, rhs))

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

INLINE i64 return_value(STATE_AND(Value result)) {
    Code *call = (Code *)frame[0].tag;
    vm->depth_left++;
    if (UNLIKELY(!call)) {
        vm->result = result;
        YIELD(EVENT_FINISH);
    }
    ip = call, frame = AT(frame, -(i64)call->operands[2]);
    OBSERVE(result);
    if (UNLIKELY(result.tag == TAG_UNDEF) && ip->opcode == OPCODE_call) YIELD(EVENT_UNDEFINED);
    SET(ip->operands[0], result);
    ip++;
    DISPATCH();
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
INLINE i64 after_native(STATE_AND(Value result)) {
    ip = 0, frame = vm->frame, constants = vm->constants;
    if (UNLIKELY(is_status(result))) YIELD(result.tag == TAG_THROW ? EVENT_THROW : EVENT_UNWIND);
    return return_value(PASS_STATE_AND(result));
}

HANDLER(enter_native) {
    Callable *function = (Callable *)frame[0].bits;
    i64 budget = native_budget(vm);
    if (UNLIKELY(budget <= 0)) DISPATCH_OR_POLL();
    vm->frame = frame;
    Value result = ((NativeEntry *)function->native)(vm, budget, as_instance(frame[1].bits), frame + 2);
    return after_native(PASS_STATE_AND(result));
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
        if (result.tag != TAG_HANDED_BACK) return after_native(PASS_STATE_AND(result));
    }
    frame = vm->frame;
    constants = vm->constants;
    DISPATCH_OR_POLL();
}

/* `frame` has its link, context and arguments. */
INLINE i64 enter_function(STATE_AND(Callable *function)) {
    ip = function->code;
    if (function->native) GO(enter_native);
    DISPATCH_OR_POLL();
}

#define callable_of(function) (&vm->callables[(function).tag >> 32])
#define has_room_for(function, start) (AT(start, (function)->frame_bytes) <= vm->stack_end)
/* The driver makes the calls that are to be recorded. */
#define is_observed(callee) has_bit(ip->ways, (callee).tag >> 32 & 15)

INLINE i64 push_call(STATE_AND(Callable *function, Value callee, Value *window)) {
    vm->depth_left--;
    frame = window;
    store_value(&frame[0], box((u64)ip, function));
    store_value(&frame[1], box(function->context_tag, callee.bits));
    return enter_function(PASS_STATE_AND(function));
}

INLINE i64 replace_call(STATE_AND(Callable *function, Value callee, Value *window, i64 count)) {
    frame[0].bits = (i64)function;
    store_value(&frame[1], box(function->context_tag, callee.bits));
    for (i64 i = 2; i < count + 2; i++) copy_value(&frame[i], &window[i]);
    return enter_function(PASS_STATE_AND(function));
}

/* A call that leaves arguments to their defaults, or gives a few to `...`. Any other goes to the driver. */
INLINE i64 adjust_and_call(STATE_AND(int is_tail)) {
    const i32 *operands = ip->operands + !is_tail;
    Value callee = *EITHER(operands[0]), *window = REGISTER(operands[1]), *arguments = window + 2;
    Callable *function = callable_of(callee);
    i64 count = operands[2], named = (i64)function->parameters - function->is_variadic;
    int fits = count >= function->least_arguments && count <= function->most_arguments;
    if (UNLIKELY(!fits || !has_room_for(function, window) || vm->depth_left <= 0)) YIELD(EVENT_CALL);
    for (; count < named; count++) store_value(&arguments[count], box(TAG_UNDEF, 0));
    if (UNLIKELY(function->is_variadic))
        store_value(&arguments[named], box(TAG_VEC, RT(short_vector)(vm, arguments + named, count - named)));
    if (is_tail) return replace_call(PASS_STATE_AND(function, callee, window, function->parameters));
    return push_call(PASS_STATE_AND(function, callee, window));
}

HANDLER(adjusted_call) { return adjust_and_call(PASS_STATE_AND(0)); }
HANDLER(adjusted_tail_call) { return adjust_and_call(PASS_STATE_AND(1)); }

INLINE i64 call_function(STATE_AND(Value callee, Value *window, i64 count, int recording)) {
    if (recording || UNLIKELY((u8)callee.tag != TAG_FUN) || UNLIKELY(!is_observed(callee))) YIELD(EVENT_CALL);
    Callable *function = callable_of(callee);
    if (UNLIKELY(function->arity != count)) GO(adjusted_call);
    if (UNLIKELY(!has_room_for(function, window)) || UNLIKELY(vm->depth_left <= 0)) YIELD(EVENT_CALL);
    return push_call(PASS_STATE_AND(function, callee, window));
}

INLINE i64 replace_function(STATE_AND(Value callee, Value *window, i64 count, int recording)) {
    if (recording || UNLIKELY((u8)callee.tag != TAG_FUN) || UNLIKELY(!is_observed(callee))) YIELD(EVENT_CALL);
    Callable *function = callable_of(callee);
    if (UNLIKELY(function->arity != count)) GO(adjusted_tail_call);
    if (UNLIKELY(!has_room_for(function, frame))) YIELD(EVENT_CALL);
    return replace_call(PASS_STATE_AND(function, callee, window, count));
}

HANDLER(start_frame) { return enter_function(PASS_STATE_AND((Callable *)frame[0].bits)); }
HANDLER(finish_frame) { return return_value(PASS_STATE_AND(vm->result)); }

/* The driver's ways in. Each runs until something needs the driver: from `given->ip`, from the start of the frame that
   the driver has just made, or from that frame's return of `given->result`. */
i64 dino_interpret(Vm *given) { START(given, (Handler *)given->ip->handler); }
i64 dino_enter(Vm *given) { START(given, start_frame); }
i64 dino_return(Vm *given) { START(given, finish_frame); }

/* The handler of the stub at which a paused fiber stands. */
i64 dino_pause(STATE) { YIELD(EVENT_POLL); }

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
