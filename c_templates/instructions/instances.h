/* Block instances: objects, and the homes of variables that others can see.
   `scope` and `hops` name one: the instance in a scope register, or the one so many contexts above it. */

/* An instance of `block` within `context`. Its first `count` slots take the function's first parameters, and the
   rest are unassigned. */
OP(new_instance, NEW_SCOPE(dst), BLOCK(block), SCOPE(context), COUNT(count)) {
    IS(total);
    INTERPRET {
        /* The loader adds the slot count, or leaves zero there for a block that the runtime must make. */
        i64 given = count & 0xffff, slots = (count >> 16) - 1;
        if (UNLIKELY(slots < 0)) {
            SET(dst, RT(new_instance)(vm, block, context, frame + 2, given));
            NEXT();
        }
        RawInstance *made = start_instance(vm, instance_header(block), slots, context);
        for (i64 i = 0; i < given; i++) copy_value(&made->slots[i], &frame[2 + i]);
        for (i64 i = given; i < slots; i++) made->slots[i].tag = TAG_UNDEF;
        SET(dst, box(instance_tag(block), made));
        NEXT();
    }
}

/* Puts `src` in a scope register. Throws `accessop` unless it is an instance of exactly `block`. */
OP(as_scope, NEW_SCOPE(dst), BLOCK(block), IN(src)) {
    INTERPRET {
        if (UNLIKELY(src.tag != instance_tag(block))) FAIL(RT(slow_not_a_scope)(vm, src));
        SET(dst, src);
        NEXT();
    }
    SLOW_ENTRY(not_a_scope, 1);
}

#define LOAD_SLOT(instance)                                                            \
    Value found = instance->slots[slot];                                               \
    if (UNLIKELY(found.tag == TAG_UNDEF)) FAIL(RT(unassigned)(vm, instance, slot));    \
    OBSERVE(found);                                                                    \
    SET(dst, found);                                                                   \
    NEXT();

/* Reading an unassigned slot throws. Writing to a frozen instance throws `immutable`. */
OP(get_slot, OUT(dst), SCOPE(scope), HOPS(hops), SLOT(slot)) {
    INTERPRET { RawInstance *home = climb(scope, hops); LOAD_SLOT(home) }
}
OP(set_slot, SCOPE(scope), HOPS(hops), SLOT(slot), IN(src)) {
    IS(effect);
    INTERPRET {
        RawInstance *home = climb(scope, hops);
        if (UNLIKELY(!set_slot_of(vm, home, slot, src))) FAIL(RT(store_slot)(vm, home, slot, src));
        NEXT();
    }
}

/* The slots of the top-level block. */
OP(get_global, OUT(dst), GLOBAL(slot)) {
    INTERPRET { RawInstance *home = vm->globals; LOAD_SLOT(home) }
}
OP(set_global, GLOBAL(slot), IN(src)) {
    IS(effect, total);
    INTERPRET { vm->globals->slots[slot] = src; NEXT(); }
}

/* The value of `function` bound to an instance of its context block. Allocates nothing. */
OP(closure, OUT(dst), FUNCTION(function), SCOPE(scope), HOPS(hops)) {
    IS(total);
    INTERPRET { SET(dst, box(function_tag(function), climb(scope, hops))); NEXT(); }
}

/* object.name, with the access rules. The last two operand places cache the block and what the name meant in it:
   a slot, or the complement of a function's id. */
OP(get_member, OUT(dst), IN(object), NAME(name)) {
    INTERPRET {
        if (UNLIKELY(object.tag != instance_tag((u32)ip->operands[2]))) GO(member_miss);
        Value found = member_of(object, ip->operands[3]);
        if (UNLIKELY(found.tag == TAG_UNDEF)) GO(member_miss);
        OBSERVE(found);
        SET(dst, found);
        NEXT();
    }
}
OP(set_member, IN(object), IN(src), NAME(name)) {
    IS(effect);
    INTERPRET {
        if (UNLIKELY(object.tag != instance_tag((u32)ip->operands[2]))) GO(member_miss);
        if (UNLIKELY(!set_slot_of(vm, as_instance(object.bits), ip->operands[3], src))) GO(member_miss);
        NEXT();
    }
}

/* An object pattern: jumps unless `object` is an instance of `class` or of a subclass, and `class` has as many
   parameters as the pattern. `form` is twice the pattern's count, plus one if `...` allows more. */
OP(jump_not_instance, IN(object), IN(class), COUNT(form), TARGET(target)) {
    INTERPRET {
        Callable *wanted = class_of(vm, class);
        if (UNLIKELY(!wanted)) SLOW_BRANCH(RT(slow_not_instance)(vm, object, class, box(TAG_INT, form)), target);
        if (!has_parameters(wanted, form) || !is_instance(object, wanted)) JUMP(target);
        NEXT();
    }
    SLOW_ENTRY(not_instance, 3);
}

/* The parameter `number`, from 0, of an instance that a pattern has matched. */
OP(get_parameter, OUT(dst), IN(object), COUNT(number)) {
    INTERPRET {
        /* The last operand place caches a block that has such a slot. */
        if (UNLIKELY(object.tag != instance_tag((u32)ip->operands[3]))) GO(member_miss);
        Value found = as_instance(object.bits)->slots[number];
        if (UNLIKELY(found.tag == TAG_UNDEF)) GO(member_miss);
        OBSERVE(found);
        SET(dst, found);
        NEXT();
    }
}
