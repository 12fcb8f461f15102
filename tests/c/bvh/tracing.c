#include "bvh/trace.h"
#include "bvh/world.h"

#include <float.h>
#include <math.h>

/* Random rays, then camera rays. Returns the number of hits. */
static uint32_t judge_both_kinds(const world *w, uint64_t seed) {
    batch scattered = {0}, camera = {0};
    add_random_rays(&scattered, 301, &seed);
    for (int i = 0; i < 4; i++) add_camera_rays(&camera, i < 3 ? 64 : 22, 0.003 * (1 + 9 * i), &seed);
    return judge(w, &scattered) + judge(w, &camera);
}

TEST(triangles_are_hit_as_brute_force_says) {
    world w = {.seed = 1, .first_id = 70};
    add_triangles(&w, 1500, 0.15);
    add_triangles(&w, 0, 0);
    add_triangles(&w, 5, 2);
    add_closed_mesh(&w, 20, 0.4, 0.1);
    EACH_ISA(isa) {
        build(&w, *isa);
        CHECK(judge_both_kinds(&w, 2) > 150);
    }
    clear(&w);
}

TEST(trees_of_every_small_size_work) {
    EACH_ISA(isa) {
        uint32_t hits = 0;
        for (uint32_t count = 0; count < 70; count += 1 + count / 18) {
            world w = {.seed = count};
            if (count) add_triangles(&w, count - 1, 1);
            if (count % 3 == 1) add_balls(&w, 1 + count / 4, 0.3);
            build(&w, *isa);
            hits += judge_both_kinds(&w, count);
            clear(&w);
        }
        CHECK(hits > 2000);
    }
}

TEST(the_callers_primitives_are_hit_among_triangles) {
    world w = {.seed = 3};
    add_balls(&w, 300, 0.06);
    add_triangles(&w, 400, 0.2);
    add_balls(&w, 3, 0.3);
    EACH_ISA(isa) {
        build(&w, *isa);
        CHECK(judge_both_kinds(&w, 4) > 150);
    }
    clear(&w);
}

TEST(instances_show_their_group) {
    EACH_ISA(isa) {
        world group = {.seed = 5, .first_id = 100}, w = {.seed = 6};
        add_triangles(&group, 150, 0.3);
        add_balls(&group, 10, 0.1);
        build(&group, *isa);
        for (int i = 0; i < 20; i++) add_instance(&w, &group);
        add_triangles(&w, 100, 0.3);
        build(&w, *isa);
        CHECK(judge_both_kinds(&w, 7) > 150);
        clear(&w);
        clear(&group);
    }
}

/* From a point inside, to a vertex or to a point on an edge. */
static void add_ray_at_seam(batch *b, const bl_bvh_shape *mesh, size_t corner, const float eye[3],
                            float along) {
    const float *p = mesh->positions + (size_t)3 * mesh->faces[corner];
    const float *q = mesh->positions + (size_t)3 * mesh->faces[corner / 3 * 3 + (corner + 1) % 3];
    float direction[3];
    for (int axis = 0; axis < 3; axis++)
        direction[axis] = (p[axis] - eye[axis]) + along * (q[axis] - p[axis]);
    add_ray(b, eye, direction, INFINITY);
}

static void check_no_ray_escapes(world *w, double radius, double centre) {
    const bl_bvh_shape *mesh = &w->shapes[0];
    for (size_t corner = 0; corner < (size_t)3 * mesh->count; corner += 8) {
        batch b = {0};
        float eye[3];
        double wander = corner % 32 ? 0.5 * radius : 0; /* from the very centre, directions have zeros */
        for (int axis = 0; axis < 3; axis++)
            eye[axis] = (float)(centre + test_uniform(&w->seed, -wander, wander));
        for (size_t i = 0; i < 512; i++)
            add_ray_at_seam(&b, mesh, corner + i / 64, eye, i % 64 ? (float)pow(0.75, (double)(i % 64)) : 0);
        batch packets = b, shadows = b;
        trace(w, &b, false, false);
        trace(w, &packets, false, true);
        trace(w, &shadows, true, false);
        for (uint32_t i = 0; i < b.count; i++) {
            if (b.hits[BL_HIT_SHAPE][i] == MISS || shadows.hits[BL_HIT_SHAPE][i] == MISS)
                FAIL("ray %u escaped by corner %zu at radius %g", i, corner, radius);
            check_same_hit(&b, i, &packets, i);
        }
    }
}

