//! The steps of which the instructions that work on frames are made. Each is a name in `c_templates/support.h` or
//! `runtime.h`, where the interpreter finds it too.

use super::{Heap, Nature};

pub struct Info {
    /// How it is called: `$n` is an operand as it is, `#n` the same boxed, `&n` an array of it and those after it,
    /// `*n` their count, and `@n` the number of a checkpoint.
    pub call: &'static str,
    /// Whether it fails where the call gives zero.
    pub can_fail: bool,
    /// Whether it gives its first operand back.
    pub refines: bool,
    pub nature: Nature,
    pub reads: Heap,
    pub writes: Heap,
}

macro_rules! primitives {
    ($($(#[$doc:meta])* $name:ident = $call:literal, $nature:ident $(, $field:ident: $value:expr)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Primitive { $($(#[$doc])* $name),* }

        impl Primitive {
            pub const fn info(self) -> Info {
                const PLAIN: Info = Info {
                    call: "", can_fail: false, refines: false, nature: Nature::Pure, reads: Heap::NONE, writes: Heap::NONE,
                };
                match self {
                    $(Self::$name => Info { call: $call, nature: Nature::$nature, $($field: $value,)* ..PLAIN }),*
                }
            }
        }
    };
}

primitives! {
    /// What the C function is given. An argument's operand is its number.
    Context = "context", Pinned;
    Argument = "arguments[$0]", Pinned;
    ResumePoint = "resume", Pinned;
    /// The frame so many values below the one that a loop is given.
    GivenFrame = "frame - $0", Pinned;
    /// The interpreter's frame; and a register of that, or of a frame above it.
    Frame = "vm->frame", Pinned;
    Register = "((Value *)$0)[$1]", Pinned;

    TagOf = "#0.tag", Pure;
    ContextOfClosure = "$0", Pure;
    ContextOfInstance = "context_of($0)", Pure;
    ToFloat = "number_as_float(#0)", Pure;
    /// Of a value, and a class.
    IsInstance = "is_instance(#0, $1)", Pure;
    SliceLength = "slice_length($0, $1, $2, $3)", Pure;
    AsInt = "$0", Pure;
    AsSlice = "as_slice($0)", Pure;

    CheckBounds = "is_index($0, $1)", Pure, can_fail: true, refines: true;
    CheckDivisor = "is_divisor($0)", Pure, can_fail: true, refines: true;
    CheckThawed = "!is_frozen($0)", Pure, can_fail: true, refines: true, reads: Heap::FLAGS;
    CheckBothInts = "are_ints(#0, #1)", Pure, can_fail: true;
    CheckNotBothInts = "!are_ints(#0, #1)", Pure, can_fail: true;
    /// Of a length; a counter's first value, its limit, whether it stays below that, and its step; an offset, and
    /// whether that is subtracted.
    CheckRange = "has_range($0, $1, $2 - $3, $4, $6 ? -$5 : $5)", Pure, can_fail: true;
    /// Of two vectors' elements, and where a loop starts in each: no round reads what another writes.
    CheckApart = "are_apart($0, $1, $2, $3)", Pure, can_fail: true;
    CheckNotNull = "$0", Pure, can_fail: true, refines: true;
    CheckLeafExtern = "leaf_extern(vm, $0)", Pinned, can_fail: true;
    UnboxedExtern = "unboxed_extern(vm, $0)", Pinned, can_fail: true;
    /// At a function's start: there is room on the C stack, and no safepoint is wanted.
    CheckBudget = "has_budget(vm, budget)", Pinned, can_fail: true;
    Poll = "!vm->poll", Pinned, can_fail: true;
    PollUnlessForCollection = "vm->poll <= POLL_FOR_COLLECTION", Pinned, can_fail: true;
    Tick = "has_turn_left(vm)", Effect, can_fail: true;
    /// Code made without feedback leaves after so many calls and rounds, to get some.
    BurnFuel = "--fuel >= 0", Pinned, can_fail: true;

    Barrier = "instance_barrier(vm, $0, #1)", Effect;
    NewNumbers = "rt_new_numbers(vm, $0, $1)", Pinned;
    /// Of a string, a start, a step and a count.
    CopyBytes = "rt_slice_bytes(vm, $0, $1, $2, $3)", Pinned;
    NewInstance = "as_instance(rt_new_instance(vm, $0, $1, &2, *2).bits)", Effect;
    Unassigned = "rt_unassigned(vm, $0, $1)", Effect;
    UnassignedGlobal = "rt_unassigned(vm, vm->globals, $0 - vm->globals->slots)", Effect;
    StoreSlot = "rt_store_slot(vm, $0, $1, #2)", Effect, writes: Heap::VARIABLES;
    GetMember = "rt_get_member(vm, $0->id, $1, #2)", Pinned;
    SetMember = "rt_set_member(vm, $0->id, $1, #2, #3)", Effect, writes: Heap::ALL;
    NotCaught = "rt_slow_not_caught(vm, #0, #1)", Pinned;
    NotInstance = "rt_slow_not_instance(vm, #0, #1, #2)", Pinned;
    /// Notes in the exception's trace the frames that it has passed.
    Caught = "rt_caught(vm, link->sites, @0)", Effect;
    /// Whether what a slow path gave is not zero.
    Truth = "#0.bits", Pure;

    /// The first operand of a call is how many frames the caller stands for.
    CallValue = "call_value(vm, budget - $0, #1, &2, *2)", Effect, writes: Heap::ALL;
    /// Of a `Callable`, its context, and a value for each parameter.
    CallKnown = "call_known(vm, budget - $0, $1, $2, &3)", Effect, writes: Heap::ALL;
    /// The root calls itself, with unboxed arguments.
    CallSelf = "", Effect, writes: Heap::ALL;
    CallBuiltin = "builtin_entry(vm, $0)(vm, $0, &1, *1)", Effect;
    CallMutatingBuiltin = "builtin_entry(vm, $0)(vm, $0, &1, *1)", Effect, writes: Heap::ALL.without(Heap::GLOBALS);
    CallLeafExtern = "leaf_extern(vm, $0)(vm, &1, *1)", Effect, writes: Heap::ELEMENTS;
    CallExtern = "rt_call_extern_pinned(vm, $0, &1, *1)", Effect, writes: Heap::ALL;

    /// A loop gives its frame back to the interpreter, and any frames above that with it.
    CheckStack = "has_stack(vm, $0)", Pinned, can_fail: true;
    SetRegister = "store_value((Value *)$0 + $1, #2)", Effect;
    PushFrame = "push_frame(vm, (Value *)$0 + $1, $2, $3)", Effect;
    PopFrames = "pop_frames(vm, $0, $1)", Effect;
    HandBack = "box(TAG_HANDED_BACK, $0)", Pinned;
    /// Of the instruction where the fiber goes on, and the point where this code takes it up again.
    Park = "park(vm, fiber, link->code, $0, $1)", Effect, can_fail: true;
    PassTurn = "pass_turn_to_parked(vm, fiber, budget)", Effect, can_fail: true;
    ResumeParked = "resume_parked(vm, $0, budget)", Effect;
}
