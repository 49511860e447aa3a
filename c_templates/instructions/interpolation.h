/* Two pieces of an interpolated string as one frozen string. Each is converted as `put` does it. */
#define JOIN_TEXT(left, right, entry) \
    CASE(Vec, left, right) { dst = RT(entry)(vm, lhs, rhs); REQUIRE(dst); dst->header.flags |= FLAG_FROZEN; }
OP(join_text, OUT(dst), IN(lhs), IN(rhs)) {
    IS(freezes);
    JOIN_TEXT(Vec, Vec, join_strings)
    JOIN_TEXT(Vec, Char, join_char)
    JOIN_TEXT(Any, Any, join_values)
    SLOW(join_text);
}
