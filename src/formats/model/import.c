/* Describes a model by shapes, materials and textures that each name their part of its file. */
#include "formats/encoding.h"
#include "formats/model/model.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct importer {
    bl_document *document;
    const bl_model *model;
    bl_node *scene;
    const bl_node *request; /* the shape that asked for it, or NULL */
    const char *prefix;     /* of every id */
    bl_matrix to_world;
    bl_node **bsdfs;  /* two for each material: without and with the vertices' colours */
    bl_node **groups; /* by mesh */
    uint32_t clashes;
    bool glows;
} importer;

/* --- Nodes --- */

static void put(const importer *m, bl_node *node, bl_property p) {
    p.place = node->place;
    bl_must(bl_node_set(m->document, node, &p));
}

#define PUT_FLAG(node, name, value) \
    put(m, node, (bl_property){name, .kind = BL_PROPERTY_BOOLEAN, .boolean = (value)})
#define PUT_INDEX(node, name, value) \
    put(m, node, (bl_property){name, .kind = BL_PROPERTY_INTEGER, .integer = (value)})
#define PUT_NUMBER(node, name, value) \
    put(m, node, (bl_property){name, .kind = BL_PROPERTY_FLOAT, .number = (value)})
#define PUT_TEXT(node, name, value) \
    put(m, node, (bl_property){name, .kind = BL_PROPERTY_STRING, .string = (value)})
#define PUT_MATRIX(node, name, value) \
    put(m, node, (bl_property){name, .kind = BL_PROPERTY_TRANSFORM, .transform = (value)})
#define PUT_NODE(parent, name, child) \
    put(m, parent, (bl_property){name, .kind = BL_PROPERTY_NODE, .node = (child)})

static void put_triple(const importer *m, bl_node *node, const char *name, bl_property_kind kind,
                       const double v[3]) {
    put(m, node, (bl_property){name, .kind = kind, .vector = {v[0], v[1], v[2]}});
}

static bl_node *new_node(const importer *m, bl_tag tag, const char *type) {
    bl_node *node = NULL;
    bl_must(bl_node_new(&node, m->document, tag, type, NULL, (bl_place){m->model->path, 0}));
    return node;
}

/* Parameters' keys are made of ids, so each is unique and has no dot. They are saved as XML and JSON, so each
 * is UTF-8, which an OBJ's names need not be. */
static bl_node *publish(importer *m, bl_node *node, const char *name) {
    bl_arena *arena = &m->document->arena;
    char *stem = bl_arena_format(arena, "%s%.100s", m->prefix, name && *name ? name : node->type), *id = stem;
    for (char *c = stem; *c;) {
        size_t size = bl_character_size(c);
        if (!size || (size == 1 && !isalnum(*c) && *c != '-')) *c = '_';
        c += BL_MAX(size, 1);
    }
    while (bl_node_find(m->scene, id)) id = bl_arena_format(arena, "%s_%u", stem, ++m->clashes);
    node->id = id;
    PUT_NODE(m->scene, id, node);
    return node;
}

/* --- Materials --- */

static bl_node *bitmap_of(const importer *m, const bl_model_input *input, bool colour) {
    const bl_model_picture *picture = &m->model->pictures.items[input->picture - 1];
    const double *v = input->value;
    bl_node *node = new_node(m, BL_TAG_TEXTURE, "bitmap");
    PUT_TEXT(node, "filename",
             picture->name ? bl_model_resolve(&m->document->arena, m->document, picture->name, picture->place)
                           : m->model->path);
    if (!picture->name) PUT_INDEX(node, "image_index", input->picture - 1);
    if (!colour) PUT_FLAG(node, "raw", true);
    if (input->channel) PUT_TEXT(node, "channel", input->channel);
    if (v[0] != 1 || (colour && (v[1] != 1 || v[2] != 1)))
        put_triple(m, node, "factor", BL_PROPERTY_VECTOR, colour ? v : (double[]){v[0], v[0], v[0]});
    if (input->wrap_mode) PUT_TEXT(node, "wrap_mode", input->wrap_mode);
    if (input->nearest) PUT_TEXT(node, "filter_type", "nearest");
    if (input->placed) PUT_MATRIX(node, "to_uv", input->to_uv);
    return node;
}

