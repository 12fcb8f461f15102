/* A glTF file's scene: the tree of nodes that places its meshes, cameras and lights. */
#include "formats/model/gltf.h"

#include <math.h>
#include <string.h>

typedef struct visit {
    size_t node;
    bl_matrix above;
} visit;

typedef struct walk {
    bl_gltf *gltf;
    const json_t *nodes;
    bool *reached;
    BL_LIST(visit) queue;
} walk;

static double degrees(double radians) { return radians * 180 / M_PI; }

/* From a quaternion x, y, z, w of any length. */
static bl_matrix rotation_of(const double q[4]) {
    double x = q[0], y = q[1], z = q[2], w = q[3], square = x * x + y * y + z * z + w * w,
           s = square > 0 ? 2 / square : 0;
    return (bl_matrix){{{1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), 0},
                        {s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), 0},
                        {s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), 0},
                        {0, 0, 0, 1}}};
}

static bl_matrix transform_of(const bl_gltf *g, const json_t *node) {
    double columns[16], offset[3] = {0}, turn[4] = {0, 0, 0, 1}, size[3] = {1, 1, 1};
    bl_gltf_numbers(offset, 3, g, node, "translation"), bl_gltf_numbers(turn, 4, g, node, "rotation");
    bl_gltf_numbers(size, 3, g, node, "scale");
    bl_matrix m = rotation_of(turn);
    bool whole = bl_gltf_numbers(columns, 16, g, node, "matrix");
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            m.m[row][column] = whole        ? columns[4 * column + row]
                               : column < 3 ? m.m[row][column] * size[column]
                                            : offset[row];
    return m;
}

/* Cameras and lights face -z there and +z here, and take no scale from their nodes. */
static bl_model_device device_at(const bl_gltf *g, const char *name, const char *type,
                                 const bl_matrix *to_world) {
    bl_model_device d = {.name = name, .type = type};
    double origin[3] = {0}, target[3] = {0, 0, -1}, up[3] = {0, 1, 0};
    bl_matrix_point(origin, to_world, origin), bl_matrix_point(target, to_world, target),
        bl_matrix_vector(up, to_world, up);
    if (!bl_matrix_look_at(&d.to_world, origin, target, up))
        bl_gltf_throw(g, "its camera or light faces no way");
    return d;
}

static void add_camera(bl_gltf *g, const json_t *camera, const char *name, const bl_matrix *to_world) {
    bool flat = !strcmp(bl_gltf_text(g, camera, "type", ""), "orthographic");
    bl_model_device d = device_at(g, name, flat ? "orthographic" : "perspective", to_world);
    const json_t *lens = json_object_get(camera, d.type);
    d.fov = degrees(bl_gltf_number(g, lens, "yfov", 0)),
    d.half_width = fabs(bl_gltf_number(g, lens, "xmag", 0));
    d.aspect = flat ? d.half_width / fabs(bl_gltf_number(g, lens, "ymag", 0))
                    : bl_gltf_number(g, lens, "aspectRatio", 0);
    d.near = bl_gltf_number(g, lens, "znear", 0), d.far = bl_gltf_number(g, lens, "zfar", 1e9);
    if (!((flat ? d.half_width : d.fov) > 0))
        bl_gltf_throw(g, "its camera needs %s above 0", flat ? "an \"xmag\"" : "a \"yfov\"");
    BL_APPEND(&g->model->arena, g->model->cameras, d);
}

static void add_light(bl_gltf *g, const json_t *use, const char *name, const bl_matrix *to_world) {
    const json_t *lights = bl_gltf_list(g, bl_gltf_extension(g->root, "KHR_lights_punctual"), "lights");
    const json_t *light =
        json_array_get(lights, bl_gltf_index(g, json_object_get(use, "light"), lights, "lights"));
    const char *type = bl_gltf_text(g, light, "type", "");
    bool spot = !strcmp(type, "spot");
    if (!spot && strcmp(type, "point") != 0 && strcmp(type, "directional") != 0)
        bl_gltf_throw(g, "\"%.40s\" is no type of light", type);
    bl_model_device d = device_at(g, name, bl_arena_format(&g->model->arena, "%s", type), to_world);
    double colour[3] = {1, 1, 1};
    bl_gltf_numbers(colour, 3, g, light, "color");
    for (int k = 0; k < 3; k++) d.colour[k] = colour[k] * bl_gltf_number(g, light, "intensity", 1);
    if (spot) {
        d.inner = degrees(bl_gltf_number(g, json_object_get(light, "spot"), "innerConeAngle", 0));
        d.outer = degrees(bl_gltf_number(g, json_object_get(light, "spot"), "outerConeAngle", M_PI / 4));
    }
    BL_APPEND(&g->model->arena, g->model->lights, d);
}

