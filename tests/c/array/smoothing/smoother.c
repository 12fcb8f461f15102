/* Large steps through the public API. tests/python/render/test_large_steps.py has the linear algebra. */
#include <backlight/array_grad.h>
#include <backlight/array_runtime.h>
#include <backlight/smoothing.h>

#include "array/graph/graph.h"
#include "support/harness.h"

#include <math.h>

enum { RIM = 20 };

/* A fan's positions go to the differential form and back, and their gradient the other way. */
static bl_status there_and_back(void *unused) {
    (void)unused;
    float positions[RIM + 1][3] = {0};
    uint32_t faces[RIM][3];
    for (uint32_t i = 0; i < RIM; i++) {
        positions[i][0] = cosf((float)i), positions[i][1] = sinf((float)i);
        faces[i][0] = RIM, faces[i][1] = i, faces[i][2] = (i + 1) % RIM;
    }
    bl_smoother *smoother = NULL;
    bl_array *v = NULL, *u = NULL, *back = NULL, *slope = NULL;
    bl_array_number value, derivative;
    bl_status status =
        bl_smoother_new(&smoother, &(bl_smoother_mesh){positions, RIM + 1, faces[0], RIM, false}, 19);
    if (!status) status = bl_array_from_memory(&v, BL_ARRAY_F32, positions, 3 * (size_t)(RIM + 1));
    if (!status) status = bl_grad_enable(&v);
    if (!status) status = bl_smoother_to_differential(&u, smoother, v);
    if (!status) status = bl_smoother_from_differential(&back, smoother, u);
    bl_smoother_release(smoother);
    if (!status) status = bl_grad_set(back, v);
    if (!status) status = bl_grad_enqueue(BL_GRAD_BACKWARD, back);
    if (!status) status = bl_grad_traverse(BL_GRAD_BACKWARD, BL_GRAD_CLEAR_ALL);
    if (!status) status = bl_grad_get(&slope, v);
    if (!status) status = bl_array_read(&value, back, 3);
    if (!status) status = bl_array_read(&derivative, slope, 3);
    CHECK(status || (fabs(value.real - cos(1)) < 1e-5 && fabs(derivative.real - cos(1)) < 1e-4));
    bl_array_release(v), bl_array_release(u), bl_array_release(back), bl_array_release(slope);
    bl_array_trim(true);
    bl_graph_stop();
    return status;
}

TEST(large_steps_survive_any_failed_allocation) { test_fail_each_allocation(there_and_back, NULL, 1); }
