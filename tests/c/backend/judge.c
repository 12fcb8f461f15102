#include "judge.h"

#include "ir/eval.h"
#include "ir/interpret.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "support/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROOM = 1 << 17 }; /* for one buffer; a multiple of any page size */

size_t all_targets(bl_target out[MOST_TARGETS]) {
    static const char *const names[MOST_TARGETS] = {"avx512", "avx2", "sse4", "neon"};
    size_t count = 0;
    const char *only = getenv("BACKLIGHT_ISA");
    for (size_t i = 0; i < MOST_TARGETS; i++)
        if (!only || strcmp(only, names[i]) == 0) count += bl_target_find(&out[count], names[i]) == BL_OK;
    CHECK(count > 0);
    setenv("BACKLIGHT_VERIFY", "1", true);
    return count;
}

bl_func *parse(bl_module *module, const char *text) {
    if (bl_module_parse(module, "test", text, strlen(text)) != BL_OK) FAIL("%s\n%s", bl_last_error(), text);
    bl_func *func = module->funcs.items[module->funcs.count - 1];
    if (bl_func_verify(func, "the test") != BL_OK) FAIL("%s\n%s", bl_last_error(), text);
    return func;
}

uint64_t edge(bl_type type, uint32_t i) {
    static const double reals[EDGES] = {
        0,         -0.0,    1,      -1,      0.5,     -0.5,  1.5,    2.5,    -0.999,         127.5,
        -128.5,    255.9,   256,    32768,   -32769,  65519, 65520,  0x1p31, -0x1p31 - 0.5,  0x1p32,
        0x1p63,    -0x1p63, 0x1p64, 0x1p-24, 0x1p-25, 1e-40, 1e-310, 1e300,  0x1.00200001p0, INFINITY,
        -INFINITY, NAN};
    if (bl_is_float(type)) return bl_bits_of_double(type, reals[i]);
    uint64_t top = bl_all_ones(type) / 2 + 1;
    /* The last three round differently if they are rounded twice on the way to a float. */
    uint64_t special[] = {top,
                          top - 1,
                          top + 1,
                          31,
                          32,
                          33,
                          63,
                          64,
                          0x9e3779b97f4a7c15,
                          0x1000001,
                          0x8000008000000001,
                          0x4000004000000001};
    return i < BL_COUNT(special) ? special[i] : (uint64_t)i - 22;
}

uint64_t seed_count(uint64_t usual) {
    const char *wanted = getenv("BACKLIGHT_TEST_SEEDS");
    return wanted ? strtoull(wanted, NULL, 10) : usual;
}

void subject_new(subject *s, const char *text) {
    *s = (subject){.text = text};
    s->func = parse(&s->module, text);
    s->count = all_targets(s->targets);
    for (size_t i = 0; i < s->count; i++)
        if (bl_program_compile(&s->programs[i], &s->targets[i], &s->func, 1, (bl_span){0}, NULL) != BL_OK)
            FAIL("%s: %s\n%s", s->targets[i].isa, bl_last_error(), text);
}

void subject_clear(subject *s) {
    for (size_t i = 0; i < s->count; i++) bl_program_free(s->programs[i]);
    bl_module_clear(&s->module);
}

typedef struct outcome {
    bl_span buffers[MOST_BUFFERS];
    bl_launch launch;
    uint64_t results[MOST_RESULTS];
} outcome;

/* The sanitizers cannot see what generated code touches, but the processor can. */
static char *guarded_end(size_t slot) {
    static char *ends[2 * MOST_BUFFERS];
    if (!ends[slot]) {
        char *pages = mmap(NULL, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(pages != MAP_FAILED && mprotect(pages + ROOM, ROOM, PROT_NONE) == 0);
        ends[slot] = pages + ROOM;
    }
    return ends[slot];
}

static void prepare(outcome *o, const trial *t, size_t first_slot) {
    *o = (outcome){.launch = {.buffers = o->buffers, .buffer_count = MOST_BUFFERS}};
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        size_t size = t->buffers[i].size;
        CHECK(size <= ROOM);
        if (size)
            o->buffers[i] =
                (bl_span){memcpy(guarded_end(first_slot + i) - size, t->buffers[i].data, size), size};
    }
}

size_t first_difference(bl_span a, bl_span b, bl_type type) {
    size_t at = 0, size = bl_type_size(type);
    if (a.size == 0 || memcmp(a.data, b.data, a.size) == 0) return a.size;
    for (; at < a.size; at += size) {
        uint64_t x = 0, y = 0;
        memcpy(&x, (char *)a.data + at, size);
        memcpy(&y, (char *)b.data + at, size);
        if (!test_same_bits(type, x, y)) break;
    }
    return at;
}

bool same_fault(bl_fault a, bl_fault b) {
    bool same_file =
        a.place.file && b.place.file ? strcmp(a.place.file, b.place.file) == 0 : a.place.file == b.place.file;
    return a.happened == b.happened && a.element == b.element && a.index == b.index && a.size == b.size &&
           a.place.line == b.place.line && same_file;
}

static void compare(const subject *s, const char *isa, const trial *t, const outcome *want,
                    const outcome *got) {
    for (uint32_t i = 0; i < s->func->signature.result_count; i++)
        if (!test_same_bits(s->func->signature.results[i], want->results[i], got->results[i]))
            FAIL("%s: result %u is %#lx, not %#lx\n%s", isa, i, got->results[i], want->results[i], s->text);
    for (size_t i = 0; i < MOST_BUFFERS; i++) {
        bl_type type = i == MOST_BUFFERS - 1 && bl_is_float(t->float_output) ? t->float_output : BL_I8;
        size_t at = first_difference(want->buffers[i], got->buffers[i], type);
        if (at < want->buffers[i].size) FAIL("%s: buffer %zu differs at byte %zu\n%s", isa, i, at, s->text);
    }
    for (size_t i = 0; i < BL_TAPE_COUNT; i++) {
        bl_tape a = want->launch.tapes[i], b = got->launch.tapes[i];
        size_t used = a.start ? a.next - a.start : 0;
        if (used != (size_t)(b.start ? b.next - b.start : 0) || (used && memcmp(a.start, b.start, used) != 0))
            FAIL("%s: tape %zu differs\n%s", isa, i, s->text);
    }
    bl_fault a = want->launch.fault, b = got->launch.fault;
    if (!same_fault(a, b))
        FAIL("%s: the fault is index %u of %u in element %u, not %u of %u in %u\n%s", isa, b.index, b.size,
             b.element, a.index, a.size, a.element, s->text);
}

void judge(const subject *s, trial *t) {
    outcome want, got;
    prepare(&want, t, 0);
    CHECK_OK(bl_interpret(want.results, s->func, t->args, &want.launch));
    for (size_t i = 0; i < s->count; i++) {
        prepare(&got, t, MOST_BUFFERS);
        CHECK_OK(bl_program_run(got.results, s->programs[i], 0, t->args, &got.launch));
        compare(s, s->targets[i].isa, t, &want, &got);
        bl_launch_clear(&got.launch);
    }
    memcpy(t->results, want.results, sizeof t->results);
    t->fault = want.launch.fault;
    bl_launch_clear(&want.launch);
}
