/* Two pieces of an interpolated string as one frozen string. Each is converted as `put` does it. */
#define JOIN_TEXT(right, test, entry)                                                              \
    CASE(Vec, Bytes, right) {                                                                      \
        REQUIRE(LEN(lhs) < SHORT_STRING && test);                                                  \
        dst = RT(entry)(vm, lhs, rhs);                                                             \
        REQUIRE(dst);                                                                              \
        dst->header.flags |= FLAG_FROZEN;                                                          \
    }
OP(join_text, OUT(dst), IN(lhs), IN(rhs)) {
    IS(freezes);
    JOIN_TEXT(Bytes, 1, join_bytes)
    JOIN_TEXT(Char, rhs < 256, join_char)
    JOIN_TEXT(Int, 1, join_int)
    SLOW(join_text);
}
