/* `a > b` is `b < a`. Each comparison has a form that gives 0 or 1, and branches for both outcomes:
   with NaN, "not less" is not "greater or equal". */

#define GIVE(test) dst = test;
#define IF_SO(test) JUMP_IF(test);
#define IF_NOT(test) JUMP_IF(!(test));
#define GIVE_NOT(test) dst = !(test);
#define INT_RESULT Int,
#define NO_RESULT

#define NUMBER_CASES(result, op, use)                        \
    CASE(result Int, Int) { use(lhs op rhs) }                \
    CASE(result Float, Float) { use(lhs op rhs) }            \
    CASE(result Float, Int) { use(lhs op (double)rhs) AS_FLOATS; } \
    CASE(result Int, Float) { use((double)lhs op rhs) AS_FLOATS; } \
    CASE(result Char, Char) { use(lhs op rhs) }              \
    CASE(result Char, Int) { use(lhs op rhs) }               \
    CASE(result Int, Char) { use(lhs op rhs) }               \
    CASE(result Bool, Int) { use(lhs op rhs) }               \
    CASE(result Bool, Bool) { use(lhs op rhs) }

#define NIL_CASES(result, use)                                                             \
    CASE(result Any, Nil) { REQUIRE((u8)lhs.tag != TAG_SLICE); use(lhs.tag == TAG_NIL) }   \
    CASE(result Nil, Any) { REQUIRE((u8)rhs.tag != TAG_SLICE); use(rhs.tag == TAG_NIL) }

/* A branch is never given a slice. */
#define NIL_BRANCH_CASES(use)                   \
    CASE(Any, Nil) { use(lhs.tag == TAG_NIL) }  \
    CASE(Nil, Any) { use(rhs.tag == TAG_NIL) }

#define OTHER_EQUALITY_CASES(result, use)                                                           \
    CASE(result Type, Type) { use(lhs == rhs) }                                                     \
    CASE(result Char, Bytes) { use(LEN(rhs) == 1 && DATA(rhs)[0] == lhs) }                          \
    CASE(result Bytes, Char) { use(LEN(lhs) == 1 && DATA(lhs)[0] == rhs) }                          \
    CASE(result Bytes, Bytes) { use(same_bytes(vm, DATA(lhs), LEN(lhs), DATA(rhs), LEN(rhs))) }

#define IDENTITY_CASES(result, use)                  \
    CASE(result Int, Int) { use(lhs == rhs) }        \
    CASE(result Char, Char) { use(lhs == rhs) }      \
    CASE(result Bool, Int) { use(lhs == rhs) }       \
    CASE(result Bool, Bool) { use(lhs == rhs) }      \
    CASE(result Obj, Obj) { use(lhs == rhs) }        \
    CASE(result Vec, Vec) { use(lhs == rhs) }

#define ORDER(name, op)                                                                                           \
    OP(name, OUT(dst), IN(lhs), IN(rhs)) { NUMBER_CASES(INT_RESULT, op, GIVE) SLOW(name); }                       \
    OP(jump_##name, IN(lhs), IN(rhs), TARGET(target)) { NUMBER_CASES(NO_RESULT, op, IF_SO) SLOW(name); }          \
    OP(jump_not_##name, IN(lhs), IN(rhs), TARGET(target)) { NUMBER_CASES(NO_RESULT, op, IF_NOT) SLOW(not_##name); }

ORDER(less, <)
ORDER(less_equal, <=)

#define EQUALITY(name, give, branch)                                                                        \
    OP(name, OUT(dst), IN(lhs), IN(rhs)) {                                                                  \
        NUMBER_CASES(INT_RESULT, ==, give) NIL_CASES(INT_RESULT, give) OTHER_EQUALITY_CASES(INT_RESULT, give) \
        SLOW(name);                                                                                         \
    }                                                                                                       \
    OP(jump_##name, IN(lhs), IN(rhs), TARGET(target)) {                                                     \
        NUMBER_CASES(NO_RESULT, ==, branch) NIL_BRANCH_CASES(branch) OTHER_EQUALITY_CASES(NO_RESULT, branch) \
        SLOW(name);                                                                                         \
    }

EQUALITY(equal, GIVE, IF_SO)
EQUALITY(not_equal, GIVE_NOT, IF_NOT)

/* `===` and `!==`. */
#define IDENTITY(name, give, branch)                                                                                \
    OP(name, OUT(dst), IN(lhs), IN(rhs)) { IDENTITY_CASES(INT_RESULT, give) NIL_CASES(INT_RESULT, give) SLOW(name); } \
    OP(jump_##name, IN(lhs), IN(rhs), TARGET(target)) { IDENTITY_CASES(NO_RESULT, branch) NIL_BRANCH_CASES(branch) SLOW(name); }

IDENTITY(same, GIVE, IF_SO)
IDENTITY(not_same, GIVE_NOT, IF_NOT)

/* Branch on a number being nonzero, or zero. */
OP(jump_true, IN(src), TARGET(target)) {
    CASE(Int) { JUMP_IF(src != 0); }
    CASE(Bool) { JUMP_IF(src != 0); }
    SLOW(is_true);
}
OP(jump_false, IN(src), TARGET(target)) {
    CASE(Int) { JUMP_IF(src == 0); }
    CASE(Bool) { JUMP_IF(src == 0); }
    SLOW(is_false);
}

/* The end of a counted loop: next = counter + 1, and a jump while it is within `limit`.
   The optimizer makes these where `counter` is sure to be an int and `limit` is another register than `next`. */
#define STEP(name, op, or_equal)                                                    \
    OP(name, OUT(next), IN(counter), IN(limit), TARGET(target)) {                   \
        CASE(Int, Int, Int) { next = counter + 1; JUMP_IF(next op limit); }         \
        CASE(Int, Int, Any) {                                                       \
            Value within = RT(less)(vm, box(TAG_INT, counter + 1), limit, or_equal); \
            TRY(within);                                                            \
            next = counter + 1;                                                     \
            JUMP_IF(within.bits);                                                   \
        }                                                                           \
        SLOW(bad_counter);                                                          \
    }

STEP(step_less, <, 0)
STEP(step_less_equal, <=, 1)
