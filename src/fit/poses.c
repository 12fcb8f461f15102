/* A `to_world` moves rigidly: Adam works on a turn about each of its axes and a shift along each. The state
 * holds the matrix itself, and only each step is converted. */
#include "fit/state.h"
#include "render/scene/geometry.h"

#include <string.h>

/* Of a camera's distance from its pivot. At the usual rate a step then shifts the picture by under a degree.
 */
static const float CAMERA_SIZE = 0.25f;

static bl_vec3 column(const float *matrix, int k) {
    return (bl_vec3){matrix[k], matrix[4 + k], matrix[8 + k]};
}

static bl_vec3 axis_of(const float *matrix, int k) {
    return column(matrix, k) / fmaxf(bl_length(column(matrix, k)), 1e-30f);
}

/* A camera turns about the point ahead of it that is nearest to the scene's centre. Turning about itself
 * would change the picture almost as a shift does, and the fit would crawl along the valley between the two.
 */
static float pivot_depth(const float *matrix, bl_bounds bounds) {
    bl_vec3 ahead = bl_vec3_of(bounds.centre) - column(matrix, 3);
    float depth = bl_dot(ahead, axis_of(matrix, 2));
    return depth > 0.5f * bl_length(ahead) ? depth : 0.5f * bounds.radius;
}

void bl_fit_adopt_pose(bl_fit *fit, bl_unknown *unknown) {
    const bl_scene_param_at *at = &fit->scene->params.items[unknown->param];
    unknown->is_pose = at->object->plugin->fields[at->field].type == BL_FIELD_TRANSFORM;
    if (!unknown->is_pose) return;
    const float *start = unknown->start;
    unknown->size = fmaxf(bl_length(column(start, 0)), bl_length(column(start, 1)));
    if (at->object->plugin->kind != BL_KIND_sensor) return;
    unknown->pivot = pivot_depth(start, fit->scene->geometry->bounds);
    unknown->size = (CAMERA_SIZE * unknown->pivot);
}

/* The matrix's columns, with its origin as seen from the pivot. */
static bl_vec3 arm_of(const bl_unknown *unknown, const float *matrix, int k) {
    return k < 3 ? column(matrix, k) : axis_of(matrix, 2) * -unknown->pivot;
}

void bl_fit_pose_gradient(const bl_fit *fit, const bl_unknown *unknown, float *gradient) {
    const float *matrix = fit->state + unknown->values_at;
    bl_vec3 torque = 0, force = column(gradient, 3);
    for (int k = 0; k < 4; k++) torque += bl_cross(arm_of(unknown, matrix, k), column(gradient, k));
    memset(gradient, 0, unknown->count * sizeof *gradient);
    for (int k = 0; k < 3; k++) {
        gradient[k] = bl_dot(torque, axis_of(matrix, k));
        gradient[3 + k] = bl_dot(force, axis_of(matrix, k)) * unknown->size;
    }
}

/* Rodrigues's formula. The length of `turn` is the angle. */
static bl_vec3 turned(bl_vec3 v, bl_vec3 turn) {
    float angle = bl_length(turn);
    if (angle == 0) return v;
    bl_vec3 axis = turn / angle;
    return v * cosf(angle) + bl_cross(axis, v) * sinf(angle) + axis * (bl_dot(axis, v) * (1 - cosf(angle)));
}

void bl_fit_pose_step(bl_fit *fit, const bl_unknown *unknown, const float step[BL_POSE_FREEDOMS]) {
    const float *matrix = fit->state + unknown->values_at;
    float *moved = memcpy(fit->next + unknown->values_at, matrix, unknown->count * sizeof *matrix);
    bl_vec3 turn = 0, shift = 0;
    for (int k = 0; k < 3; k++) {
        turn += axis_of(matrix, k) * step[k];
        shift += axis_of(matrix, k) * (step[3 + k] * unknown->size);
    }
    for (int k = 0; k < 4; k++) {
        bl_vec3 arm = arm_of(unknown, matrix, k);
        bl_vec3 v = column(matrix, k) + (turned(arm, turn) - arm) + (k == 3 ? shift : (bl_vec3)0);
        moved[k] = v.x, moved[4 + k] = v.y, moved[8 + k] = v.z;
    }
}
