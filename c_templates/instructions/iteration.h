/* `for … of`. The cursor is an index into a vector, a position in a table as `next_entry` gives them, or the count of
   the rounds over an object. */

/* Jumps if a vector or a table has an element at the cursor. Throws `optype` unless `source` is one, or an object. */
OP(jump_has_element, IN(source), IN(cursor), TARGET(target)) {
    CASE(Vec, Int) { JUMP_IF((u64)cursor < (u64)LEN(source)); }
    CASE(Tab, Int) { JUMP_IF(RT(visit_key)(source, cursor).tag != TAG_UNDEF); }
    CASE(Obj, Int) { JUMP_IF(0); }
    SLOW(has_element);
}

#define ELEMENT(result, storage) \
    CASE(result, storage, Int) { IN_BOUNDS(source, cursor); dst = DATA(source)[cursor]; }

/* The element of a vector, or the value of a table, at the cursor. */
OP(element, OUT(dst), IN(source), IN(cursor)) {
    ELEMENT(Int, Ints)
    ELEMENT(Float, Floats)
    ELEMENT(Any, Values)
    ELEMENT(Char, Bytes)
    ELEMENT(Char, Chars)
    ELEMENT(Bool, Bools)
    CASE(Any, Tab, Int) { Value item = RT(value_at)(source, cursor); REQUIRE(item.tag != TAG_UNDEF); dst = item; }
    SLOW(element);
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
