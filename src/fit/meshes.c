/* Meshes take large steps: Adam moves the differential form of their positions (<backlight/smoothing.h>).
 * Since that form is linear, the state holds the positions themselves, and only each step is converted. */
#include "fit/state.h"

#include <string.h>

static const char POSITIONS[] = "vertex_positions";

/* Of a mesh's radius. At the usual rate, ten steps can then cross a quarter of it. */
static const double SIZE = 0.5;

/* Half the diagonal of the vertices' box. */
static double radius_of(const float *positions, size_t count) {
    double square = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = axis; i < count; i += 3)
            low = fmin(low, positions[i]), high = fmax(high, positions[i]);
        square += (high - low) * (high - low);
    }
    return sqrt(square) / 2;
}

/* False if the key is not that of a mesh's positions. */
static bool find_faces(bl_param *faces, bl_fit *fit, const char *key) {
    const char *dot = strrchr(key, '.'), *name = dot ? dot + 1 : key;
    if (strcmp(name, POSITIONS) != 0) return false;
    size_t index;
    bl_must(bl_scene_find_param(&index, fit->scene,
                                bl_arena_format(&fit->arena, "%.*sfaces", (int)(name - key), key)));
    bl_must(bl_scene_param(faces, fit->scene, index));
    return true;
}

void bl_fit_adopt_mesh(bl_fit *fit, bl_unknown *unknown) {
    bl_param faces;
    if (!find_faces(&faces, fit, unknown->key)) return;
    bl_smoother_mesh mesh = {unknown->start, unknown->count / 3, faces.values, faces.count / 3,
                             .doubles = false};
    bl_must(bl_smoother_new(&unknown->smoother, &mesh, fit->options.smoothing));
    unknown->size = (float)(SIZE * radius_of(unknown->start, unknown->count));
    if (unknown->size == 0)
        bl_throw(BL_INVALID, "\"%s\" cannot start with all its vertices at one point", unknown->key);
}

bl_status bl_fit_smooth_gradient(const bl_unknown *unknown, float *gradient) {
    bl_smoother_map back = {.solves = true, .transposed = true};
    BL_TRY(bl_smoother_apply(gradient, unknown->smoother, back, gradient, BL_ARRAY_F32));
    size_t used = 3 * bl_smoother_describe(unknown->smoother).point_count;
    memset(gradient + used, 0, (unknown->count - used) * sizeof *gradient);
    return BL_OK;
}

bl_status bl_fit_smooth_step(bl_fit *fit, const bl_unknown *unknown) {
    float *moved = fit->next + unknown->values_at;
    BL_TRY(
        bl_smoother_apply(moved, unknown->smoother, (bl_smoother_map){.solves = true}, moved, BL_ARRAY_F32));
    for (size_t i = 0; i < unknown->count; i++) moved[i] += fit->state[unknown->values_at + i];
    return BL_OK;
}
