/* Copies, and the checks for variables that hold nothing yet. */

/* dst = src. An unassigned value is safe anywhere: operators refuse it with `optype`, as they do nil. */
OP(move, OUT(dst), IN(src)) {
    IS(total);
    CASE(Any, Any) { dst = src; }
}

/* Makes a variable unassigned, as at the start of its block. */
OP(unassign, OUT(dst)) {
    IS(total);
    CASE(Any) { dst = box(TAG_UNDEF, 0); }
}

/* Throws `accessop` if `src` is unassigned. `name` is the variable's name, or empty for the result of a call. */
OP(check_assigned, IN(src), IN(name)) {
    CASE(Any, Any) { REQUIRE(src.tag != TAG_UNDEF); }
    SLOW(unassigned_variable);
}

/* Skips the default of a parameter that was given. */
OP(jump_assigned, IN(src), TARGET(target)) {
    IS(total);
    CASE(Any) { JUMP_IF(src.tag != TAG_UNDEF); }
}

/* Does nothing, but keeps `src` from the collector up to here. */
OP(keep_alive, IN(src)) {
    IS(total, effect);
    CASE(Any) {}
}

/* A string literal whose identity may be seen: a new frozen header over the bytes of the constant `text`. */
OP(new_string, OUT(dst), STRING(text)) {
    IS(total);
    CASE(Vec, Vec) {
        dst = allocate(vm, sizeof(RawVector));
        *dst = *text;
        dst->header.flags = FLAG_FROZEN | FLAG_SHARED;
        dst->header.high = 0;
    }
}

/* Read and write a variable of a standard space, such as `io.stdout` or `re.split_regex`. */
OP(get_library, OUT(dst), LIBRARY(variable)) { SLOW(get_library); }
OP(set_library, LIBRARY(variable), IN(src)) { IS(effect); SLOW(set_library); }
