/* The run-time checks of type annotations. Each takes a slice element by element.

   `demand` begins the message, as in "`x` must be `int`". Of `flags`, 1 makes the exception `partype` rather than
   `optype`, 2 lets nil pass, and 4 marks a check that only states a proved type for the optimizer, which removes it. */

#define CONVERSION(type) OP(check_##type, OUT(dst), IN(src), NAME(demand), COUNT(flags))
#define TEST(type) OP(check_##type, IN(src), NAME(demand), COUNT(flags))

CONVERSION(int) {
    CASE(Int, Int) { dst = src; }
    CASE(Int, Bool) { dst = src; }
    SLOW(check_int);
}
CONVERSION(float) {
    CASE(Float, Float) { dst = src; }
    CASE(Float, Int) { dst = (double)src; }
    SLOW(check_float);
}
CONVERSION(char) {
    CASE(Char, Char) { dst = src; }
    SLOW(check_char);
}
CONVERSION(long) {
    CASE(Any, Any) { REQUIRE(src.tag == TAG_LONG); dst = src; }
    SLOW(check_long);
}

TEST(str) { CASE(Bytes) {} CASE(Chars) {} SLOW(check_str); }
TEST(vec) { CASE(Vec) {} SLOW(check_vec); }
TEST(tab) { CASE(Tab) {} SLOW(check_tab); }
TEST(fun) { CASE(Any) { REQUIRE((u8)src.tag == TAG_FUN); } SLOW(check_fun); }
TEST(hide) { CASE(Any) { REQUIRE(src.tag == TAG_HIDE); } SLOW(check_hide); }

/* For a class that no other uses. */
OP(check_block, IN(src), BLOCK(block), NAME(demand), COUNT(flags)) {
    CASE(Any) { REQUIRE(src.tag == instance_tag(block)); }
    SLOW(check_block);
}

/* For any class of the program. */
OP(check_class, IN(src), FUNCTION(class), NAME(demand), COUNT(flags)) {
    CASE(Any) { REQUIRE(is_instance(src, vm->callables + class)); }
    SLOW(check_class);
}

/* For a class of the library. */
OP(check_instance, IN(src), IN(class), NAME(demand), COUNT(flags)) {
    CASE(Any, Any) { REQUIRE(class_of(vm, class) && is_instance(src, class_of(vm, class))); }
    SLOW(check_instance);
}

/* Tells whether a store to a member must be checked: jumps unless `src` is an instance of just this block. */
OP(jump_not_block, IN(src), BLOCK(block), TARGET(target)) {
    IS(total);
    CASE(Any) { JUMP_IF(src.tag != instance_tag(block)); }
}
