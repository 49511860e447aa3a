/* Jumps, exceptions and fibers. */

OP(jump, TARGET(target)) {
    IS(total, final);
    INTERPRET { JUMP(target); }
}

/* The head of a loop, and the way into its native code. Every backward jump goes to one. */
OP(loop) {
    IS(total, effect);
    INTERPRET { NEXT(); }
}

/* Throws `optype` unless `src` is an instance of `except`. */
OP(throw, IN(src)) { IS(effect, final); SLOW(throw); }

/* Throws a standard exception, such as `lang.patternmatch`, with a message. */
OP(raise, LIBRARY(class), IN(message)) { IS(effect, final); SLOW(raise); }

/* The first instruction of every handler: takes the exception. */
OP(catch, OUT(dst)) {
    IS(total, effect);
    CASE(Any) { dst = vm->exception; }
}

/* Jumps unless `exception` is an instance of `class`, which must be a subclass of `except`. */
OP(jump_not_caught, IN(exception), IN(class), TARGET(target)) {
    INTERPRET {
        Callable *wanted = class_of(vm, class);
        if (UNLIKELY(!wanted || !wanted->throwable)) SLOW_BRANCH(RT(slow_not_caught)(vm, exception, class), target);
        if (!is_instance(exception, wanted)) JUMP(target);
        NEXT();
    }
    SLOW_ENTRY(not_caught, 2);
}

/* Stores in an exception that was just caught where it was thrown, for `backtrace` and for a later throw. */
OP(note_origin, IN(exception)) { IS(effect, total); SLOW(note_origin); }

/* Passes on an exception that no clause wanted. It keeps the place where it was first thrown. */
OP(rethrow, IN(src)) { IS(effect, final); SLOW(rethrow); }

/* Lets another fiber run, once in a fixed number of times. Only a program with fibers has these: one after each
   `loop`, and one at the start of each function. */
OP(tick) {
    IS(effect, total);
    INTERPRET {
        if (LIKELY(has_turn_left(vm))) NEXT();
        ip++;
        YIELD(EVENT_SWITCH);
    }
}

/* `wait (test) body` is
       again: loop; if (test) goto go; wait again;
       go:    begin_sync; body; end_sync
   with no `tick` after that `loop`. Every way out of the body passes an `end_sync`, a handler's too. */
OP(wait, TARGET(again)) {
    IS(effect, final);
    INTERPRET {
        /* The loader leaves one more than the slot of a global, if the test reads nothing else. */
        if (!may_switch(vm)) YIELD(EVENT_BLOCKED);
        RawFiber *fiber = vm->fiber;
        if (ip->operands[1]) {
            Value *watched = &vm->globals->slots[ip->operands[1] - 1];
            fiber->watched = is_reference(*watched) ? 0 : watched;
            copy_value(&fiber->seen, watched);
        }
        ip = pass_turn(vm, (Code *)((char *)ip + again), frame)->ip;
        frame = vm->frame;
        DISPATCH_OR_POLL();
    }
}
OP(begin_sync) {
    IS(effect);
    CASE() { REQUIRE(!vm->in_sync); vm->in_sync = 1; vm->idle_fibers = 0; }
    SLOW(nested_wait);
}
OP(end_sync) {
    IS(effect, total);
    CASE() { if (UNLIKELY(vm->in_sync == OVERDUE)) vm->ticks = 0; vm->in_sync = 0; }
}