static void put_number(const importer *m, bl_node *node, const char *name, const bl_model_input *input) {
    if (input->picture && input->value[0] > 0) PUT_NODE(node, name, bitmap_of(m, input, false));
    else PUT_NUMBER(node, name, input->value[0]);
}

static void put_colour(const importer *m, bl_node *node, const char *name, const bl_model_input *input) {
    if (input->picture) PUT_NODE(node, name, bitmap_of(m, input, true));
    else put_triple(m, node, name, BL_PROPERTY_RGB, input->value);
}

static bl_node *surface_of(const importer *m, const bl_model_material *material, bool painted) {
    bl_node *bsdf = new_node(m, BL_TAG_BSDF, material->matte ? "diffuse" : "principled");
    const char *colour = material->matte ? "reflectance" : "base_color";
    if (painted) {
        bl_node *paint = new_node(m, BL_TAG_TEXTURE, "mesh_attribute");
        PUT_TEXT(paint, "name", "vertex_color");
        PUT_NODE(bsdf, colour, paint);
    } else put_colour(m, bsdf, colour, &material->colour);
    if (material->matte) return bsdf;
    put_number(m, bsdf, "metallic", &material->metallic);
    put_number(m, bsdf, "roughness", &material->roughness);
    PUT_NUMBER(bsdf, "eta", fmin(fmax(material->eta, 1.001), 1000));
    if (material->transmission.value[0] > 0) put_number(m, bsdf, "spec_trans", &material->transmission);
    if (material->clearcoat.value[0] > 0) {
        put_number(m, bsdf, "clearcoat", &material->clearcoat);
        PUT_NUMBER(bsdf, "clearcoat_gloss", 1 - material->clearcoat_roughness);
    }
    return bsdf;
}

static bl_node *wrapped(const importer *m, const char *type, bl_node *inner) {
    bl_node *outer = new_node(m, BL_TAG_BSDF, type);
    PUT_NODE(outer, "bsdf", inner);
    return outer;
}

static bl_node *masked(const importer *m, const bl_model_material *material, bl_node *bsdf) {
    const bl_model_input *input = &material->opacity;
    double plain = material->cutoff > 0 ? input->value[0] >= material->cutoff : input->value[0];
    if (!input->picture && plain >= 1) return bsdf;
    bl_node *mask = wrapped(m, "mask", bsdf), *bitmap = input->picture ? bitmap_of(m, input, false) : NULL;
    if (bitmap && material->cutoff > 0) PUT_NUMBER(bitmap, "cutoff", material->cutoff);
    if (bitmap) PUT_NODE(mask, "opacity", bitmap);
    else PUT_NUMBER(mask, "opacity", plain);
    return mask;
}

/* A rasteriser may leave out the back of a face, but a ray that meets one must do something. */
static bl_node *material_of(const importer *m, const bl_model_material *material, bool painted) {
    bl_node *bsdf = surface_of(m, material, painted);
    if (material->normal.picture) {
        bsdf = wrapped(m, "normalmap", bsdf);

        PUT_NODE(bsdf, "normalmap", bitmap_of(m, &material->normal, false));
    } else if (material->bump.picture) {
        bsdf = wrapped(m, "bumpmap", bsdf);
        PUT_NODE(bsdf, "texture", bitmap_of(m, &material->bump, false));
    }
    return masked(m, material, material->transmission.value[0] > 0 ? bsdf : wrapped(m, "twosided", bsdf));
}

static bl_node *bsdf_of(importer *m, const bl_model_part *part) {
    const bl_model_material *material = &m->model->materials.items[part->material];
    bool coloured = part->mesh.attribute_count > 0, painted = coloured && !material->colour.picture;
    bl_node **known = &m->bsdfs[2 * part->material + coloured];
    if (*known) return *known;
    if (coloured && !painted)
        bl_log(BL_LOG_WARNING, "%s: the material \"%s\" has a texture, so its vertices' colours are left out",
               m->model->path, material->name);
    return *known = publish(m, material_of(m, material, painted), material->name);
}

/* --- Shapes --- */

static const bl_model_input *emission_of(const importer *m, const bl_model_part *part) {
    const bl_model_input *emission = &m->model->materials.items[part->material].emission;
    return emission->value[0] + emission->value[1] + emission->value[2] > 0 ? emission : NULL;
}

