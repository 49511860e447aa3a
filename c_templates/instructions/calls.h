/* Calls. The callee's frame overlaps the caller's: it starts at register `window`, and the arguments are in the
   registers from `window + 2`. A call destroys every register from `window` up; `dst` and `callee` may be any. */

/* Throws if the callee gives no result. */
OP(call, OUT(dst), IN(callee), WINDOW(window)) {
    IS(effect, reshapes);
    INTERPRET { return call_function(PASS_STATE_AND(callee, window, window_count, recording)); }
}

/* Leaves `dst` unassigned if the callee gives no result. */
OP(call_lax, OUT(dst), IN(callee), WINDOW(window)) {
    IS(effect, reshapes);
    INTERPRET { return call_function(PASS_STATE_AND(callee, window, window_count, recording)); }
}

/* Replaces this frame. Not allowed where a handler is in force. */
OP(tail_call, IN(callee), WINDOW(window)) {
    IS(effect, reshapes, final);
    INTERPRET { return replace_function(PASS_STATE_AND(callee, window, window_count, recording)); }
}

/* `src` may be unassigned: then the function gives no result. */
OP(return, IN(src)) {
    IS(effect, total, final);
    INTERPRET { return return_value(PASS_STATE_AND(src)); }
}

/* The result is unassigned if the builtin gives none. One that has to wait gives the status TAG_UNWIND. */
OP(call_builtin, OUT(dst), LIBRARY(builtin), RANGE(arguments)) {
    IS(effect, reshapes);
    INTERPRET {
        Value result = builtin_entry(vm, builtin)(vm, builtin, arguments, arguments_count);
        if (UNLIKELY(is_status(result))) YIELD(EVENT_THROW);
        OBSERVE(result);
        SET(dst, result);
        NEXT_OR_POLL();
    }
}

/* C code. `apply_extern` takes the arguments in a vector: it is the body of an extern function used as a value.
   Either may leave `dst` unassigned. */
OP(call_extern, OUT(dst), EXTERN(function), RANGE(arguments)) {
    IS(effect, reshapes);
    INTERPRET { CALL_OUT(dst, RT(call_extern)(vm, function, arguments, arguments_count)); }
}
OP(apply_extern, OUT(dst), EXTERN(function), IN(arguments)) {
    IS(effect, reshapes);
    INTERPRET { CALL_OUT(dst, RT(slow_apply_extern)(vm, box(TAG_INT, function), arguments)); }
    SLOW_ENTRY(apply_extern, 2);
}
OP(get_extern, OUT(dst), EXTERN(variable)) { SLOW(get_extern); }
OP(set_extern, EXTERN(variable), IN(src)) { IS(effect); SLOW(set_extern); }
/* Compiles and loads a file's inline C, unless that is done. */
OP(load_c, C_UNIT(unit)) { IS(effect); SLOW(load_c); }

/* The memory of a `!pure` function: the result stored for these arguments, or unassigned. */
OP(recall, OUT(dst), FUNCTION(function), RANGE(arguments)) { IS(total); SLOW(recall); }
OP(memorize, IN(result), FUNCTION(function), RANGE(arguments)) { IS(effect, total); SLOW(memorize); }

/* For the profiler. */
OP(count_call, FUNCTION(function)) {
    IS(effect, total);
    CASE() { vm->callables[function].calls++; }
}
OP(mark_running, FUNCTION(function)) {
    IS(effect, total);
    CASE() { vm->running = function; }
}
