/* The square from -1 to 1 in x and y, which faces z. Its transform alone gives its shape. */
#include "plugins/mesh/mesh.h"

static const bl_mesh_vertex corners[] = {{{-1, -1, 0}, {0, 0, 1}, 0, 0},
                                         {{1, -1, 0}, {0, 0, 1}, 1, 0},
                                         {{-1, 1, 0}, {0, 0, 1}, 0, 1},
                                         {{1, 1, 0}, {0, 0, 1}, 1, 1}};
static const bl_face halves[] = {{1, 2, 0}, {1, 3, 2}};

static void load(bl_object *object) {
    bl_mesh_load_table(object, corners, BL_COUNT(corners), halves, BL_COUNT(halves));
    for (uint32_t i = 0; i < BL_THIS_FIELD_COUNT; i++)
        object->slots[i].hidden = i != BL_NUMBER_OF_to_world && i != BL_NUMBER_OF_silhouette_sampling_weight;
}

static void update(bl_object *object, const bl_slot *edited) {
    if (edited) bl_mesh_place_table(object, corners, BL_COUNT(corners));
    bl_mesh_update(object, NULL);
    object->flags = BL_SHAPE_RECTANGLE;
}

static void attach(bl_object *object) {
    bl_mesh_follow_transform(object);
    bl_mesh_follow_positions(object);
}

BL_MESH_PLUGIN_WITH(rectangle, .doc = "A square of side 2", .load = load, .update = update, .attach = attach);