static bl_node *shape_of(importer *m, uint32_t index) {
    const bl_model_part *part = &m->model->parts.items[index];
    bl_node *shape = new_node(m, BL_TAG_SHAPE, m->model->format == BL_MODEL_GLTF ? "gltf" : "obj");
    for (uint32_t i = 0; m->request && i < m->request->properties.count; i++) {
        const bl_property *p = &m->request->properties.items[i];
        if (strcmp(p->name, "materials") != 0 && strcmp(p->name, "to_world") != 0)
            bl_must(bl_node_add(m->document, shape, p));
    }
    PUT_TEXT(shape, "filename", m->model->path);
    PUT_INDEX(shape, "shape_index", index);
    PUT_NODE(shape, "bsdf", bsdf_of(m, part));
    if (!emission_of(m, part)) return shape;
    bl_node *emitter = new_node(m, BL_TAG_EMITTER, "area");
    put_colour(m, emitter, "radiance", emission_of(m, part));
    PUT_NODE(shape, "emitter", emitter);
    m->glows = true;
    return shape;
}

/* Lights cannot be in a group. */
static bool is_shared(const importer *m, const bl_model_mesh *mesh) {
    for (uint32_t k = 0; k < mesh->part_count; k++)
        if (emission_of(m, &m->model->parts.items[mesh->first_part + k])) return false;
    return mesh->uses > 1 && mesh->part_count > 0;
}

static void add_instance(importer *m, const bl_model_placement *p, const bl_matrix *to_world) {
    const bl_model_mesh *mesh = &m->model->meshes.items[p->mesh];
    bl_node **group = &m->groups[p->mesh], *instance = new_node(m, BL_TAG_SHAPE, "instance");
    if (!*group) {
        *group = new_node(m, BL_TAG_SHAPE, "shapegroup");
        for (uint32_t k = 0; k < mesh->part_count; k++)
            PUT_NODE(*group, NULL, shape_of(m, mesh->first_part + k));
        publish(m, *group, bl_arena_format(&m->document->arena, "mesh_%u", p->mesh));
    }
    PUT_NODE(instance, "shapegroup", *group);
    PUT_MATRIX(instance, "to_world", *to_world);
    publish(m, instance, p->name);
}

static void place(importer *m, const bl_model_placement *p) {
    const bl_model_mesh *mesh = &m->model->meshes.items[p->mesh];
    bl_matrix to_world = bl_matrix_multiply(&m->to_world, &p->to_world);
    if (is_shared(m, mesh)) {
        add_instance(m, p, &to_world);
        return;
    }
    for (uint32_t k = 0; k < mesh->part_count; k++) {
        bl_node *shape = shape_of(m, mesh->first_part + k);
        const char *material =
            m->model->materials.items[m->model->parts.items[mesh->first_part + k].material].name;
        PUT_MATRIX(shape, "to_world", to_world);
        publish(m, shape,
                mesh->part_count > 1 ? bl_arena_format(&m->document->arena, "%s_%s", p->name, material)
                                     : p->name);
    }
}

static void add_shapes(importer *m) {
    m->bsdfs = BL_NEW(&m->document->arena, bl_node *, (size_t)2 * m->model->materials.count);
    m->groups = BL_NEW(&m->document->arena, bl_node *, m->model->meshes.count);
    for (uint32_t i = 0; i < m->model->placements.count; i++) place(m, &m->model->placements.items[i]);
}

/* --- Within a scene --- */

static bool asks_for_materials(const bl_node *node) {
    if (node->tag != BL_TAG_SHAPE || (strcmp(node->type, "gltf") != 0 && strcmp(node->type, "obj") != 0))
        return false;
    const bl_property *p = bl_node_find(node, "materials");
    return p && p->kind == BL_PROPERTY_BOOLEAN && p->boolean;
}

static const bl_property *checked(const bl_node *request, const char *name, bl_property_kind kind) {
    const bl_property *p = bl_node_find(request, name);
    if (p && p->kind != kind)
        bl_throw_at(BL_INVALID, p->place, "\"%s\" must be a %s", name, bl_property_kind_name(kind));
    return p;
}

