/* What the public API shows of objects and plugins. */
#include "plugins/directory.h"
#include "plugins/remainders.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

bool bl_texture_varies(const bl_object *texture) {
    for (uint32_t i = 0; i < texture->plugin->field_count; i++) {
        const bl_slot *slot = &texture->slots[i];
        if (slot->field->type == BL_FIELD_TEXTURE && slot->child && bl_texture_varies(slot->child))
            return true;
    }
    return texture->plugin->varies;
}

bl_object_info bl_object_about(const bl_object *object) {
    return (bl_object_info){.kind = bl_kind_name(object->plugin->kind),
                            .plugin = object->plugin->name,
                            .name = object->name,
                            .path = object->path,
                            .id = object->id,
                            .flags = object->flags,
                            .components = object->components,
                            .component_count = object->component_count,
                            .mean = object->mean,
                            .varies = bl_texture_varies(object),
                            .member_count = object->member_count,
                            .foreign = object->foreign};
}

bl_object *bl_object_with_id(const char *kind, uint32_t id) {
    for (int k = 0; k < BL_KIND_COUNT; k++)
        if (!strcmp(kind, bl_kind_name(k))) return bl_directory_find(k, id);
    return NULL;
}

bl_object *bl_object_child(const bl_object *object, const char *name) {
    const bl_slot *slot = bl_object_slot(object, name);
    for (int k = 0; !slot && k < BL_ATTACHMENT_COUNT; k++)
        if (!strcmp(name, bl_attachment_name(k))) return object->attached[k];
    return slot ? slot->child : NULL;
}

bl_object *bl_object_member(const char **name, const bl_object *object, size_t index) {
    bool exists = index < object->member_count;
    if (name) *name = exists ? object->member_names[index] : NULL;
    return exists ? object->members[index] : NULL;
}

bl_status bl_object_set_name(bl_object *object, const char *name) {
    char *copy = name ? bl_strdup(name) : NULL;
    if (name && !copy) return BL_NO_MEMORY;
    bl_free(object->name);
    object->name = copy;
    return BL_OK;
}

bl_status bl_object_set_traits(bl_object *object, const bl_object_info *traits) {
    if (!object->foreign)
        return bl_fail(BL_INVALID, "the flags of a \"%s\" follow from its values", object->plugin->name);
    if (traits->component_count > BL_MAX_COMPONENTS)
        return bl_fail(BL_UNSUPPORTED, "a BSDF has at most %d components", BL_MAX_COMPONENTS);
    object->flags = traits->flags;
    object->mean = traits->mean;
    object->component_count = (uint32_t)traits->component_count;
    for (size_t i = 0; i < traits->component_count; i++) object->components[i] = traits->components[i];
    object->version = bl_next_version();
    return BL_OK;
}

/* --- Fields --- */

static const char *type_name(const bl_field *field) {
    static const char *const names[] = {"number", "integer", "vector", "transform", "uv_transform", "array"};
    if (bl_field_is_child(field)) return bl_kind_name(bl_child_kind(field));
    return field->boolean ? "boolean" : names[field->type];
}

static bl_field_info about_field(const bl_field *field) {
    bool ranged = bl_field_has_range(field);
    return (bl_field_info){.name = field->name,
                           .doc = field->doc,
                           .property = field->role & BL_PARSED ? bl_property_of(field) : NULL,
                           .type = type_name(field),
                           .initial = field->initial,
                           .low = ranged ? field->low : -INFINITY,
                           .high = ranged ? field->high : INFINITY,
                           .choices = field->choices,
                           .refusal = field->refusal,
                           .parameter = field->role & BL_PARAM,
                           .required = field->required,
                           .optional = field->optional,
                           .resizable = field->resizable};
}

static void set_shape(bl_field_value *v, const bl_slot *slot) {
    bl_field_type type = slot->field->type;
    if (slot->rank) {
        v->rank = slot->rank;
        for (uint32_t i = 0; i < slot->rank; i++) v->shape[i] = slot->shape[i];
    } else if (type == BL_FIELD_TRANSFORM || type == BL_FIELD_UV_TRANSFORM) {
        v->rank = 2;
        v->shape[0] = v->shape[1] = type == BL_FIELD_TRANSFORM ? 4 : 3;
    } else if (type == BL_FIELD_ARRAY || v->count > 1) {
        v->rank = 1;
        v->shape[0] = v->count;
    }
}

bl_status bl_object_read(bl_field_value *out, const bl_object *object, const char *name) {
    *out = (bl_field_value){0};
    const bl_slot *slot = bl_object_slot(object, name);
    if (!slot || bl_field_is_child(slot->field))
        return bl_fail(BL_INVALID, "the %s \"%s\" has no value \"%s\"", bl_kind_name(object->plugin->kind),
                       object->plugin->name, name);
    const bl_field *field = slot->field;
    bool array = field->type == BL_FIELD_ARRAY;
    *out = (bl_field_value){.about = about_field(field),
                            .integer = field->type == BL_FIELD_INTEGER || field->integers,
                            .count = array ? slot->count : field->words,
                            .values = array ? slot->data : (uint32_t *)object->record + field->offset,
                            .remainders = array ? NULL : bl_remainders(object) + field->offset,
                            .array = slot->array,
                            .source = slot->source,
                            .stamp = slot->stamp};
    set_shape(out, slot);
    return BL_OK;
}

/* --- Plugins --- */

bool bl_plugin_about(bl_plugin_info *out, size_t index) {
    const bl_plugin *plugin = bl_plugin_at(index);
    if (plugin)
        *out = (bl_plugin_info){bl_kind_name(plugin->kind), plugin->name, plugin->doc, plugin->also,
                                plugin->field_count};
    return plugin;
}

bool bl_plugin_field(bl_field_info *out, size_t index, size_t field) {
    const bl_plugin *plugin = bl_plugin_at(index);
    if (!plugin || field >= plugin->field_count) return false;
    *out = about_field(&plugin->fields[field]);
    return true;
}
