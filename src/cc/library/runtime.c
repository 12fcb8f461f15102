/* What derivatives call. It is compiled into each program that has any, and needs only the C library. */
#include "cc/library/library.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RUNTIME(result, name, ...) \
    result run_##name(__VA_ARGS__) __asm__("bl.run." #name); \
    result run_##name(__VA_ARGS__)
#define RARE __attribute__((noinline, cold))

enum { MIN_BLOCK = 1 << 14, MAX_BLOCK = 1 << 24 };

typedef struct cc_block {
    struct cc_block *older;
    size_t size;
} cc_block;

/* Deallocators take a pointer and up to two more words. */
typedef void releaser(void *, uint64_t, uint64_t);

typedef struct cc_release {
    struct cc_release *older;
    releaser *function;
    void *memory;
    uint64_t second, third;
} cc_release;

typedef struct cc_change {
    struct cc_change *older;
    void *place;
    size_t size;
    char bytes[];
} cc_change;

RUNTIME(RARE _Noreturn void, stop, const char *why) {
    fprintf(stderr, "backlight: cannot differentiate: %s\n", why);
    abort();
}

RUNTIME(void *, needed, void *memory) {
    if (!memory) run_stop("out of memory");
    return memory;
}

/* --- Memory that lasts as long as the tape --- */

RUNTIME(RARE void, grow, cc_tape *tape, uint64_t order, uint64_t bytes) {
    cc_stack *stack = &tape->stacks[order];
    size_t used = (uintptr_t)stack->next - (uintptr_t)stack->start, size = 2 * (used + bytes) + MIN_BLOCK;
    bool is_first = stack->start == tape->first;
    stack->start = run_needed(realloc(is_first ? NULL : stack->start, size));
    if (is_first) memcpy(stack->start, tape->first, used);
    stack->next = stack->start + used;
    stack->end = stack->start + size;
}

RUNTIME(RARE void, add_block, cc_tape *tape, uint64_t bytes) {
    size_t size = tape->blocks ? 2 * tape->blocks->size : MIN_BLOCK;
    size = size > MAX_BLOCK ? MAX_BLOCK : size;
    size = size < bytes ? bytes : size;
    cc_block *block = run_needed(malloc(sizeof *block + size));
    *block = (cc_block){tape->blocks, size};
    tape->blocks = block;
    tape->unused = (char *)(block + 1);
    tape->unused_end = tape->unused + size;
}

RUNTIME(__attribute__((malloc)) void *, take, cc_tape *tape, uint64_t bytes) {
    bytes = bytes / 16 * 16 + 16;
    if (bytes > (uintptr_t)tape->unused_end - (uintptr_t)tape->unused) run_add_block(tape, bytes);
    tape->unused += bytes;
    return tape->unused - bytes;
}

RUNTIME(void, defer, cc_tape *tape, releaser *function, void *memory, uint64_t second, uint64_t third) {
    cc_release *release = run_take(tape, sizeof *release);
    *release = (cc_release){tape->releases, function, memory, second, third};
    tape->releases = release;
}

/* These bytes are about to be undone, and must be as they are now when the call returns. */
RUNTIME(void, note, cc_tape *tape, void *place, uint64_t size) {
    cc_change *change = run_take(tape, sizeof *change + size);
    *change = (cc_change){tape->changes, place, size};
    memcpy(change->bytes, place, size);
    tape->changes = change;
}

/* --- The tape's life --- */

RUNTIME(cc_tape *, open, cc_tape *tape) {
    memset(tape, 0, __builtin_offsetof(cc_tape, first));
    tape->stacks[0] = (cc_stack){tape->first, tape->first + sizeof tape->first, tape->first};
    return tape;
}

RUNTIME(cc_tape *, create, uint64_t fingerprint) {
    cc_tape *tape = run_open(run_needed(malloc(sizeof *tape)));
    tape->fingerprint = fingerprint | 1;
    return tape;
}

RUNTIME(cc_tape *, resume, cc_tape *tape, uint64_t fingerprint) {
    if (!tape || tape->fingerprint != (fingerprint | 1))
        run_stop("__enzyme_reverse needs the function, the activities and the shadows that made its tape");
    if (!tape->recorded) tape->recorded = tape->stacks[0].next;
    tape->stacks[0].next = tape->recorded;
    return tape;
}

RUNTIME(void, close, cc_tape *tape) {
    for (cc_change *c = tape->changes; c; c = c->older) memcpy(c->place, c->bytes, c->size);
    for (cc_release *r = tape->releases; r; r = r->older) r->function(r->memory, r->second, r->third);
    for (cc_block *block = tape->blocks, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    for (int order = 0; order < CC_MAX_ORDER; order++)
        if (tape->stacks[order].start && tape->stacks[order].start != tape->first)
            free(tape->stacks[order].start);
    if (tape->fingerprint) free(tape);
}

/* --- Bytes --- */

RUNTIME(void, copy, void *to, const void *from, uint64_t size) { memcpy(to, from, size); }
RUNTIME(void, move, void *to, const void *from, uint64_t size) { memmove(to, from, size); }
RUNTIME(void, fill, void *to, uint8_t byte, uint64_t size) { memset(to, byte, size); }
