/* What a fit refuses, and that a failure changes nothing. */
#include "studio.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define GREY COLOUR(0.5f, 0.5f, 0.5f)

TEST(bad_parameters_are_named) {
    studio s;
    studio_open(&s, "wall.reflectence.value", 3, GREY);
    CHECK_FAILS(studio_begin(&s), BL_INVALID, WALL);
    CHECK(!s.fit);
    s.param.key = "wal.*.value";
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "matches no parameter; the nearest is");
    s.param.key = "varnish.eta";
    CHECK_FAILS(studio_begin(&s), BL_UNSUPPORTED, "\"varnish.eta\" cannot be fitted");
    s.param.key = "*.eta";
    CHECK_FAILS(studio_begin(&s), BL_UNSUPPORTED, "only parameters without a gradient");
    s.param.key = WALL;
    studio_start_at(&s, 0.1f, 1.5f, 0.1f);
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "cannot start at 1.5");
    studio_start_at(&s, 0.1f, NAN, 0.1f);
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "must be finite");
    s.param.start_count = 2;
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "has 2 numbers, but needs 1 or 3");
    s.options.param_count = 0;
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "at least one parameter");
    CHECK_NEAR(&s, GREY, 0);
    studio_close(&s);
}

TEST(bad_targets_and_options_are_named) {
    studio s;
    studio_open(&s, WALL, 2, COLOUR(0.5f, 0));
    studio_start_at(&s, 0, 0, 0);
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "masks out every pixel");
    s.pixels[2 * (2 * SIDE + 3)] = INFINITY;
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "photo is not finite at pixel (3, 2)");
    s.image.height = 4;
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "photo is 8 x 4 pixels, but sensor 0 makes 8 x 8");
    s.options.target_count = 0;
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "one target for each sensor");
    s.options.rate = -1;
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "the rate is -1");
    s.options.loss = BL_LOSS_COUNT;
    CHECK_FAILS(studio_begin(&s), BL_INVALID, "no loss number");
    CHECK_NEAR(&s, GREY, 0);
    studio_close(&s);
}

TEST(a_loss_that_overflows_moves_nothing) {
    studio s;
    studio_open(&s, WALL, 3, COLOUR(1e30f, 0, 0));
    CHECK_OK(studio_begin(&s));
    CHECK_FAILS(bl_fit_step(s.fit), BL_INVALID, "not finite at step 1");
    CHECK(bl_fit_peek(s.fit)->step == 0);
    CHECK_NEAR(&s, GREY, 0);
    studio_close(&s);
}

/* Opens a fit of four steps whose every step uses all of the state, and gives its undisturbed result. */
static void open_short_fit(studio *s, float result[3]) {
    studio_open(s, WALL, 3, COLOUR(0.3f, 0.5f, 0.6f));
    studio_start_at(s, 0.35f, 0.45f, 0.55f);
    s->options.steps = 4, s->options.loss = BL_LOSS_L1;
    studio_run(s);
    CHECK_FAILS(bl_fit_step(s->fit), BL_INVALID, "all its 4 steps");
    memcpy(result, studio_values(s), 3 * sizeof(float));
}

static bool stop_at(void *limit, double fraction) { return fraction < *(double *)limit; }

TEST(a_stopped_step_leaves_no_trace) {
    studio s;
    float result[3];
    open_short_fit(&s, result);
    /* The second step renders from 2/8 to 3/8 of the fit, and differentiates from there to 4/8. */
    for (int eighth = 2; eighth < 4; eighth++) {
        double limit = 2;
        s.options.progress = stop_at, s.options.user = &limit;
        CHECK_OK(studio_begin(&s));
        studio_step(&s, 1);
        limit = eighth / 8.0;
        CHECK(bl_fit_step(s.fit) == BL_CANCELLED);
        limit = 2;
        studio_step(&s, 3);
        CHECK_NEAR(&s, result, 0);
    }
    studio_close(&s);
}

/* The scene outlives the failures, or each would cost a compile. So this heap fails only when armed. */
static atomic_long countdown = -1, live_blocks;

static void *allocate(void *user, size_t size) {
    (void)user;
    void *memory = NULL;
    if (countdown-- == 0 || posix_memalign(&memory, 64, size)) return NULL;
    live_blocks++;
    return memset(memory, 0, size);
}

static void release(void *user, void *memory) {
    (void)user;
    live_blocks--;
    free(memory);
}

/* Fails ever later allocations until the call gets through. */
static void persist(bl_status (*call)(studio *), studio *s) {
    for (long n = 0;; n += 1 + n / 32) {
        countdown = n;
        bl_status status = call(s);
        countdown = -1;
        if (status == BL_OK) return;
        if (status != BL_NO_MEMORY) FAIL("failing allocation %ld gave: %s", n, bl_last_error());
    }
}

static bl_status step(studio *s) { return bl_fit_step(s->fit); }
static bl_status save(studio *s) { return bl_fit_save(s->fit, test_path("starved")); }
static bl_status resume(studio *s) { return bl_fit_resume(s->fit, test_path("starved")); }

TEST(failed_allocations_leave_no_trace) {
    bl_set_allocator(&(bl_allocator){allocate, release, NULL});
    studio s;
    float result[3];
    open_short_fit(&s, result);
    bl_status (*const calls[])(studio *) = {studio_begin, step, step, save, studio_begin, resume, step, step};
    for (size_t i = 0; i < BL_COUNT(calls); i++) persist(calls[i], &s);
    CHECK_NEAR(&s, result, 0);
    studio_close(&s);
    bl_set_allocator(NULL);
    CHECK(live_blocks == 0);
}
