/* Further values of a mesh's vertices or faces, each under a name. */
#include "plugins/mesh/mesh.h"

#include <string.h>

const bl_attribute_row *bl_mesh_attribute_at(const bl_object *object, uint32_t k) {
    static const bl_attribute_row unused;
    const bl_attribute_row *rows = BL_SLOT(object, attributes)->data;
    return k < ((const bl_mesh *)object->record)->attribute_count ? &rows[k] : &unused;
}

uint32_t bl_mesh_find_attribute(const bl_object *object, const char *name) {
    for (uint32_t k = 0; k < BL_MAX_ATTRIBUTES; k++)
        if (!strcmp(bl_mesh_attribute_at(object, k)->name, name)) return k;
    return BL_NONE;
}

static bool has_attribute(const bl_object *shape, uint32_t key) {
    for (uint32_t k = 0; shape->plugin->fields == bl_mesh_fields && k < BL_MAX_ATTRIBUTES; k++)
        if (bl_mesh_attribute_at(shape, k)->key == key) return true;
    return false;
}

bool bl_mesh_name_is_free(const bl_object *object, const char *name) {
    const bl_slot *slot = bl_object_slot(object, name);
    if (slot && slot->field->role & BL_PARAM) return false;
    return !has_attribute(object, bl_attribute_key(name));
}

void bl_mesh_name_attributes(bl_object *object) {
    for (uint32_t k = 0; k < BL_MAX_ATTRIBUTES; k++) {
        bl_slot *slot = bl_mesh_attribute_slot(object, k);
        slot->hidden = !bl_mesh_attribute_at(object, k)->key;
        slot->name = slot->hidden ? NULL : bl_mesh_attribute_at(object, k)->name;
    }
}

static bl_attribute_row describe(const bl_object *object, const char *name, uint32_t channels, size_t count) {
    bl_attribute_row row = {bl_attribute_key(name), channels, !strncmp(name, "face_", 5), ""};
    bl_outline o = bl_mesh_outline(object);
    size_t items = row.per_face ? o.count : o.vertex_count;
    if (!row.per_face && strncmp(name, "vertex_", 7) != 0)
        bl_throw(BL_INVALID, "an attribute's name must start with \"vertex_\" or \"face_\", unlike \"%s\"",
                 name);
    if (strlen(name) >= sizeof row.name || strpbrk(name, " \t\r\n"))
        bl_throw(BL_INVALID, "the attribute's name \"%s\" has a space, or %zu bytes or more", name,
                 sizeof row.name);
    if (!bl_mesh_name_is_free(object, name)) bl_throw(BL_INVALID, "the attribute %s already exists", name);
    if (!channels || count != items * channels)
        bl_throw(BL_INVALID, "%s needs %u values for each of %zu %s, not %zu in all", name, channels, items,
                 row.per_face ? "faces" : "vertices", count);
    memcpy(row.name, name, strlen(name) + 1);
    return row;
}

/* The last step that can fail. */
static void set_row(bl_object *object, uint32_t at, bl_attribute_row row) {
    bl_attribute_row rows[BL_MAX_ATTRIBUTES];
    uint32_t count = BL_MAX(((bl_mesh *)object->record)->attribute_count, at + 1);
    for (uint32_t k = 0; k < count; k++) rows[k] = k == at ? row : *bl_mesh_attribute_at(object, k);
    bl_slot_fill(BL_SLOT(object, attributes), rows, count * sizeof *rows / 4);
    BL_SLOT(object, attributes)->edited = object->loaded;
    ((bl_mesh *)object->record)->attribute_count = count;
    bl_mesh_attribute_slot(object, at)->stamp = object->version = bl_next_version();
    bl_mesh_name_attributes(object);
}

void bl_mesh_put_attribute(bl_object *object, const char *name, uint32_t channels, const float *values,
                           size_t count) {
    bl_attribute_row row = describe(object, name, channels, count);
    uint32_t unused = bl_mesh_find_attribute(object, "");
    if (unused == BL_NONE) bl_throw(BL_UNSUPPORTED, "a mesh holds at most %d attributes", BL_MAX_ATTRIBUTES);
    bl_slot_fill(bl_mesh_attribute_slot(object, unused), values, count);
    set_row(object, unused, row);
}

/* The others stay in their fields, which is how edits name them. */
void bl_mesh_drop_attribute(bl_object *object, const char *name) {
    uint32_t dropped = *name ? bl_mesh_find_attribute(object, name) : BL_NONE;
    if (dropped == BL_NONE) bl_throw(BL_INVALID, "the attribute \"%s\" does not exist", name);
    set_row(object, dropped, (bl_attribute_row){0});
    bl_slot_fill(bl_mesh_attribute_slot(object, dropped), NULL, 0);
}

/* The trees of objects are small: see their `extent`. */
static void check_textures(const bl_object *shape, const bl_object *object) {
    if (!object || object == shape) return;
    const uint32_t *key = object->plugin->finds_shapes ? bl_object_words(object, "attribute_key") : NULL;
    if (key && !has_attribute(shape, *key))
        bl_warn_of(object, "this mesh_attribute is zero on a shape that has no attribute of that name");
    for (uint32_t i = 0; i < object->plugin->field_count; i++) check_textures(shape, object->slots[i].child);
}

void bl_shape_check_attributes(const bl_object *shape) {
    check_textures(shape, shape->attached[BL_KIND_bsdf]);
    check_textures(shape, shape->attached[BL_KIND_emitter]);
}
