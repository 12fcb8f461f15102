/* Finds objects and groups, and reads meshes. */
#include "array/launch/builtins/spatial.h"

/* The bound keeps the product from wrapping to a resource that is no label. */
BUILTIN(bool, spatial, is_live, uint64_t id, uint32_t kinds) {
    const uint32_t *label = read_only((uint32_t)id * BL_SPATIAL_RESOURCES + BL_SPATIAL_LABEL);
    if (((uint32_t)id >= 1 << 24) | (bl_size(label, sizeof *label) != 2)) return false;
    return (label[0] == id >> 32) & ((label[1] & kinds) != 0);
}

BUILTIN(bool, spatial, has_root, uint32_t object, int32_t root) {
    const bl_forest *forest = structure_of(object);
    return (uint32_t)root + 1 < forest->root_count;
}

/* -1 if there is no such group. */
BUILTIN(int32_t, spatial, group_root, uint32_t object, int32_t group) {
    const bl_forest *forest = structure_of(object);
    uint32_t first = 1, end = forest->root_count;
    while (first < end) {
        uint32_t middle = (first + end) / 2;
        if (forest->roots[middle].group == group) return (int32_t)middle - 1;
        if (forest->roots[middle].group < group) first = middle + 1;
        else end = middle;
    }
    return -1;
}

BUILTIN(uint32_t, spatial, words, uint32_t object, uint32_t resource) {
    return bl_size(read_only(object + resource), sizeof(uint32_t));
}

BUILTIN(int32_t, spatial, corner_index, uint32_t object, int32_t corner) {
    return ((const int32_t *)read_only(object + BL_SPATIAL_INDICES))[corner];
}

static bool lacks_velocities(uint32_t object, uint32_t resource) {
    return (resource == BL_SPATIAL_VELOCITIES) & (bl_size(read_only(object + resource), 1) == 0);
}

BUILTIN(vector, spatial, corner, uint32_t object, uint32_t resource, int32_t corner) {
    return lacks_velocities(object, resource) ? 0 : corner_of(object, resource, corner);
}

/* u and v are the weights of the first two corners. */
BUILTIN(vector, spatial, interpolate, uint32_t object, uint32_t resource, int32_t face, float u, float v) {
    if (lacks_velocities(object, resource)) return 0;
    return blend(face_of(object, resource, face), (vector){u, v, 1 - u - v});
}

BUILTIN(vector, spatial, face_normal, uint32_t object, int32_t face) {
    return unit(normal_of(face_of(object, BL_SPATIAL_POINTS, face)));
}
