/* The operators that look like calls, `final` and `new`. */

/* A type's payload is its `bytecode::TypeName`, which equals the tag but for classes and fibers. */
#define TYPE_BY_TAG(value) (value.tag == TAG_BOOL ? (u32)TAG_INT : (u32)(u8)value.tag)
OP(type_of, OUT(dst), IN(src)) {
    CASE(Type, Any) {
        REQUIRE((u8)src.tag != TAG_FUN && (u8)src.tag != TAG_SLICE);
        dst = TYPE_BY_TAG(src);
    }
    CASE(Type, Any) {
        REQUIRE((u8)src.tag != TAG_SLICE);
        dst = (u8)src.tag == TAG_FUN ? vm->callables[src.tag >> 32].type_name : TYPE_BY_TAG(src);
        SUBSUMES;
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
