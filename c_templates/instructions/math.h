/* Builtins that need no call when their arguments are ordinary. The builtin itself handles the rest, errors too. */

#define REAL_CASES(result)                                                                   \
    CASE(Float, Float) { double x = src, y = result; REQUIRE(is_finite(y)); dst = y; }       \
    CASE(Float, Int) { double x = (double)src, y = result; REQUIRE(is_finite(y)); dst = y; AS_FLOATS; }
#define REAL(name, builtin) OP(name, OUT(dst), IN(src)) { REAL_CASES(RT(name)(x)) BUILTIN(builtin); }

OP(sqrt, OUT(dst), IN(src)) {
    CASE(Float, Float) { REQUIRE(src >= 0); dst = __builtin_sqrt(src); }
    CASE(Float, Int) { REQUIRE(src >= 0); dst = __builtin_sqrt((double)src); AS_FLOATS; }
    BUILTIN("math.sqrt");
}

REAL(sin, "math.sin")
REAL(cos, "math.cos")
REAL(tan, "math.tan")
REAL(asin, "math.asin")
REAL(acos, "math.acos")
REAL(atan, "math.atan")
REAL(log, "math.log")
REAL(log2, "math.log2")
REAL(log10, "math.log10")

#define FINITE(result) double y = result; REQUIRE(is_finite(y)); dst = y;

OP(exp, OUT(dst), IN(src)) { CASE(Float, Float) { FINITE(RT(exp)(src)) } BUILTIN("math.exp"); }

#define REAL_PAIR(name, function, builtin)                                               \
    OP(name, OUT(dst), IN(lhs), IN(rhs)) {                                               \
        CASE(Float, Float, Float) { FINITE(function(lhs, rhs)) }                         \
        CASE(Float, Float, Int) { FINITE(function(lhs, (double)rhs)) AS_FLOATS; }        \
        CASE(Float, Int, Float) { FINITE(function((double)lhs, rhs)) AS_FLOATS; }        \
        CASE(Float, Int, Int) { FINITE(function((double)lhs, (double)rhs)) AS_FLOATS; }  \
        BUILTIN(builtin);                                                                \
    }

/* A square is a product, which is rounded once. */
#define POWER(x, y) (y == 2 ? x * x : RT(pow)(x, y))

REAL_PAIR(pow, POWER, "math.pow")
REAL_PAIR(atan2, RT(atan2), "math.atan2")
REAL_PAIR(hypot, RT(hypot), "math.hypot")

OP(abs, OUT(dst), IN(src)) {
    CASE(Int, Int) { dst = src < 0 ? -src : src; }
    CASE(Float, Float) { dst = __builtin_fabs(src); }
    BUILTIN("math.abs");
}

/* These give an int. */
#define ROUNDING(name, result, builtin)                                                              \
    OP(name, OUT(dst), IN(src)) {                                                                    \
        CASE(Int, Float) { REQUIRE(__builtin_fabs(src) < 0x1p62); i64 whole = (i64)src; dst = result; } \
        CASE(Int, Int) { dst = src; }                                                                \
        BUILTIN(builtin);                                                                            \
    }

ROUNDING(floor, whole - (src < (double)whole), "math.floor")
ROUNDING(ceil, whole + (src > (double)whole), "math.ceil")
ROUNDING(round, whole + (src - (double)whole >= 0.5) - (src - (double)whole <= -0.5), "math.round")

OP(isnan, OUT(dst), IN(src)) { CASE(Int, Float) { dst = __builtin_isnan(src) != 0; } BUILTIN("math.isnan"); }
OP(isinf, OUT(dst), IN(src)) { CASE(Int, Float) { dst = __builtin_isinf(src) != 0; } BUILTIN("math.isinf"); }

/* The first of equals wins. */
#define BETTER(best, op, next) (next op best ? next : best)
#define EXTREME(name, op, builtin)                                                            \
    OP(name, OUT(dst), IN(lhs), IN(rhs)) {                                                    \
        CASE(Int, Int, Int) { dst = BETTER(lhs, op, rhs); }                                   \
        CASE(Float, Float, Float) { dst = BETTER(lhs, op, rhs); }                             \
        CASE(Any, Float, Int) { dst = (double)rhs op lhs ? box(TAG_INT, rhs) : box_float(lhs); } \
        CASE(Any, Int, Float) { dst = rhs op (double)lhs ? box_float(rhs) : box(TAG_INT, lhs); } \
        BUILTIN(builtin);                                                                     \
    }                                                                                         \
    OP(name##_of_three, OUT(dst), IN(first), IN(second), IN(third)) {                         \
        CASE(Int, Int, Int, Int) { dst = BETTER(first, op, second); dst = BETTER(dst, op, third); }         \
        CASE(Float, Float, Float, Float) { dst = BETTER(first, op, second); dst = BETTER(dst, op, third); } \
        BUILTIN(builtin);                                                                     \
    }

EXTREME(max, >, "math.max")
EXTREME(min, <, "math.min")
