/* The cube from -1 to 1. Each side has its own vertices and the whole of uv, laid out as in Mitsuba. */
#include "plugins/mesh/mesh.h"

/* Each side's normal, and the direction in which its u grows. */
static const bl_vec3 sides[6][2] = {{{0, -1, 0}, {0, 0, 1}}, {{0, 1, 0}, {-1, 0, 0}},
                                    {{1, 0, 0}, {0, 1, 0}},  {{0, 0, 1}, {0, 1, 0}},
                                    {{-1, 0, 0}, {0, 1, 0}}, {{0, 0, -1}, {0, -1, 0}}};

static void load(bl_object *object) {
    bl_mesh_vertex vertices[24];
    bl_face faces[12];
    for (uint32_t i = 0; i < BL_COUNT(vertices); i++) {
        bl_vec3 n = sides[i / 4][0], along_u = sides[i / 4][1], along_v = bl_cross(along_u, n);
        float u = i % 4 == 1 || i % 4 == 2, v = i % 4 < 2;
        vertices[i] = (bl_mesh_vertex){bl_float3_of(n + along_u * (2 * u - 1) + along_v * (2 * v - 1)),
                                       bl_float3_of(n), u, v};
    }
    for (uint32_t side = 0, first = 0; side < 6; side++, first += 4) {
        faces[2 * side] = (bl_face){first, first + 1, first + 2};
        faces[2 * side + 1] = (bl_face){first + 3, first, first + 2};
    }
    bl_mesh_load_table(object, vertices, BL_COUNT(vertices), faces, BL_COUNT(faces));
}

BL_MESH_PLUGIN(cube, .doc = "A cube of side 2", .load = load);
