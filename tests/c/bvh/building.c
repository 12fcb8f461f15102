#include "bvh/trace.h"
#include "bvh/world.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static uint32_t judge_random_rays(const world *w, uint32_t count, uint64_t seed) {
    batch b = {0};
    add_random_rays(&b, count, &seed);
    return judge(w, &b);
}

TEST(the_tree_is_the_same_at_any_thread_count) {
    world w = {.seed = 1};
    add_triangles(&w, 30000, 0.03);
    add_balls(&w, 500, 0.01);
    add_closed_mesh(&w, 70, 0.5, 0);
    build(&w, "avx512");
    CHECK(judge_random_rays(&w, 100, 2) > 20);
    for (uint32_t threads = 2; threads < 8; threads += 3) {
        bl_pool *pool;
        bl_bvh *other;
        CHECK_OK(bl_pool_new(&pool, threads));
        CHECK_OK(bl_bvh_build(&other, w.shapes, w.count, "portable", pool));
        CHECK(other->word_count == w.bvh->word_count);
        CHECK(memcmp(other->words, w.bvh->words, other->word_count * sizeof(uint32_t)) == 0);
        bl_bvh_free(other);
        bl_pool_free(pool);
    }
    clear(&w);
}

static void shake(float *values, size_t count, size_t alike, uint64_t *seed) {
    for (size_t i = 0; i < count; i += alike) {
        float step = (float)test_uniform(seed, -0.4, 0.4);
        for (size_t k = 0; k < alike; k++) values[i + k] += step;
    }
}

TEST(a_refitted_tree_follows_its_shapes) {
    EACH_ISA(isa) {
        world group = {.seed = 3, .first_id = 100}, w = {.seed = 4};
        float *inner = add_triangles(&group, 100, 0.3);
        build(&group, *isa);
        float *outer = add_triangles(&w, 700, 0.1), *balls = add_balls(&w, 30, 0.1);
        for (int i = 0; i < 3; i++) add_instance(&w, &group);
        for (size_t i = 0; i < 300; i++) outer[9 * i] = NAN;
        build(&w, *isa);
        CHECK(judge_random_rays(&w, 100, 4) > 10);

        for (size_t i = 0; i < 300; i++) outer[9 * i] = outer[9 * i + 3];
        shake(inner, 900, 1, &w.seed);
        shake(outer, 6300, 1, &w.seed);
        shake(balls, 180, 6, &w.seed);
        shake(w.shapes[3].to_world[1], 4, 4, &w.seed);
        CHECK_OK(bl_bvh_refit(group.bvh, group.shapes, group.count, NULL));
        CHECK_OK(bl_bvh_refit(w.bvh, w.shapes, w.count, NULL));
        CHECK(judge_random_rays(&w, 400, 5) > 100);
        clear(&w);
        clear(&group);
    }
}

TEST(a_tree_is_worn_by_scattering_but_not_by_moving_whole) {
    world w = {.seed = 5};
    float *positions = add_triangles(&w, 2000, 0.02);
    build(&w, "portable");
    bl_bvh *copy;
    CHECK_OK(bl_bvh_copy(&copy, w.bvh));
    for (size_t i = 0; i < 18000; i++) positions[i] = 3 * positions[i] + 5;
    CHECK_OK(bl_bvh_refit(w.bvh, w.shapes, w.count, NULL));
    CHECK(!bl_bvh_is_worn(w.bvh));
    for (int i = 0; i < 8; i++) shake(positions, 18000, 9, &w.seed);
    CHECK_OK(bl_bvh_refit(w.bvh, w.shapes, w.count, NULL));
    CHECK(bl_bvh_is_worn(w.bvh) && !bl_bvh_is_worn(copy));
    bl_bvh_free(copy);
    clear(&w);
}

static void keep_warning(void *text, bl_log_level level, const char *message) {
    if (level == BL_LOG_WARNING) snprintf(text, BL_MESSAGE_SIZE, "%s", message);
}

TEST(unusable_primitives_are_reported_and_hide_nothing) {
    world w = {.seed = 6};
    float *p = add_triangles(&w, 400, 0.4), *balls = add_balls(&w, 4, 0.1);
    const float bad[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -1e19F};
    for (size_t i = 0; i < 100; i++) p[9 * i + i % 9] = bad[i % BL_COUNT(bad)];
    for (size_t i = 100; i < 150; i++) memcpy(p + 9 * i, p + 9 * i + 3, 3 * sizeof *p); /* no area */
    for (size_t i = 1350; i < 1440; i++) p[i] = (p[i] + 9) * 5e16F;                     /* huge, but usable */
    balls[4] = NAN;
    char warning[BL_MESSAGE_SIZE] = "";
    bl_set_log(keep_warning, warning);
    EACH_ISA(isa) {
        build(&w, *isa);
        CHECK(judge_random_rays(&w, 400, 7) > 50);
    }
    bl_set_log(NULL, NULL);
    CHECK(strstr(warning, "no ray will hit 101 primitives"));
    clear(&w);
}

TEST(coincident_primitives_make_a_shallow_tree) {
    world w = {.seed = 8};
    float *p = add_triangles(&w, 5000, 0);
    const float triangle[9] = {-1, -1, 0, 1, -1, 0, 0, 1, 0};
    for (size_t i = 0; i < 5000; i++) memcpy(p + 9 * i, triangle, sizeof triangle);
    memset(add_triangles(&w, 500, 0), 0, 500 * sizeof triangle);
    EACH_ISA(isa) {
        build(&w, *isa);
        CHECK(w.bvh->stack_need < 50);
        CHECK(judge_random_rays(&w, 100, 9) > 3);
    }
    clear(&w);
}