/* Animations hide a thing by scaling it to nothing. */
static void add_placement(bl_gltf *g, size_t mesh, const char *name, const bl_matrix *to_world) {
    bl_model *model = g->model;
    const double(*m)[4] = to_world->m;
    double size = 0;
    for (int k = 0; k < 9; k++) size += fabs(m[k / 3][k % 3]);
    if (size == 0 || !model->meshes.items[mesh].part_count) return;
    bl_gltf_spend(g, model->meshes.items[mesh].part_count);
    model->meshes.items[mesh].uses++;
    BL_APPEND(&model->arena, model->placements, (bl_model_placement){name, (uint32_t)mesh, *to_world});
}

/* A node with two parents could multiply without bound, and the format forbids it. */
static void enqueue(walk *w, const json_t *indices, const bl_matrix *above) {
    for (size_t i = 0; i < json_array_size(indices); i++) {
        size_t node = bl_gltf_index(w->gltf, json_array_get(indices, i), w->nodes, "nodes");
        if (w->reached[node]) bl_gltf_throw(w->gltf, "nodes[%zu] is reached twice", node);
        w->reached[node] = true;
        BL_APPEND(&w->gltf->scratch, w->queue, (visit){node, *above});
    }
}

static void read_node(walk *w, visit v) {
    bl_gltf *g = w->gltf;
    g->list = "nodes", g->item = v.node;
    const json_t *node = json_array_get(w->nodes, v.node),
                 *camera = bl_gltf_follow(g, node, "camera", "cameras");
    const json_t *light = bl_gltf_extension(node, "KHR_lights_punctual");
    const char *name = bl_gltf_name(g, node, "node", v.node);
    bl_matrix own = transform_of(g, node), to_world = bl_matrix_multiply(&v.above, &own);
    size_t mesh =
        bl_gltf_index(g, json_object_get(node, "mesh"), json_object_get(g->root, "meshes"), "meshes");
    if (mesh != SIZE_MAX) add_placement(g, mesh, name, &to_world);
    if (camera) add_camera(g, camera, name, &to_world);
    if (light) add_light(g, light, name, &to_world);
    if (json_object_get(node, "skin") || json_object_get(node, "weights"))
        bl_gltf_warn(g, "it is read %s", "at rest, without its skin or its own weights");
    enqueue(w, bl_gltf_list(g, node, "children"), &to_world);
}

/* A file without scenes is a library, whose meshes all stand where they are. */
static void read_scene(bl_gltf *g) {
    bl_matrix identity = bl_matrix_identity();
    g->list = NULL;
    const json_t *scene = bl_gltf_follow(g, g->root, "scene", "scenes");
    if (!scene) scene = json_array_get(bl_gltf_list(g, g->root, "scenes"), 0);
    for (size_t i = 0; !scene && i < g->model->meshes.count; i++)
        add_placement(g, i, bl_gltf_name(g, NULL, "mesh", i), &identity);
    walk w = {g, .nodes = bl_gltf_list(g, g->root, "nodes")};
    w.reached = BL_NEW(&g->scratch, bool, json_array_size(w.nodes) + 1);
    enqueue(&w, bl_gltf_list(g, scene, "nodes"), &identity);
    for (uint32_t i = 0; i < w.queue.count; i++) read_node(&w, w.queue.items[i]);
}

static void read_gltf(void *argument) {
    bl_gltf *g = argument;
    bl_gltf_open(g);
    bl_gltf_read_materials(g);
    bl_gltf_read_meshes(g);
    read_scene(g);
}

void bl_model_read_gltf(bl_model *model, const bl_document *document) {
    bl_gltf g = {.model = model, .document = document};
    bl_status status = bl_protect(read_gltf, &g);
    json_decref(g.root);
    for (size_t i = 0; i < g.buffer_count; i++) bl_text_clear(&g.files[i]);
    bl_text_clear(&g.file);
    bl_arena_clear(&g.scratch);
    bl_must(status);
}