static void import(bl_document *document, bl_node *scene, const bl_node *request) {
    for (uint32_t i = 0; i < request->properties.count; i++) {
        const bl_property *p = &request->properties.items[i];
        if (!strcmp(p->name, "shape_index") || (p->kind == BL_PROPERTY_NODE && p->node->tag != BL_TAG_MEDIUM))
            bl_throw_at(
                BL_INVALID, p->place,
                "a shape with \"materials\" has all its file's parts and materials, and so takes no %s",
                p->kind == BL_PROPERTY_NODE ? bl_tag_name(p->node->tag) : p->name);
    }
    const bl_property *file = checked(request, "filename", BL_PROPERTY_STRING),
                      *to_world = checked(request, "to_world", BL_PROPERTY_TRANSFORM);
    if (!file)
        bl_throw_at(BL_INVALID, request->place, "the shape \"%s\" needs a \"filename\"", request->type);
    const char *path = NULL;
    bl_must(bl_document_resolve(&path, document, file->string, file->place));
    add_shapes(&(importer){
        document,
        bl_document_model(document, path, strcmp(request->type, "obj") ? BL_MODEL_GLTF : BL_MODEL_OBJ), scene,
        request, request->id ? bl_arena_format(&document->arena, "%s_", request->id) : "",
        .to_world = to_world ? to_world->transform : bl_matrix_identity()});
}

static bool is_request(const bl_property *p) {
    return p->kind == BL_PROPERTY_NODE && asks_for_materials(p->node);
}

/* The scene's own objects keep their places and their ids, so they go first. */
void bl_document_import(bl_document *document) {
    const bl_node *old = document->root;
    bool any = false;
    for (uint32_t i = 0; old->tag == BL_TAG_SCENE && i < old->properties.count; i++)
        any |= is_request(&old->properties.items[i]);
    if (!any) return;
    bl_must(bl_node_new(&document->root, document, old->tag, old->type, old->id, old->place));
    document->root->unnamed_count = old->unnamed_count;
    for (uint32_t i = 0; i < old->properties.count; i++)
        if (!is_request(&old->properties.items[i]))
            bl_must(bl_node_add(document, document->root, &old->properties.items[i]));
    for (uint32_t i = 0; i < old->properties.count; i++)
        if (is_request(&old->properties.items[i]))
            import(document, document->root, old->properties.items[i].node);
}

/* --- As a scene --- */

enum { FILM_WIDTH = 768, SAMPLES = 64, DEFAULT_FOV = 40 };

static void add_camera(importer *m, const bl_model_device *camera) {
    bl_node *sensor = new_node(m, BL_TAG_SENSOR, camera->type), *film = new_node(m, BL_TAG_FILM, "hdrfilm");
    bl_node *sampler = new_node(m, BL_TAG_SAMPLER, "independent");
    double aspect = camera->aspect > 0 ? fmin(fmax(camera->aspect, 0.1), 10) : 4.0 / 3,
           size = camera->half_width;
    bl_matrix scale = size > 0 ? bl_matrix_scale((double[]){size, size, 1}) : bl_matrix_identity();
    PUT_MATRIX(sensor, "to_world", bl_matrix_multiply(&camera->to_world, &scale));
    if (camera->fov > 0) PUT_NUMBER(sensor, "fov", camera->fov), PUT_TEXT(sensor, "fov_axis", "y");
    if (camera->near > 0) PUT_NUMBER(sensor, "near_clip", camera->near);
    if (camera->far > 0) PUT_NUMBER(sensor, "far_clip", camera->far);
    PUT_INDEX(film, "width", FILM_WIDTH), PUT_INDEX(film, "height", lround(FILM_WIDTH / aspect));
    PUT_INDEX(sampler, "sample_count", SAMPLES);
    PUT_NODE(sensor, "film", film), PUT_NODE(sensor, "sampler", sampler);
    publish(m, sensor, camera->name);
}

static void add_light(importer *m, const bl_model_device *light) {
    bl_node *emitter = new_node(m, BL_TAG_EMITTER, light->type);
    PUT_MATRIX(emitter, "to_world", light->to_world);
    put_triple(m, emitter, strcmp(light->type, "directional") ? "intensity" : "irradiance", BL_PROPERTY_RGB,
               light->colour);
    if (light->outer > 0)
        PUT_NUMBER(emitter, "cutoff_angle", light->outer), PUT_NUMBER(emitter, "beam_width", light->inner);
    publish(m, emitter, light->name);
}