/* Triangles that grow geometrically make the heuristic peel off a few at a time. All of them lie round
 * the z axis, so that a ray along it fills its stack. */
static void add_funnel(world *w) {
    float *p = add_triangles(w, 3000, 0);
    for (int i = 0; i < 3000; i++, p += 9) {
        float size = (float)(1e-15 * pow(1.025, i));
        memcpy(p, (float[]){-size, -size, size, 3 * size, -size, size, -size, 3 * size, size}, 9 * sizeof *p);
    }
}

TEST(a_very_deep_tree_in_another_fits_the_stacks) {
    EACH_ISA(isa) {
        world group = {.first_id = 100}, w = {.seed = 10};
        add_funnel(&group);
        build(&group, *isa);
        add_funnel(&w);
        add_instance(&w, &group);
        memcpy(w.shapes[1].to_world, (float[3][4]){{1}, {0, 1}, {0, 0, 0.5F}}, sizeof w.shapes[1].to_world);
        w.shapes[1].to_world[0][0] = w.shapes[1].to_world[1][1] = 1e-20F;
        build(&w, *isa);
        CHECK(w.bvh->stack_need + w.bvh->group_stack_need > BL_BVH_STACK_ROOM / BL_BVH_FLIGHT);
        batch b = {0};
        while (b.count < 200) add_ray(&b, (float[]){0, 0, 0}, (float[]){0, 0, 1}, INFINITY);
        for (int coherent = 0; coherent < 2; coherent++) {
            trace(&w, &b, false, coherent);
            for (uint32_t i = 0; i < b.count; i++)
                CHECK(b.hits[BL_HIT_INSTANCE][i] == 1 && b.hits[BL_HIT_PRIMITIVE][i] == 0);
        }
        clear(&w);
        clear(&group);
    }
}

TEST(bad_shapes_are_refused_and_a_refused_refit_changes_nothing) {
    world group = {.seed = 11, .first_id = 100}, w = {.seed = 12};
    add_triangles(&group, 50, 0.5);
    build(&group, "avx2");
    add_triangles(&w, 50, 0.5);
    add_instance(&w, &group);
    build(&w, "avx2");

    bl_bvh *bvh = w.bvh;
    bl_bvh_shape bad[2] = {w.shapes[0], w.shapes[1]};
    bad[0].vertex_count--;
    CHECK_FAILS(bl_bvh_build(&bvh, bad, 2, "", NULL), BL_INVALID, "shape 0 uses vertex 149 of 149");
    CHECK(!bvh);
    CHECK_FAILS(bl_bvh_refit(w.bvh, bad, 2, NULL), BL_INVALID, "uses vertex");
    bad[0].faces = NULL;
    CHECK_FAILS(bl_bvh_build(&bvh, bad, 2, "", NULL), BL_INVALID, "neither triangles nor boxes");
    bad[0] = group.shapes[0];
    bad[0].count--;
    CHECK_FAILS(bl_bvh_refit(w.bvh, bad, 2, NULL), BL_INVALID, "kind or size has changed");
    CHECK_FAILS(bl_bvh_refit(w.bvh, bad, 1, NULL), BL_INVALID, "2 shapes to 1");
    bad[0].count++;
    memset(bad[1].to_world[2], 0, sizeof bad[1].to_world[2]);
    CHECK_FAILS(bl_bvh_refit(w.bvh, bad, 2, NULL), BL_INVALID, "no inverse");
    bad[1].group = w.bvh;
    CHECK_FAILS(bl_bvh_build(&bvh, bad, 2, "", NULL), BL_UNSUPPORTED, "group that has instances");

    CHECK(judge_random_rays(&w, 300, 13) > 10);
    clear(&w);
    clear(&group);
}

static bl_status build_and_free(void *user) {
    const world *w = user;
    bl_bvh *bvh = NULL;
    bl_bvh_scratch *scratch = NULL;
    bl_pool *pool = NULL;
    bl_status status = bl_pool_new(&pool, 2);
    if (status == BL_OK) status = bl_bvh_scratch_new(&scratch);
    if (status == BL_OK) status = bl_bvh_build(&bvh, w->shapes, w->count, "avx512", pool);
    CHECK((status == BL_OK) == (bvh != NULL));
    bl_bvh_free(bvh);
    bl_bvh_scratch_free(scratch);
    bl_pool_free(pool);
    return status;
}

TEST(building_survives_any_failed_allocation) {
    world w = {.seed = 14};
    add_triangles(&w, 600, 0.1);
    add_balls(&w, 10, 0.1);
    test_fail_each_allocation(build_and_free, &w, 1);
    add_triangles(&w, 9000, 0.1); /* enough for several tasks */
    test_fail_each_allocation(build_and_free, &w, 97);
    clear(&w);
}

TEST(a_tree_of_too_many_primitives_is_refused) {
    const float box[6] = {0};
    const bl_bvh_shape huge = {.count = UINT32_MAX, .boxes = box};
    bl_bvh *bvh;
    CHECK_FAILS(bl_bvh_build(&bvh, &huge, 1, "", NULL), BL_UNSUPPORTED, "too many for one tree");
}