TEST(no_ray_escapes_a_closed_mesh_by_an_edge_or_a_vertex) {
    const double places[][2] = {{1, 0}, {1, 700}, {1e-8, 0}, {1e15, -3e15}};
    for (size_t i = 0; i < BL_COUNT(places); i++) {
        world w = {.seed = 8};
        add_closed_mesh(&w, 12, places[i][0], places[i][1]);
        EACH_ISA(isa) {
            build(&w, *isa);
            check_no_ray_escapes(&w, places[i][0], places[i][1]);
        }
        clear(&w);
    }
}

/* Here every edge lies in the face of a flat box, and rays come from near and from very far. */
TEST(no_ray_passes_between_the_tiles_of_a_floor) {
    world w = {.seed = 9};
    float *p = add_triangles(&w, 2 * 16 * 16, 0);
    for (int i = 0; i < 6 * 16 * 16; i++) {
        int column = i / 6 % 16 + (0x16 >> i % 6 & 1), row = i / 96 + (0x34 >> i % 6 & 1);
        *p++ = (float)(column - 8), *p++ = (float)(row - 8), *p++ = 0;
    }
    EACH_ISA(isa) {
        build(&w, *isa);
        for (int round = 0; round < 40; round++) {
            batch b = {0};
            while (b.count < 512) {
                float origin[3], direction[3];
                for (int axis = 0; axis < 3; axis++) {
                    float target = axis < 2 ? (float)(test_random(&w.seed) % 13) - 6 : 0;
                    direction[axis] = (float)(test_uniform(&w.seed, 0.3, 1) * pow(10, round % 8 - 2));
                    if (test_random(&w.seed) % 2) direction[axis] *= axis < 2 && round % 3 == 0 ? 0 : -1;
                    origin[axis] = target - direction[axis];
                }
                add_ray(&b, origin, direction, INFINITY);
            }
            trace(&w, &b, false, false);
            for (uint32_t i = 0; i < b.count; i++) CHECK(b.hits[BL_HIT_SHAPE][i] == 0);
        }
    }
    clear(&w);
}

/* Every triangle is there twice, so that each hit is a tie. */
TEST(a_hit_depends_on_its_ray_alone) {
    world w = {0};
    for (int copy = 0; copy < 2; copy++) w.seed = 10, add_triangles(&w, 2000, 0.3);
    add_balls(&w, 20, 0.1);
    batch all = {0};
    for (int i = 0; i < 6; i++) add_camera_rays(&all, 64, 0.01, &w.seed);
    add_random_rays(&all, 128, &w.seed);
    EACH_ISA(isa) {
        build(&w, *isa);
        trace(&w, &all, false, true);
        for (uint32_t i = 0; i < all.count; i++) {
            batch one = {.count = 1};
            for (int c = 0; c < BL_RAY_COLUMNS; c++) one.rays[c][0] = all.rays[c][i];
            trace(&w, &one, false, i % 2);
            check_same_hit(&all, i, &one, 0);
        }
    }
    clear(&w);
}

