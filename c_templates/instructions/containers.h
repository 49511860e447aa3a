/* Vectors, tables and slices. */

/* [items...] */
OP(new_vector, OUT(dst), RANGE(items)) { SLOW(new_vector); }
/* [count : item] */
OP(repeat, OUT(dst), IN(count), IN(item)) { SLOW(repeat); }
/* Adds `count : item` to a vector under construction. */
OP(append_repeated, IN(vector), IN(count), IN(item)) { IS(effect, reshapes); SLOW(append_repeated); }
OP(new_table, OUT(dst)) { IS(total); SLOW(new_table); }
/* Adds to a table under construction; a repeated key throws `keyvalue`. */
OP(add_entry, IN(table), IN(key), IN(item)) { IS(effect, freezes); SLOW(add_entry); }

/* #src */
OP(length, OUT(dst), IN(src)) {
    CASE(Int, Vec) { dst = LEN(src); }
    CASE(Int, Tab) { dst = src->live; }
    SLOW(length);
}

/* lhs @ rhs. The result may share the elements of `lhs` until either is written. */
#define SHORT_JOIN(right, entry) CASE(Vec, Vec, right) { dst = RT(entry)(vm, lhs, rhs); REQUIRE(dst); }
OP(concat, OUT(dst), IN(lhs), IN(rhs)) {
    IS(freezes);
    SHORT_JOIN(Vec, join_strings)
    SHORT_JOIN(Char, join_char)
    CASE(Vec, Any, Any) { dst = RT(join_values)(vm, lhs, rhs); REQUIRE(dst); SUBSUMES; }
    CASE(Vec, Any, Any) { dst = RT(join_long)(vm, lhs, rhs); REQUIRE(dst); FREEZES; SUBSUMES; }
    SLOW(concat);
}

#define READ(result, storage) CASE(result, storage, Int) { IN_BOUNDS(container, key); dst = DATA(container)[key]; }
#define LOOK_UP(key_type) CASE(Any, Tab, key_type) { Value *found = ENTRY(container, key); REQUIRE(found); dst = *found; }

/* container[key] */
OP(index, OUT(dst), IN(container), IN(key)) {
    READ(Int, Ints)
    READ(Float, Floats)
    READ(Any, Values)
    READ(Char, Bytes)
    READ(Char, Chars)
    READ(Bool, Bools)
    CASE(Int, Ints, Char) { IN_BOUNDS(container, key); dst = DATA(container)[key]; }
    CASE(Any, Values, Char) { IN_BOUNDS(container, key); dst = DATA(container)[key]; }
    LOOK_UP(Int)
    LOOK_UP(Literal)
    LOOK_UP(Any)
    SLOW(index);
}

#define WRITE(storage, item_type) CASE(storage, Int, item_type) { IN_BOUNDS(container, key); DATA(container)[key] = item; }
#define ELEMENT_BARRIER(vector, index) \
    if (is_reference(item) && UNLIKELY(is_watched(vector))) RT(remember_element)(vm, vector, index)

/* A key that is there has mostly just been looked up, and the JIT reuses that. */
#define UPDATE                                                                         \
    REQUIRE(!is_frozen(container) && !(is_reference(item) && is_watched(container)));  \
    Value *found = ENTRY(container, key);                                              \
    REQUIRE(found);                                                                    \
    store_value(found, item)

/* container[key] = item */
OP(set_index, IN(container), IN(key), IN(item)) {
    IS(effect, reshapes);
    WRITE(MutInts, Int)
    WRITE(MutFloats, Float)
    CASE(MutValues, Int, Any) { IN_BOUNDS(container, key); DATA(container)[key] = item; ELEMENT_BARRIER(container, key); }
    CASE(MutBytes, Int, Char) { IN_BOUNDS(container, key); REQUIRE(item < 256); DATA(container)[key] = item; }
    WRITE(MutChars, Char)
    WRITE(MutBools, Bool)
    CASE(MutInts, Char, Int) { IN_BOUNDS(container, key); DATA(container)[key] = item; }
    CASE(Tab, Int, Any) { UPDATE; }
    CASE(Tab, Int, Any) { REQUIRE(RT(store_int)(vm, container, key, item)); }
    CASE(Tab, Literal, Any) { UPDATE; }
    CASE(Tab, Any, Any) {
        REQUIRE(key.tag == TAG_VEC || !is_reference(key));
        UPDATE;
        if (key.tag == TAG_VEC) as_vector(key.bits)->header.flags |= FLAG_FROZEN;
        FREEZES;
    }
    CASE(Tab, Any, Any) { REQUIRE(RT(store)(vm, container, key, item)); FREEZES; }
    SLOW(set_index);
}

/* key in table */
OP(contains, OUT(dst), IN(key), IN(table)) {
    CASE(Int, Int, Tab) { dst = ENTRY(table, key) != 0; }
    CASE(Int, Any, Tab) { REQUIRE((u8)key.tag != TAG_SLICE); dst = ENTRY(table, key) != 0; }
    SLOW(contains);
}

/* `for (k in table)`: the position of the first entry after position `cursor`, or -1. Start from -1.
   Throws `keyop` for anything but a table. */
OP(next_entry, OUT(dst), IN(table), IN(cursor)) {
    CASE(Int, Tab, Int) { dst = RT(next_position)(table, cursor + 1); }
    SLOW(next_entry);
}
/* The key at a position that `next_entry` has just given. */
OP(entry_key, OUT(dst), IN(table), IN(cursor)) {
    CASE(Any, Tab, Int) { Value key = RT(visit_key)(table, cursor); REQUIRE(key.tag != TAG_UNDEF); dst = key; }
    SLOW(entry_key);
}

/* A slice is a value that lives within one statement. The operators (not the branches) accept one and give one;
   `unslice` must come before any other use. `bounds` holds start, bound and step for each dimension, with the
   omitted ones filled in as 0, -1 and 1. `vector` may itself be a slice. */
OP(slice, OUT(dst), IN(vector), RANGE(bounds)) {
    INTERPRET {
        /* In the place of cases, it records a bit for each kind of element. */
        ip->seen |= SEEN_SLOW | 1 << (vector.tag == TAG_VEC ? as_vector(vector.bits)->header.low : ELEMENT_VALUE);
        Value result = RT(slow_slice)(vm, vector, bounds, bounds_count);
        CHECK(result);
        SET(dst, result);
        NEXT_OR_POLL();
    }
    SLOW(slice);
}
OP(set_slice, IN(vector), IN(src), RANGE(bounds)) { IS(effect, reshapes); SLOW(set_slice); }
/* The vector of a slice; any other value as it is. */
OP(unslice, OUT(dst), IN(src)) {
    IS(total);
    CASE(Any, Any) { dst = (u8)src.tag == TAG_SLICE ? box(TAG_VEC, src.bits) : src; }
}

OP(fold_add, OUT(dst), IN(src)) { SLOW(fold_add); }
OP(fold_mul, OUT(dst), IN(src)) { SLOW(fold_mul); }
OP(fold_and, OUT(dst), IN(src)) { SLOW(fold_and); }
OP(fold_or, OUT(dst), IN(src)) { SLOW(fold_or); }
OP(fold_xor, OUT(dst), IN(src)) { SLOW(fold_xor); }
OP(fold_concat, OUT(dst), IN(src)) { SLOW(fold_concat); }
