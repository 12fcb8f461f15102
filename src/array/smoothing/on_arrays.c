/* A smoother's maps as operations on the tape. They are linear, and so their own derivatives. */
#include <backlight/array_grad.h>

#include "array/smoothing/smoother.h"
#include "base/memory.h"

typedef struct operation {
    bl_smoother *smoother;
    bl_smoother_map map;
} operation;

static bl_status apply(bl_array **out, const bl_smoother *s, bl_smoother_map map, bl_array *in) {
    *out = NULL;
    bool takes_vertices = bl_smoother_takes_vertices(map);
    size_t taken = takes_vertices ? s->vertex_count : s->graph.count;
    size_t given = takes_vertices ? s->graph.count : s->vertex_count;
    bl_array_type type = bl_array_type_of(in);
    if (type != BL_ARRAY_F32 && type != BL_ARRAY_F64)
        return bl_fail(BL_INVALID, "positions must be f32 or f64, not %s", bl_array_type_name(type));
    if (bl_array_size(in) != 3 * taken)
        return bl_fail(BL_INVALID, "the mesh has %zu %svertices, which take %zu numbers, not %zu", taken,
                       takes_vertices ? "" : "distinct ", 3 * taken, bl_array_size(in));
    bl_array *keeper = NULL, *result = NULL;
    const void *source;
    void *target;
    bl_status status = bl_array_export(&keeper, &source, in);
    if (status == BL_OK) status = bl_array_allocate(&result, &target, type, 3 * given);
    if (status == BL_OK) status = bl_smoother_apply(target, s, map, source, type);
    bl_array_release(keeper);
    if (status == BL_OK) *out = result;
    else bl_array_release(result);
    return status;
}

static bl_status differentiate(void *user, bl_grad_mode mode, bl_array *const *inputs,
                               bl_array *const *outputs) {
    const operation *op = user;
    bool backward = mode == BL_GRAD_BACKWARD;
    bl_array *from = backward ? outputs[0] : inputs[0], *to = backward ? inputs[0] : outputs[0];
    if (!from || !to) return BL_OK;
    bl_array *gradient = NULL, *mapped = NULL;
    bl_status status = bl_grad_get(&gradient, from);
    if (status == BL_OK)
        status = apply(&mapped, op->smoother, (bl_smoother_map){op->map.solves, backward}, gradient);
    if (status == BL_OK) status = bl_grad_add(to, mapped);
    bl_array_release(gradient), bl_array_release(mapped);
    return status;
}

static void release(void *user) {
    bl_smoother_release(((operation *)user)->smoother);
    bl_free(user);
}

static bl_status attach(bl_array **result, bl_smoother *smoother, bl_smoother_map map, bl_array *in) {
    operation *op = BL_ALLOC(operation, 1);
    if (!op) return BL_NO_MEMORY;
    atomic_fetch_add(&smoother->references, 1);
    *op = (operation){smoother, map};
    return bl_grad_attach_custom(result, 1, &in, 1, &(bl_grad_custom){differentiate, release, op});
}

static bl_status convert(bl_array **out, bl_smoother *smoother, bl_smoother_map map, bl_array *in) {
    BL_TRY(apply(out, smoother, map, in));
    bl_status status = attach(out, smoother, map, in);
    if (status != BL_OK) bl_array_release(*out), *out = NULL;
    return status;
}

bl_status bl_smoother_to_differential(bl_array **out, bl_smoother *smoother, bl_array *positions) {
    return convert(out, smoother, (bl_smoother_map){.solves = false}, positions);
}

bl_status bl_smoother_from_differential(bl_array **out, bl_smoother *smoother, bl_array *differential) {
    return convert(out, smoother, (bl_smoother_map){.solves = true}, differential);
}
