/* A kernel that is cut, and driven as cut.h says, must do what it does whole. */
#include "support.h"

#include "ir/interpret.h"
#include "passes/cut.h"

#include <string.h>

enum { OUTPUT = 1, QUEUE, NEXT, FINISHED, COUNTS, HANDLES };
enum { STRIDE = 24, BLOCK = 8, ELEMENTS = 100, MAX_COLUMNS = 32 };

/* The driver answers every call with this. */
static uint32_t answer(uint32_t x) { return x % 2 ? 3 * x + 1 : x / 2; }

static const char answer_text[] = "func @ask(%x: i32) -> i32 {\n %odd: bool = convert %x\n"
                                  " %t: i32 = imul %x, 3\n %up: i32 = iadd %t, 1\n %down: i32 = lshr %x, 1\n"
                                  " %y: i32 = select %odd, %up, %down\n return %y\n}";

/* Values of every size live across both cuts, round the loop and past it. */
static const char looping[] =
    "func @f(%i: i32) {\n %out: mem = buffer private 1\n %first: i32 = iadd %i, 1\n"
    " %small: bool = ult %i, 50\n %wide: f64 = convert %i\n"
    " %end: i32, %total: f64 = loop (%x: i32 = %first, %sum: f64 = 0.1:f64) {\n"
    "  %early: f32 = convert %x\n  %y: i32 = call @ask(%x)\n  %byte: i8 = convert %y\n"
    "  %z: i32 = call @ask(%y)\n  %a: f64 = convert %early\n  %b: f64 = convert %byte\n"
    "  %c: f64 = select %small, %a, %b\n  %next: f64 = fma %sum, 0.7:f64, %c\n"
    "  %again: bool = ult 4, %z\n  yield %again, %z, %next\n }\n"
    " %last: f64 = convert %end\n %r: f64 = fma %wide, %last, %total\n store %out[%i], %r\n return\n}";

static const char straight[] = "func @f(%i: i32) {\n %out: mem = buffer private 1\n %y: i32 = call @ask(%i)\n"
                               " %z: i32 = call @ask(%y)\n %s: i32 = isub %z, %i\n %r: f64 = convert %s\n"
                               " store %out[%i], %r\n return\n}";

typedef struct rig {
    bl_module module;
    bl_func *kernel;
    bl_wavefront wavefront;
    bool as_card; /* two queues, in blocks, and the elements backwards */
    double output[ELEMENTS];
    uint32_t queue[MAX_COLUMNS * STRIDE], next[MAX_COLUMNS * STRIDE], finished[MAX_COLUMNS * STRIDE],
        counts[2];
} rig;

static void cut(void *user) {
    rig *r = user;
    bl_queues in_place = {QUEUE, QUEUE, FINISHED, COUNTS, STRIDE, false};
    bl_queues in_turn = {QUEUE, NEXT, FINISHED, COUNTS, BLOCK, true};
    r->wavefront = bl_cut_kernel(&r->module, r->kernel, r->as_card ? in_turn : in_place);
}

static void run(rig *r, const bl_func *func, uint64_t first, uint64_t end) {
    bl_span table[HANDLES] = {
        [OUTPUT] = {r->output, sizeof r->output},
        [QUEUE] = {r->queue, sizeof(uint32_t) * STRIDE * r->wavefront.columns},
        [NEXT] = {r->next, sizeof(uint32_t) * STRIDE * r->wavefront.columns},
        [FINISHED] = {r->finished, sizeof(uint32_t) * STRIDE * r->wavefront.finished_columns},
        [COUNTS] = {r->counts, sizeof r->counts}};
    bl_launch launch = {.buffers = table, .buffer_count = HANDLES};
    if (!r->as_card) CHECK_OK(bl_interpret(NULL, func, (uint64_t[]){first, end}, &launch));
    for (uint64_t i = end; r->as_card && i > first; i--)
        CHECK_OK(bl_interpret(NULL, func, (uint64_t[]){i - 1, i}, &launch));
    CHECK_OK(bl_launch_check(&launch));
}

static uint32_t *word_of(rig *r, uint32_t entry, uint32_t column) {
    if (!r->as_card) return &r->queue[column * STRIDE + entry];
    return &r->queue[(entry / BLOCK * r->wavefront.columns + column) * BLOCK + entry % BLOCK];
}

static void drive(rig *r) {
    const bl_wavefront *w = &r->wavefront;
    for (uint32_t next = 0; next < ELEMENTS || r->counts[0];) {
        uint32_t end = BL_MIN(next + STRIDE - r->counts[0], ELEMENTS);
        run(r, w->start, next, end);
        next = end;
        uint32_t count = r->counts[0];
        r->counts[0] = r->counts[1] = 0;
        if (r->as_card) memcpy(r->queue, r->next, sizeof r->queue);
        for (const bl_cut *c = w->cuts.items; c < w->cuts.items + w->cuts.count; c++) {
            for (uint32_t i = 0; i < count; i++)
                *word_of(r, i, c->answer) = answer(*word_of(r, i, c->request));
            run(r, c->resume, 0, count);
        }
        run(r, w->finish, 0, r->counts[1]);
    }
}

static void check_cut(const char *text, uint32_t width, bool as_card) {
    rig whole = {0}, r = {.as_card = as_card};
    bl_func *kernel = parse(&whole.module, text);
    parse(&whole.module, answer_text);
    for (uint32_t i = 0; i < ELEMENTS; i++) run(&whole, kernel, i, 0);

    r.kernel = parse(&r.module, text);
    CHECK_OK(bl_protect(cut, &r));
    bl_wavefront *w = &r.wavefront;
    CHECK(w->cuts.count == 2 && w->columns <= MAX_COLUMNS);
    bl_func **stages[] = {&w->start, &w->cuts.items[0].resume, &w->cuts.items[1].resume, &w->finish};
    for (size_t i = 0; i < BL_COUNT(stages); i++) {
        CHECK_OK(legalise(*stages[i]));
        CHECK_OK(vectorise(stages[i], *stages[i], width));
    }
    drive(&r);
    CHECK(whole.output[ELEMENTS - 1] != 0);
    assert_memory_equal(r.output, whole.output, sizeof r.output);
    bl_module_clear(&whole.module), bl_module_clear(&r.module);
}

TEST(a_cut_loop_does_what_it_did_whole) {
    for (uint32_t width = 1; width <= 16; width *= 4) check_cut(looping, width, false);
}

TEST(with_two_queues_the_order_of_the_elements_does_not_matter) { check_cut(looping, 1, true); }

TEST(a_kernel_without_a_loop_can_be_cut) { check_cut(straight, 8, false); }

TEST(a_call_under_a_branch_is_refused) {
    rig r = {0};
    r.kernel = parse(&r.module, "func @f(%i: i32) {\n %c: bool = ult %i, 5\n if %c {\n"
                                " %y: i32 = call @ask(%i) at \"k.c\":3\n }\n return\n}");
    CHECK_FAILS(bl_protect(cut, &r), BL_UNSUPPORTED, "k.c:3: ask must be called on every trip");
    bl_module_clear(&r.module);
}
