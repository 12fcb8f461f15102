/* Computes a mesh's normals. Threads weigh the faces' corners, and one adds those up in order. */
#include "plugins/mesh/formulas.h"

#include "array/graph/split.h"
#include "base/memory.h"

enum { FACES_AT_ONCE = 256, FACES_IN_BATCH = 96 * FACES_AT_ONCE };

typedef struct batch {
    const bl_float3 *positions;
    const bl_face *faces;
    bl_triangle *corners;
} batch;

static void weigh_corners(void *user, size_t first, size_t end) {
    const batch *b = user;
    for (size_t i = first; i < end; i++)
        b->corners[i] = bl_corner_normals(bl_triangle_of(b->positions, b->faces[i]));
}

static void add_to(bl_float3 *sums, const uint32_t *points, uint32_t vertex, bl_vec3 normal) {
    bl_float3 *sum = &sums[points ? points[vertex] : vertex];
    *sum = bl_float3_of(bl_vec3_of(*sum) + normal);
}

static bl_status add_corners(bl_float3 *sums, const uint32_t *points, bl_outline o) {
    batch b = {(const bl_float3 *)o.positions,
               .corners = BL_ALLOC(bl_triangle, BL_MIN(o.count, FACES_IN_BATCH))};
    if (!b.corners) return BL_NO_MEMORY;
    for (size_t first = 0; first < o.count; first += FACES_IN_BATCH) {
        size_t count = BL_MIN(o.count - first, FACES_IN_BATCH);
        b.faces = (const bl_face *)o.faces + first;
        bl_graph_split(count, FACES_AT_ONCE, weigh_corners, &b);
        for (size_t i = 0; i < count; i++) {
            add_to(sums, points, b.faces[i].a, b.corners[i].a);
            add_to(sums, points, b.faces[i].b, b.corners[i].b);
            add_to(sums, points, b.faces[i].c, b.corners[i].c);
        }
    }
    bl_free(b.corners);
    return BL_OK;
}

void bl_mesh_compute_normals(bl_object *object) {
    bl_outline o = bl_mesh_outline(object);
    const uint32_t *points = BL_SLOT(object, points)->data;
    bl_float3 *normals = bl_slot_renew(BL_SLOT(object, vertex_normals), o.vertex_count, sizeof *normals);
    bl_float3 *sums = points ? BL_ALLOC(bl_float3, o.vertex_count) : normals;
    bl_status status = points && !sums ? BL_NO_MEMORY : add_corners(sums, points, o);
    for (uint32_t i = 0; status == BL_OK && i < o.vertex_count; i++)
        normals[i] = bl_float3_of(bl_unit_or_zero(bl_vec3_of(sums[points ? points[i] : i])));
    if (points) bl_free(sums);
    bl_must(status);
    ((bl_mesh *)object->record)->computed_normals = true;
}
