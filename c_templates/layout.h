/* What C and Rust share. The build script translates this file to Rust, so keep to its plain forms. */

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;
typedef int i32;

/* The low byte of a value's tag. The high half holds an instance's block, a function's id or a slice's depth. */
enum {
    TAG_UNDEF = 0, TAG_NIL = 1, TAG_INT = 2, TAG_FLOAT = 3, TAG_CHAR = 4, TAG_TYPE = 5, TAG_HIDE = 6,
    /* `true` or `false`: to a program the int 1 or 0, which only JSON spells differently. */
    TAG_BOOL = 7,
    /* From here on the payload points into the heap. */
    TAG_LONG = 8, TAG_VEC = 9, TAG_TAB = 10, TAG_OBJ = 11, TAG_FUN = 12, TAG_THREAD = 13, TAG_HIDEBLOCK = 14,
    TAG_SLICE = 15,
    /* Not values: how a call ended. */
    TAG_THROW = 16, TAG_UNWIND = 32,
    /* A native loop has put its registers back in its frame. The payload is the `Code` at which `vm->frame` goes on. */
    TAG_HANDED_BACK = 64,
};

enum { KIND_FREE = 0, KIND_MOVED = 1, KIND_LONG = 2, KIND_VECTOR = 3, KIND_TABLE = 4, KIND_INSTANCE = 5, KIND_OPAQUE = 6, KIND_THREAD = 7, };

enum {
    FLAG_OLD = 1,
    FLAG_WATCHED = 2,   /* storing a reference here must tell the collector */
    FLAG_FROZEN = 4,
    FLAG_SHARED = 8,    /* another vector reads these elements: copy before writing */
    FLAG_MARK = 16,
    FLAG_PERMANENT = 32,
    FLAG_OWNER = 64,    /* holds memory outside the heap */
    FLAG_JOINED = 128,  /* made by `@`, so likely to be extended by it */
};

enum { ELEMENT_BYTE = 0, ELEMENT_CHAR = 1, ELEMENT_INT = 2, ELEMENT_FLOAT = 3, ELEMENT_VALUE = 4, ELEMENT_BOOL = 5, };

/* Below this many bytes, `@` always copies its left side. */
enum { SHORT_STRING = 256, };

/* The most elements of a vector that C code builds by itself. */
enum { MOST_ITEMS = 8, };

/* A collection can wait for as long as nothing is allocated. Either is more than any budget. */
enum { POLL_FOR_COLLECTION = 1073741824, POLL_URGENTLY = 2147483647, };

/* Why the interpreter returns to its driver. */
enum { EVENT_POLL = 0, EVENT_THROW = 1, EVENT_UNWIND = 2, EVENT_CALL = 3, EVENT_FINISH = 4, EVENT_SWITCH = 5, EVENT_BLOCKED = 6, EVENT_UNDEFINED = 7, };

enum { SEEN_SLOW = 32768, NATIVE_DEPTH = 20000, DEPTH_SLACK = 64, };

/* A turn lasts so many `tick` instructions: at first as in the original, so that short programs interleave as there. */
enum { FIRST_TURN = 699, SHORT_TURNS = 64, LONG_TURN = 8000, };

/* `Vm.in_sync` is 1 in the statement of a `wait`, and this once the turn has run out there. */
enum { OVERDUE = 2, };

enum { NOT_PARKED = 2147483647, };

/* A member is a slot, the complement of a function's id, or this. */
enum { NO_MEMBER = -2147483647, };

typedef struct Value {
    u64 tag;
    i64 bits;
} Value;

typedef struct Header {
    u8 kind;
    u8 flags;
    u16 low;      /* a vector's element kind; the low bits of an instance's block */
    u32 high;     /* the low byte is the rest of the block, and the others a lazily chosen identity */
} Header;

typedef struct RawInstance {
    Header header;
    struct RawInstance *context;
    Value slots[];
} RawInstance;

typedef struct RawVector {
    Header header;
    u32 length;
    u32 capacity;
    void *data;
    void *store;  /* the counted block that `data` points into, if any */
} RawVector;

enum { LOOKUP_HASHED = 0, LOOKUP_CONSECUTIVE = 1, DIRECT_PLACES_IN_BUCKET = 8, };

