/* Builtins of `lang` and `text` that need no call when their arguments are ordinary. The builtin itself handles the rest. */

#define PUSH(test)                            \
    i64 end = LEN(vector);                    \
    REQUIRE(end < vector->capacity && test);  \
    DATA(vector)[end] = item;                 \
    vector->length = end + 1;                 \
    dst = vector

#define PUSH_CASES(test, ...)                                                                   \
    IS(effect, reshapes, resizes);                                                              \
    CASE(Vec, MutInts, Int, ##__VA_ARGS__) { PUSH(test); }                                      \
    CASE(Vec, MutFloats, Float, ##__VA_ARGS__) { PUSH(test); }                                  \
    CASE(Vec, MutValues, Any, ##__VA_ARGS__) { PUSH(test); ELEMENT_BARRIER(vector, end); }      \
    CASE(Vec, MutBytes, Char, ##__VA_ARGS__) { PUSH(test && item < 256); }                      \
    CASE(Vec, MutBools, Bool, ##__VA_ARGS__) { PUSH(test); }                                    \
    BUILTIN("lang.ins");

OP(append, OUT(dst), IN(vector), IN(item)) { PUSH_CASES(1) }
OP(insert, OUT(dst), IN(vector), IN(item), IN(place)) { PUSH_CASES((u64)place >= (u64)end, Int) }

#define EXTEND_CASES(test, ...)                                                        \
    IS(effect, reshapes, resizes);                                                     \
    CASE(Vec, MutBytes, Bytes, ##__VA_ARGS__) {                                        \
        i64 end = LEN(vector), added = LEN(items);                                     \
        REQUIRE(end + added <= vector->capacity && test);                              \
        RT(copy_bytes)(DATA(vector) + end, DATA(items), added);                        \
        vector->length = end + added;                                                  \
        dst = vector;                                                                  \
    }                                                                                  \
    BUILTIN("lang.insv");

OP(append_all, OUT(dst), IN(vector), IN(items)) { EXTEND_CASES(1) }
OP(insert_all, OUT(dst), IN(vector), IN(items), IN(place)) { EXTEND_CASES((u64)place >= (u64)end, Int) }

/* At either end, nothing has to move. */
#define POP(count)                                                                                       \
    i64 left = LEN(container) - count;                                                                   \
    REQUIRE(count > 0 && left >= 0 && (key == left || key == 0));                                        \
    if (key != left) container->data = DATA(container) + count, container->capacity -= count;            \
    container->length = left;                                                                            \
    dst = container

#define POP_CASES(count, ...)                                      \
    IS(effect, reshapes, resizes);                                 \
    CASE(Vec, MutInts, Int, ##__VA_ARGS__) { POP(count); }         \
    CASE(Vec, MutFloats, Int, ##__VA_ARGS__) { POP(count); }       \
    CASE(Vec, MutValues, Int, ##__VA_ARGS__) { POP(count); }       \
    CASE(Vec, MutBytes, Int, ##__VA_ARGS__) { POP(count); }        \
    CASE(Vec, MutBools, Int, ##__VA_ARGS__) { POP(count); }        \
    BUILTIN("lang.del");

OP(delete, OUT(dst), IN(container), IN(key)) {
    POP_CASES(1)
    CASE(Tab, Tab, Any) { REQUIRE(RT(remove)(vm, container, key)); dst = container; }
}
OP(delete_many, OUT(dst), IN(container), IN(key), IN(count)) { POP_CASES(count, Int) }

OP(part, OUT(dst), IN(vector), IN(start), IN(count)) {
    CASE(Vec, Bytes, Int, Int) {
        REQUIRE(start >= 0 && (u64)count < SHORT_STRING && start <= LEN(vector) - count);
        dst = RT(short_part)(vm, vector, start, count);
    }
    BUILTIN("lang.subv");
}

OP(compare, OUT(dst), IN(lhs), IN(rhs)) {
    CASE(Int, Bytes, Bytes) { dst = RT(compare_bytes)(lhs, rhs); }
    BUILTIN("lang.cmpv");
}

#define AFFIX(name, start, builtin)                                                                                \
    OP(name, OUT(dst), IN(string), IN(affix)) {                                                                    \
        CASE(Int, Bytes, Bytes) {                                                                                  \
            dst = LEN(affix) <= LEN(string) && same_bytes(vm, DATA(string) + start, LEN(affix), DATA(affix), LEN(affix)); \
        }                                                                                                          \
        BUILTIN(builtin);                                                                                          \
    }

AFFIX(starts_with, 0, "text.starts_with")
AFFIX(ends_with, LEN(string) - LEN(affix), "text.ends_with")

OP(find_text, OUT(dst), IN(string), IN(part)) {
    CASE(Int, Bytes, Char) { dst = RT(find_byte)(string, part); }
    CASE(Int, Bytes, Bytes) { REQUIRE(LEN(part) == 1); dst = RT(find_byte)(string, DATA(part)[0]); }
    BUILTIN("text.find");
}

OP(is_a, OUT(dst), IN(object), IN(class)) {
    CASE(Int, Any, Any) { REQUIRE((u8)object.tag == TAG_OBJ && class_of(vm, class)); dst = is_instance(object, class_of(vm, class)); }
    BUILTIN("lang.isa");
}
