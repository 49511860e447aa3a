/* `for … of`. The cursor is an index into a vector, a position in a table as `next_entry` gives them, or the count of
   the rounds over an object. */

/* Jumps if a vector or a table has an element at the cursor. Throws `optype` unless `source` is one, or an object. */
OP(jump_has_element, IN(source), IN(cursor), TARGET(target)) {
    CASE(Vec, Int) { JUMP_IF((u64)cursor < (u64)LEN(source)); }
    CASE(Tab, Int) { JUMP_IF(RT(visit_key)(source, cursor).tag != TAG_UNDEF); }
    CASE(Obj, Int) { JUMP_IF(0); }
    SLOW(has_element);
}

#define VECTOR_CASES(each) \
    each(Int, Ints, 0) each(Float, Floats, 0) each(Any, Values, box(TAG_UNDEF, 0)) each(Char, Bytes, 0) each(Char, Chars, 0) each(Bool, Bools, 0)
#define ELEMENT(result, storage, nothing) \
    CASE(result, storage, Int) { IN_BOUNDS(source, cursor); dst = DATA(source)[cursor]; }

/* The element of a vector, or the value of a table, at the cursor. */
OP(element, OUT(dst), IN(source), IN(cursor)) {
    VECTOR_CASES(ELEMENT)
    CASE(Any, Tab, Int) { Value item = RT(value_at)(source, cursor); REQUIRE(item.tag != TAG_UNDEF); dst = item; }
    SLOW(element);
}

#define ELEMENT_IF_ANY(result, storage, nothing)                \
    CASE(result, storage, Int) {                                \
        int has = is_index(cursor, LEN(source));                \
        dst = LIKELY(has) ? DATA(source)[cursor] : nothing;     \
        JUMP_IF(has);                                           \
    }

/* Those two in one: jumps with the element, if there is one. Otherwise `dst` holds nothing of use. The JIT takes it
   apart again, and stored bytecode may have them apart. */
OP(jump_element, OUT(dst), IN(source), IN(cursor), TARGET(target)) {
    VECTOR_CASES(ELEMENT_IF_ANY)
    CASE(Any, Tab, Int) {
        Value key = RT(visit_key)(source, cursor);
        dst = key.tag != TAG_UNDEF ? RT(value_at)(source, cursor) : key;
        JUMP_IF(key.tag != TAG_UNDEF);
    }
    CASE(Any, Obj, Int) { dst = box(TAG_UNDEF, 0); JUMP_IF(0); }
    SLOW(has_element);
}

/* The key of a table at the cursor; for anything else, the cursor. */
OP(element_key, OUT(dst), IN(source), IN(cursor)) {
    CASE(Int, Vec, Int) { dst = cursor; }
    CASE(Any, Tab, Int) { Value key = RT(visit_key)(source, cursor); REQUIRE(key.tag != TAG_UNDEF); dst = key; }
    CASE(Int, Obj, Int) { dst = cursor; }
    SLOW(element_key);
}

/* Jumps if `src` has the tag of the type `wanted`. */
OP(jump_type, IN(src), IN(wanted), TARGET(target)) {
    CASE(Any, Type) { JUMP_IF((u8)src.tag == wanted); }
    SLOW(has_type);
}
