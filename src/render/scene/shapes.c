/* The public calls on shapes. */
#include "base/file.h"
#include "plugins/links.h"
#include "plugins/mesh/mesh.h"
#include "render/scene/scene.h"

#include <backlight/shape.h>

static size_t primitives_of(const bl_object *shape) {
    const bl_object *group = shape->flags == BL_SHAPE_INSTANCE ? shape->members[0] : shape;
    size_t count = bl_outline_of(shape).count;
    for (uint32_t i = 0; i < group->member_count; i++) count += bl_outline_of(group->members[i]).count;
    return count;
}

static bl_extent extent_of(bl_box box, size_t primitives) {
    return (bl_extent){
        {box.lower.x, box.lower.y, box.lower.z}, {box.upper.x, box.upper.y, box.upper.z}, primitives};
}

bl_extent bl_shape_extent(const bl_object *shape) {
    if (shape->plugin->kind != BL_KIND_shape) return extent_of(BL_EMPTY_BOX, 0);
    return extent_of(bl_shape_box(shape), primitives_of(shape));
}

typedef struct group_box {
    const bl_object *group;
    bl_box box;
} group_box;

/* Instances of one group tend to follow each other, and then it is measured once. */
static bl_box box_of(const bl_object *shape, group_box *latest) {
    const bl_object *group = bl_group_of(shape);
    if (!group) return bl_shape_box(shape);
    if (group != latest->group) *latest = (group_box){group, bl_shape_box(group)};
    return bl_box_map(latest->box, bl_object_words(shape, "to_world"));
}

bl_extent bl_scene_extent(const bl_scene *scene) {
    bl_box box = BL_EMPTY_BOX;
    size_t primitives = 0;
    group_box latest = {0};
    for (uint32_t i = 0; i < scene->shapes.count; i++) {
        box = bl_box_join(box, box_of(scene->shapes.items[i].shape, &latest));
        primitives += primitives_of(scene->shapes.items[i].shape);
    }
    return extent_of(box, primitives);
}

static void reattach(void *argument) {
    bl_object **pair = argument;
    bl_object_reattach(pair[0], pair[1]);
}

bl_status bl_shape_set_bsdf(bl_object *shape, bl_object *bsdf) {
    if (bsdf->plugin->kind != BL_KIND_bsdf || !shape->attached[BL_KIND_bsdf])
        return bl_fail(BL_INVALID, "the %s \"%s\" cannot be the BSDF of the %s \"%s\"",
                       bl_kind_name(bsdf->plugin->kind), bsdf->plugin->name,
                       bl_kind_name(shape->plugin->kind), shape->plugin->name);
    return bl_protect(reattach, (void *)(bl_object *[]){shape, bsdf});
}

static bl_status need_mesh(const bl_object *object) {
    if (object->plugin->fields == bl_mesh_fields) return BL_OK;
    return bl_fail(BL_INVALID, "the %s \"%s\" is no mesh", bl_kind_name(object->plugin->kind),
                   object->plugin->name);
}

bl_status bl_mesh_attribute_about(bl_attribute_info *out, const bl_object *mesh, size_t index) {
    *out = (bl_attribute_info){0};
    BL_TRY(need_mesh(mesh));
    for (uint32_t k = 0; k < BL_MAX_ATTRIBUTES && !out->name; k++) {
        const bl_attribute_row *row = bl_mesh_attribute_at(mesh, k);
        if (row->key && index-- == 0)
            *out =
                (bl_attribute_info){row->name, bl_mesh_attribute_slot(mesh, k)->field->name, row->channels};
    }
    return BL_OK;
}

uint32_t bl_mesh_attribute_key(const char *name) { return bl_attribute_key(name); }

typedef struct attribute {
    bl_object *mesh;
    const char *name;
    uint32_t channels;
    const float *values;
    size_t count;
} attribute;

static void add(void *argument) {
    const attribute *a = argument;
    size_t bad = bl_first_not_finite(a->values, a->count);
    if (bad < a->count) bl_throw(BL_INVALID, "value %zu of %s is not finite", bad, a->name);
    bl_mesh_put_attribute(a->mesh, a->name, a->channels, a->values, a->count);
}

static void drop(void *argument) {
    const attribute *a = argument;
    bl_mesh_drop_attribute(a->mesh, a->name);
}

bl_status bl_mesh_add_attribute(bl_object *mesh, const char *name, uint32_t channels, const float *values,
                                size_t count) {
    BL_TRY(need_mesh(mesh));
    return bl_protect(add, &(attribute){mesh, name, channels, values, count});
}

bl_status bl_mesh_remove_attribute(bl_object *mesh, const char *name) {
    BL_TRY(need_mesh(mesh));
    return bl_protect(drop, &(attribute){.mesh = mesh, .name = name});
}

bl_status bl_mesh_recompute_normals(bl_object *mesh) {
    BL_TRY(need_mesh(mesh));
    if (!BL_SLOT(mesh, vertex_normals)->array)
        return bl_fail(BL_INVALID, "this mesh has no normals to recompute");
    bl_edit edit = {
        .object = mesh, .field = "computed_normals", .values = &(uint32_t){1}, .count = 1, .any_field = true};
    return bl_objects_edit(&edit, 1, NULL);
}

bl_status bl_mesh_write_ply(const bl_object *mesh, const char *path) {
    BL_TRY(need_mesh(mesh));
    bl_text file = {0};
    bl_status status = bl_mesh_encode(&file, mesh);
    if (status == BL_OK) status = bl_file_write(path, file.data, file.size);
    bl_text_clear(&file);
    return status;
}