TEST(a_ray_that_makes_no_sense_misses_and_disturbs_no_other) {
    world w = {.seed = 11};
    add_closed_mesh(&w, 10, 1, 0);
    const float origin[3] = {0.1F, 0.2F, 0.3F}, direction[3] = {0.3F, 0.4F, 1};
    batch b = {0};
    for (int i = 0; i < 64; i++) add_ray(&b, origin, direction, FLT_MAX);
    for (size_t c = 0; c < BL_RAY_COLUMNS; c++) {
        b.rays[c][1 + 2 * c] = NAN;
        b.rays[c][21 + 2 * c] = -INFINITY;
    }
    for (int axis = 0; axis < 3; axis++) b.rays[BL_RAY_DIRECTION + axis][15] = 0;
    b.rays[BL_RAY_LIMIT][17] = 0;
    b.rays[BL_RAY_ORIGIN][19] = FLT_MAX;
    EACH_ISA(isa) {
        build(&w, *isa);
        for (int mode = 0; mode < 3; mode++) {
            trace(&w, &b, mode == 1, mode == 2);
            for (uint32_t i = 0; i < b.count; i++)
                CHECK(b.hits[BL_HIT_SHAPE][i] == (i % 2 && i < 35 ? MISS : 0));
        }
        trace(&w, &(batch){0}, false, true);
    }
    clear(&w);
}

/* The stream takes over from a packet that gives up, so only a direct call shows that packets do the work. */
TEST(a_pixels_rays_make_a_packet_whatever_the_skipped_ones_hold) {
    world w = {.seed = 13};
    add_triangles(&w, 3000, 0.2);
    build(&w, "portable");
    bl_bvh_scratch *scratch;
    CHECK_OK(bl_bvh_scratch_new(&scratch));
    int packets = 0, hits = 0;
    for (int round = 0; round < 30; round++) {
        batch b = {0};
        add_camera_rays(&b, 64 - round, 0.002, &w.seed);
        uint64_t live = 0;
        for (uint32_t i = 0; i < b.count; i++)
            if (b.rays[BL_RAY_LIMIT][i] > 0) live |= (uint64_t)1 << i;
            else b.rays[i % BL_RAY_LIMIT][i] = NAN;
        hits += (int)judge(&w, &b);
        bl_bvh_query query = {
            .rays = (const float *)b.rays, .hits = (uint32_t *)b.hits, .stride = STRIDE, .count = b.count};
        packets += bl_bvh_packet_portable(w.bvh, &query, 0, live, scratch->stacks);
    }
    CHECK(packets >= 27 && hits > 500);
    bl_bvh_scratch_free(scratch);
    clear(&w);
}

TEST(every_instruction_set_gives_the_same_bits) {
    world w = {.seed = 14};
    add_triangles(&w, 2000, 0.3);
    batch b = {0};
    add_camera_rays(&b, 128, 0.01, &w.seed);
    add_random_rays(&b, 384, &w.seed);
    build(&w, "portable");
    CHECK(judge(&w, &b) > 200);
    EACH_ISA(isa) {
        batch other = b;
        build(&w, *isa);
        trace(&w, &other, false, true);
        for (uint32_t i = 0; i < b.count; i++) check_same_hit(&b, i, &other, i);
    }
    clear(&w);
}

static bl_status refuse(void *user, bl_bvh_candidates *candidates) {
    (void)user, (void)candidates;
    return bl_fail(BL_CANCELLED, "the callback refused");
}

TEST(a_query_fails_as_its_callback_does) {
    world w = {.seed = 12};
    add_balls(&w, 100, 0.2);
    build(&w, "avx512");
    batch b = {0};
    add_random_rays(&b, 200, &w.seed);
    bl_bvh_scratch *scratch;
    CHECK_OK(bl_bvh_scratch_new(&scratch));
    bl_bvh_query query = {
        .rays = (const float *)b.rays, .hits = (uint32_t *)b.hits, .stride = STRIDE, .count = b.count};
    CHECK_FAILS(bl_bvh_trace(w.bvh, &query, scratch), BL_INVALID, "no `intersect`");
    query.intersect = refuse;
    CHECK_FAILS(bl_bvh_trace(w.bvh, &query, scratch), BL_CANCELLED, "the callback refused");
    query.count = 1;
    b.rays[BL_RAY_LIMIT][0] = 0;
    CHECK_OK(bl_bvh_trace(w.bvh, &query, scratch));
    bl_bvh_scratch_free(scratch);
    clear(&w);
}
