/* The calls of smoothing.h. A smoother crosses as a capsule. */
#include "../native.h"

#include <backlight/smoothing.h>

static const char capsule_name[] = "backlight.smoother";

static void destroy(PyObject *capsule) { bl_smoother_release(PyCapsule_GetPointer(capsule, capsule_name)); }

static bl_smoother *take_smoother(call *c) {
    bl_smoother *smoother = PyCapsule_GetPointer(c->args[0], capsule_name);
    require(c, smoother);
    return smoother;
}

static bool is_mesh(const bl_array *positions, const bl_array *faces) {
    bl_array_type real = bl_array_type_of(positions);
    if ((real != BL_ARRAY_F32 && real != BL_ARRAY_F64) || bl_array_type_of(faces) != BL_ARRAY_U32)
        return fail(TypeError, "a mesh has floats for positions and UInt32 for faces");
    return (bl_array_size(positions) % 3 == 0 && bl_array_size(faces) % 3 == 0) ||
           fail(ValueError,
                "a mesh has three numbers for each vertex and for each face, unlike %zu and %zu in all",
                bl_array_size(positions), bl_array_size(faces));
}

static bl_status factor(bl_smoother **out, bl_array *positions, bl_array *faces, double lambda) {
    bl_smoother_mesh mesh = {.vertex_count = bl_array_size(positions) / 3,
                             .face_count = bl_array_size(faces) / 3,
                             .doubles = bl_array_type_of(positions) == BL_ARRAY_F64};
    bl_array *keepers[2] = {0};
    const void *corners = NULL;
    bl_status status = bl_array_export(&keepers[0], &mesh.positions, positions);
    if (status == BL_OK) status = bl_array_export(&keepers[1], &corners, faces);
    mesh.faces = corners;
    host_pause();
    if (status == BL_OK) status = bl_smoother_new(out, &mesh, lambda);
    host_resume();
    bl_array_release(keepers[0]), bl_array_release(keepers[1]);
    return status;
}

static PyObject *smoother_new(call *c) {
    bl_array *positions = take_array(c, 0), *faces = take_array(c, 1);
    if (c->failed || !is_mesh(positions, faces)) return NULL;
    double lambda = PyFloat_AsDouble(c->args[2]);
    bl_smoother *smoother = NULL;
    if (PyErr_Occurred() || !RUN(c, factor(&smoother, positions, faces, lambda))) return NULL;
    PyObject *capsule = PyCapsule_New(smoother, capsule_name, destroy);
    if (!capsule) bl_smoother_release(smoother);
    return capsule;
}

static PyObject *smoother_table(call *c) {
    const bl_smoother *smoother = take_smoother(c);
    const kind *k = take_class(c, 1);
    bool of_vertices = take_bool(c, 2);
    if (c->failed) return NULL;
    bl_smoother_info info = bl_smoother_describe(smoother);
    if (k->type != BL_ARRAY_U32) return PyErr_Format(PyExc_TypeError, "the table holds UInt32");
    RUN(c, bl_array_from_memory(&c->out, BL_ARRAY_U32, of_vertices ? info.points : info.vertices,
                                of_vertices ? info.vertex_count : info.point_count));
    return give_as(c, k);
}

static PyObject *convert(call *c, bl_status (*map)(bl_array **, bl_smoother *, bl_array *)) {
    bl_smoother *smoother = take_smoother(c);
    bl_array *array = take_array(c, 1);
    return RUN(c, map(&c->out, smoother, array)) ? give_like(c, take_flat(c, 1)) : NULL;
}

static PyObject *to_differential(call *c) { return convert(c, bl_smoother_to_differential); }
static PyObject *from_differential(call *c) { return convert(c, bl_smoother_from_differential); }

static const function functions[] = {
    {"smoother_new", 3, 3, smoother_new},
    {"smoother_table", 3, 3, smoother_table},
    {"to_differential", 2, 2, to_differential},
    {"from_differential", 2, 2, from_differential},
    {0},
};

PART(functions, NULL)
