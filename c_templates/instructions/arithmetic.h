/* Ints wrap. Slow paths convert strings, handle longs, and apply the operator to each element of a slice. */

#define MIXED_FLOAT_CASES(result)                                 \
    CASE(Float, Float, Float) { dst = result(lhs, rhs); }         \
    CASE(Float, Float, Int) { dst = result(lhs, (double)rhs); AS_FLOATS; } \
    CASE(Float, Int, Float) { dst = result((double)lhs, rhs); AS_FLOATS; }

#define BOOL_CASES(result)                    \
    CASE(Int, Int, Bool) { dst = result; }    \
    CASE(Int, Bool, Int) { dst = result; }    \
    CASE(Int, Bool, Bool) { dst = result; }

#define ARITHMETIC(name, result)                                  \
    OP(name, OUT(dst), IN(lhs), IN(rhs)) {                        \
        CASE(Int, Int, Int) { dst = result(lhs, rhs); }           \
        MIXED_FLOAT_CASES(result)                                 \
        CASE(Int, Char, Int) { dst = result(lhs, rhs); }          \
        CASE(Int, Int, Char) { dst = result(lhs, rhs); }          \
        CASE(Int, Char, Char) { dst = result(lhs, rhs); }         \
        BOOL_CASES(result(lhs, rhs))                              \
        SLOW(name);                                               \
    }

#define SUM(a, b) a + b
#define DIFFERENCE(a, b) a - b
#define PRODUCT(a, b) a * b
#define QUOTIENT(a, b) a / b
#define REMAINDER(a, b) RT(fmod)(a, b)

ARITHMETIC(add, SUM)
ARITHMETIC(sub, DIFFERENCE)
ARITHMETIC(mul, PRODUCT)

/* lhs * rhs + term, rounded twice. The optimizer makes it where the types are proven. */
OP(mul_add, OUT(dst), IN(lhs), IN(rhs), IN(term)) {
    CASE(Int, Int, Int, Int) { dst = lhs * rhs + term; }
    CASE(Float, Float, Float, Float) { dst = lhs * rhs + term; }
    SLOW(mul_add);
}

/* The divisors 0 and -1 can trap, so they take the slow path. */
#define DIVISION(name, int_result, float_result)                                           \
    OP(name, OUT(dst), IN(lhs), IN(rhs)) {                                                 \
        CASE(Int, Int, Int) { DIVISOR(rhs); dst = int_result(lhs, rhs); }     \
        MIXED_FLOAT_CASES(float_result)                                                    \
        CASE(Int, Char, Int) { DIVISOR(rhs); dst = int_result(lhs, rhs); }    \
        SLOW(name);                                                                        \
    }

DIVISION(div, int_div, QUOTIENT)
DIVISION(rem, int_mod, REMAINDER)

#define BITWISE(name, result)                     \
    OP(name, OUT(dst), IN(lhs), IN(rhs)) {        \
        CASE(Int, Int, Int) { dst = result; }     \
        CASE(Int, Char, Int) { dst = result; }    \
        CASE(Int, Int, Char) { dst = result; }    \
        BOOL_CASES(result)                        \
        SLOW(name);                               \
    }

BITWISE(and, lhs & rhs)
BITWISE(or, lhs | rhs)
BITWISE(xor, lhs ^ rhs)
/* A shift uses the low six bits of its count. */
BITWISE(shift_left, (i64)((u64)lhs << (rhs & 63)))
BITWISE(shift_right, lhs >> (rhs & 63))
BITWISE(shift_right_unsigned, (i64)((u64)lhs >> (rhs & 63)))

OP(negate, OUT(dst), IN(src)) {
    CASE(Int, Int) { dst = -src; }
    CASE(Float, Float) { dst = -src; }
    SLOW(negate);
}

/* Unary `+`. */
OP(to_number, OUT(dst), IN(src)) {
    CASE(Int, Int) { dst = src; }
    CASE(Float, Float) { dst = src; }
    CASE(Int, Char) { dst = src; }
    SLOW(to_number);
}

OP(complement, OUT(dst), IN(src)) {
    CASE(Int, Int) { dst = ~src; }
    SLOW(complement);
}

OP(not, OUT(dst), IN(src)) {
    CASE(Int, Int) { dst = src == 0; }
    CASE(Int, Bool) { dst = src == 0; }
    SLOW(not);
}
