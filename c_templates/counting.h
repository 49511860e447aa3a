/* Only in a build with DINO_COUNT_INSTRUCTIONS set. At exit it prints a line for each instruction that has run: its
   address, its last handler, its forwarded inputs, how often it ran, and how often it fell through to the next. */

#include <stdio.h>

#define COUNTING
#define COUNT_RUN() count_of(ip)->runs++
#define COUNT_FALL() count_of(ip)->falls_through++, count_of(ip + 1)->forwarded = dino_forwarded_inputs(ip)

i64 dino_forwarded_inputs(const Code *previous);

enum { MOST_COUNTED = 1 << 20 };

static struct Count {
    Code *code;
    void *handler;
    i64 runs, falls_through, forwarded;
} counts[MOST_COUNTED];

extern const struct HandlerName {
    void *handler;
    const char *name;
} handler_names[];

static struct Count *count_of(Code *code) {
    u64 place = (u64)code / sizeof(Code) % MOST_COUNTED;
    while (counts[place].code && counts[place].code != code) place = (place + 1) % MOST_COUNTED;
    counts[place].code = code, counts[place].handler = code->handler;
    return &counts[place];
}

__attribute__((destructor)) static void print_counts(void) {
    for (struct Count *count = counts; count < counts + MOST_COUNTED; count++) {
        if (!count->code) continue;
        const struct HandlerName *named = handler_names;
        while (named->name && named->handler != count->handler) named++;
        fprintf(stderr, "count %llu %s %lld %lld %lld\n", (u64)count->code / sizeof(Code), named->name ? named->name : "-", count->forwarded, count->runs, count->falls_through);
    }
}