typedef struct box {
    double lower[3], upper[3];
} box;

static const box empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void extend(box *b, const double p[3]) {
    for (int k = 0; k < 3; k++) b->lower[k] = fmin(b->lower[k], p[k]), b->upper[k] = fmax(b->upper[k], p[k]);
}

static box bounds_of_mesh(const bl_model *model, const bl_model_mesh *mesh) {
    box b = empty;
    for (uint32_t k = 0; k < mesh->part_count; k++) {
        const bl_mesh_data *part = &model->parts.items[mesh->first_part + k].mesh;
        for (const float *p = part->positions; p < part->positions + (size_t)3 * part->vertex_count; p += 3)
            extend(&b, (double[]){p[0], p[1], p[2]});
    }
    return b;
}

static box bounds_of(const importer *m) {
    const bl_model *model = m->model;
    box all = empty, *own = BL_NEW(&m->document->arena, box, model->meshes.count);
    for (uint32_t i = 0; i < model->meshes.count; i++)
        own[i] = bounds_of_mesh(model, &model->meshes.items[i]);
    for (uint32_t i = 0; i < 8 * model->placements.count; i++) {
        const bl_model_placement *p = &model->placements.items[i / 8];
        double corner[3];
        for (int k = 0; k < 3; k++) corner[k] = i >> k & 1 ? own[p->mesh].upper[k] : own[p->mesh].lower[k];
        bl_matrix_point(corner, &p->to_world, corner);
        extend(&all, corner);
    }
    return all;
}

/* From the front, which is +z, and a little from above and the right. */
static bl_model_device framing_camera(const importer *m) {
    static const double from[] = {0.36, 0.48, 0.8}, up[] = {0, 1, 0};
    box b = bounds_of(m);
    double centre[3], origin[3], square = 0;
    for (int k = 0; k < 3; k++)
        square += pow((b.upper[k] - b.lower[k]) / 2, 2), centre[k] = (b.lower[k] + b.upper[k]) / 2;
    double distance = sqrt(square) / sin(DEFAULT_FOV * M_PI / 360);
    for (int k = 0; k < 3; k++) origin[k] = centre[k] + distance * from[k];
    bl_model_device camera = {"camera", "perspective", .fov = DEFAULT_FOV, .near = distance / 100,
                              .far = distance * 100};
    if (!isfinite(distance) || !bl_matrix_look_at(&camera.to_world, origin, centre, up))
        bl_throw_at(BL_INVALID, ((bl_place){m->model->path, 0}),
                    "it has no camera, and nothing to point one at");
    return camera;
}

static bool ends_in(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, extension);
}

bool bl_is_model_file(const char *path) {
    return ends_in(path, ".gltf") || ends_in(path, ".glb") || ends_in(path, ".obj");
}

void bl_document_from_model(bl_document *document, const char *path) {
    bl_must(bl_document_resolve(&path, document, path, (bl_place){0}));
    const bl_model *model =
        bl_document_model(document, path, ends_in(path, ".obj") ? BL_MODEL_OBJ : BL_MODEL_GLTF);
    importer m = {document, model, .prefix = "", .to_world = bl_matrix_identity()};
    document->root = m.scene = new_node(&m, BL_TAG_SCENE, "scene");
    publish(&m, new_node(&m, BL_TAG_INTEGRATOR, "path"), "integrator");
    for (uint32_t i = 0; i < model->cameras.count; i++) add_camera(&m, &model->cameras.items[i]);
    for (uint32_t i = 0; i < model->lights.count; i++) add_light(&m, &model->lights.items[i]);
    add_shapes(&m);
    if (!model->cameras.count) {
        bl_model_device camera = framing_camera(&m);
        add_camera(&m, &camera);
        bl_log(BL_LOG_WARNING, "%s: it has no camera, so one is added that sees all of it", path);
    }
    if (model->lights.count || m.glows) return;
    publish(&m, new_node(&m, BL_TAG_EMITTER, "constant"), "sky");
    bl_log(BL_LOG_WARNING, "%s: it has no lights, so a white sky is added", path);
}