/* The fields that C does not use are Rust's own: see `objects/table.rs`. */
typedef struct RawTable {
    Header header;
    Value *entries;   /* each key, and then its value; a removed key is unassigned */
    u32 length;
    u32 capacity;
    u32 *index;
    u32 buckets;
    u32 index_room;
    i64 first_key;
    u32 live;
    u32 first_live;
    u32 visited;
    u8 lookup;   /* a `LOOKUP_` constant, or the tag of all the keys if the index is direct */
    u8 is_looped;
    u8 is_general;
    u64 others[2];
} RawTable;

/* An instruction as the interpreter runs it. Registers, constants and targets are byte offsets. */
typedef struct Code {
    void *handler;
    i32 operands[4];
    u8 opcode;
    u8 heat;      /* runs through the recording handler */
    u16 seen;     /* a bit for each case that ran, and SEEN_SLOW */
    u16 results;  /* a bit for each tag produced */
    /* For a call: a bit for each function called, by the low bits of its id. For a branch: how often it jumped while it
       recorded, and above that byte how often it did not. */
    u16 ways;
} Code;

/* A handler that does what `start` does, and then what `last` does for the next instruction. `start` is the handler
   `first`, or a shorter superinstruction that begins with it. */
typedef struct Superinstruction {
    void *handler;
    void *first;
    void *start;
    void *last;
    i64 forwarded;   /* a bit for each input of `last` that must be the result of the instruction before it */
} Superinstruction;

/* What a call needs to know of a function. */
typedef struct Callable {
    Code *code;
    void *native;    /* Value (Vm *, i64 budget, RawInstance *context, Value *arguments), or null */
    void *enter;     /* what native code calls: the same, or else `RT(call)`, which takes two more arguments */
    u64 context_tag;
    u8 *subtypes;    /* a bit for each block from the first: whether it belongs to this class; null until needed */
    u32 first_subtype;
    u32 subtype_span;
    i64 arity;       /* the argument count that needs no adjustment, or -1 */
    i64 frame_bytes;
    i64 calls;
    u32 id;
    u32 parameters;
    u32 throwable;
    u32 least_arguments;   /* the counts that the interpreter may adjust by itself; none until the function has run */
    u32 most_arguments;
    u32 is_variadic;
    u32 type_name;   /* what `type` gives */
} Callable;

/* What a switch needs of a fiber. They form a ring, in the order of their turns. While one runs, the `Vm` has its
   `ip`, `frame` and `depth_left`.

   A fiber that blocks in a native loop is parked: other native loops may go straight on to it. It stays so, with
   nothing to change here, until it returns to the interpreter, its stack grows, the collector runs, or native
   code changes. */
typedef struct RawFiber {
    struct RawFiber *next;
    Code *ip;         /* null once it has ended */
    Value *frame;
    Value *stack_end;
    i64 depth_left;
    i64 is_blocked;   /* all ones if it last stopped at a `wait`, so that its turn starts with only a test */
    Value *watched;   /* the one variable that this test depends on, or null */
    Value seen;       /* what that held when the test failed */
    i64 parked_at;    /* the head of its `wait`, or NOT_PARKED */
    void *resume;     /* the native code that it is parked in */
    u8 has_run;       /* since the last collection */
} RawFiber;

/* What an access that meets several blocks has found in one of them. */
typedef struct KnownMember {
    Code *access;
    u32 block;
    i32 member;
} KnownMember;

enum { KNOWN_MEMBERS = 256, };

typedef struct Vm {
    volatile i64 poll;        /* 0, or a `POLL_` constant when a safepoint is wanted */
    volatile i64 countdown;   /* jumps and calls until the interpreter polls */
    u8 *nursery_top;
    u8 *nursery_end;
    RawInstance *globals;
    Value *constants;
    Callable *callables;
    void *builtins;           /* by builtin: the address of its entry's address */
    void *direct_externs;     /* by extern: Value (Vm *, const Value *arguments, i64 count), or null */
    void *unboxed_externs;    /* by extern: a function of its plain C arguments, or null */
    i64 ticks;
    i64 turn;
    i64 in_sync;
    i64 idle_fibers;
    i64 idle_limit;           /* the interpreter switches fibers by itself while fewer than this are idle */
    RawFiber *fiber;          /* the running one */
    Value exception;
    Code *ip;
    Value *frame;
    Value *stack_end;
    i64 depth_left;
    void *leave_with;         /* the Rust half of `rt.leave` */
    i64 warm_up;              /* how often an instruction records before it is specialized */
    Value result;
    volatile i64 running;     /* for the profiler: see src/runtime/profile.rs */
    u32 extern_running;       /* one more than the index of the extern whose C code is running, or 0 */
    Runtime rt;
    KnownMember known_members[256];
} Vm;
