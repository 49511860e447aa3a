/* The operators that look like calls, `final` and `new`. */

/* A type's payload is its `bytecode::TypeName`, which for these cases equals the tag. */
OP(type_of, OUT(dst), IN(src)) {
    CASE(Type, Any) {
        REQUIRE((u8)src.tag != TAG_FUN && (u8)src.tag != TAG_SLICE);
        dst = src.tag == TAG_BOOL ? TAG_INT : (u8)src.tag;
    }
    SLOW(type_of);
}

OP(to_char, OUT(dst), IN(src)) {
    CASE(Char, Int) { REQUIRE((u64)src <= 0x10ffff); dst = src; }
    CASE(Char, Char) { dst = src; }
    SLOW(to_char);
}

OP(to_int, OUT(dst), IN(src)) {
    CASE(Int, Int) { dst = src; }
    CASE(Int, Float) { dst = float_to_int(src); }
    CASE(Int, Char) { dst = src; }
    CASE(Int, Bool) { dst = src; }
    SLOW(to_int);
}

OP(to_float, OUT(dst), IN(src)) {
    CASE(Float, Int) { dst = (double)src; }
    CASE(Float, Float) { dst = src; }
    SLOW(to_float);
}

OP(to_long, OUT(dst), IN(src)) { SLOW(to_long); }
OP(to_vector, OUT(dst), IN(src)) { SLOW(to_vector); }
/* vec (src, format) */
OP(format, OUT(dst), IN(src), IN(format)) { SLOW(format); }
OP(to_table, OUT(dst), IN(src)) { SLOW(to_table); }
/* The implicit string conversion, for `rmatch`: throws `optype` unless the result is a string. */
OP(to_string, OUT(dst), IN(src)) { SLOW(to_string); }

/* final src */
OP(freeze, OUT(dst), IN(src)) { IS(effect, freezes); SLOW(freeze); }
/* new src */
OP(copy, OUT(dst), IN(src)) { SLOW(copy); }
