/* Kernels given as text, against closed forms. */
#include "array/graph/graph.h"
#include "support/harness.h"

#include <backlight/array_runtime.h>
#include <backlight/kernel.h>
#include <math.h>
#include <string.h>

#define HEAD "func @kernel(%x: i32, %y: i32, %z: i32, %w: i32, "
#define MEMORY(array, shadow_) {.data = (array), .size = sizeof(array), .shadow = (shadow_)}

static bl_status run(const char *text, bl_kernel_launch launch) {
    bl_ir_kernel *kernel;
    BL_TRY(bl_ir_kernel_new(&kernel, text, strlen(text), false));
    for (int axis = 0; axis < 4; axis++) launch.extents[axis] = BL_MAX(launch.extents[axis], 1);
    bl_status status = bl_ir_kernel_launch(kernel, &launch);
    bl_ir_kernel_release(kernel);
    return status;
}

static const char number_cells[] = HEAD "%out: mem, %width: i32, %height: i32) {\n"
                                        "%a: i32 = imul %z, %height\n%b: i32 = iadd %a, %y\n"
                                        "%c: i32 = imul %b, %width\n%i: i32 = iadd %c, %x\n"
                                        "accumulate %out[%i], %i at \"cells.py\":7\n}\n";

TEST(each_thread_runs_once_at_its_coordinates) {
    static uint32_t cells[600000];
    static const uint32_t shapes[][3] = {{600000, 1, 1}, {3, 1000, 200}, {1000, 3, 200}, {1, 1, 1}};
    for (size_t s = 0; s < BL_COUNT(shapes); s++) {
        const uint32_t *shape = shapes[s];
        memset(cells, 0, sizeof cells);
        bl_kernel_argument arguments[] = {MEMORY(cells, NULL), {.bits = shape[0]}, {.bits = shape[1]}};
        CHECK_OK(run(number_cells, (bl_kernel_launch){.extents = {shape[0], shape[1], shape[2]},
                                                      .arguments = arguments,
                                                      .argument_count = 3}));
        for (uint32_t i = 0; i < BL_COUNT(cells); i++)
            CHECK(cells[i] == (i < shape[0] * shape[1] * shape[2] ? i : 0));
    }
}

TEST(a_write_past_the_end_names_its_line) {
    uint32_t cells[4] = {0};
    bl_kernel_argument arguments[] = {MEMORY(cells, NULL), {.bits = 1}, {.bits = 1}};
    CHECK_FAILS(
        run(number_cells, (bl_kernel_launch){.extents = {9}, .arguments = arguments, .argument_count = 3}),
        BL_OUT_OF_RANGE, "cells.py:7");
    CHECK(cells[3] == 3);
}

static const char cube[] = HEAD "%in: mem, %out: mem) {\n%v: f32 = load %in[%x]\n%s: f32 = mul %v, %v\n"
                                "%c: f32 = mul %s, %v\nstore %out[%x], %c\n}\n";

TEST(derivatives_are_right_also_in_place) {
    for (int in_place = 0; in_place < 2; in_place++) {
        float x[] = {1, 2, 3}, y[3] = {0}, dx[3] = {0}, dy[] = {1, 1, 2};
        bl_kernel_argument out = MEMORY(y, dy), arguments[] = {MEMORY(x, dx), out};
        if (in_place) memcpy(dx, dy, sizeof dx), arguments[1] = arguments[0];
        bl_kernel_launch launch = {BL_KERNEL_REVERSE, {3}, arguments, .argument_count = 2};
        CHECK_OK(run(cube, launch));
        CHECK(dx[0] == 3 && dx[1] == 12 && dx[2] == 54);
        CHECK(x[2] == 3 && y[2] == 0);
        launch.mode = BL_KERNEL_FORWARD;
        CHECK_OK(run(cube, launch));
        CHECK(x[2] == 3 && y[2] == 0 && (in_place ? dx : dy)[2] == 27 * 54);
    }
}

TEST(threads_that_update_one_place_take_turns) {
    static const char text[] =
        HEAD "%sum: mem) {\n%a: i32 = load %sum[0]\n%b: i32 = iadd %a, %x\nstore %sum[0], %b\n}\n";
    uint32_t sum[1] = {0};
    CHECK_OK(run(text, (bl_kernel_launch){.extents = {1000},
                                          .arguments = &(bl_kernel_argument)MEMORY(sum, NULL),
                                          .argument_count = 1}));
    CHECK(sum[0] == 499500);
}

static bl_status use_a_resource(void *unused) {
    (void)unused;
    static const char text[] = HEAD "%out: mem) {\n%m: mem = call @bl.resource(1)\n%v: f32 = load %m[%x]\n"
                                    "%e: f32 = call @library.erf.f32(%v)\nstore %out[%x], %e\n}\n";
    float values[] = {0.5F, 1}, out[2] = {0};
    bl_kernel_argument resources[] = {{0}, MEMORY(values, NULL)};
    bl_status status = run(text, (bl_kernel_launch){BL_KERNEL_PRIMAL,
                                                    {2},
                                                    &(bl_kernel_argument)MEMORY(out, NULL),
                                                    1,
                                                    resources,
                                                    .resource_count = 2});
    CHECK(status != BL_OK || fabsf(out[1] - erff(1)) < 1e-6F);
    bl_array_trim(true);
    bl_graph_stop();
    return status;
}

TEST(resources_and_the_library_are_reached_and_no_failure_leaks) {
    CHECK_OK(use_a_resource(NULL));
    test_fail_each_allocation(use_a_resource, NULL, 97);
}
