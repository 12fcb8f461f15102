/* Variants by name, and which objects can be used under which. */
#include "plugins/object.h"

#include <string.h>

static const char *const colour_names[] = {"rgb", "mono", "spectral"};

const char *bl_colour_name(uint32_t mode) { return colour_names[mode]; }

/* Passes over the word, and the underscore after it, if they come next. */
static bool take(const char **at, const char *word) {
    size_t length = strlen(word);
    if (strncmp(*at, word, length) != 0) return false;
    const char *end = *at + length;
    if (*end && (*end != '_' || !end[1])) return false;
    *at = end + (*end != 0);
    return true;
}

bl_status bl_variant_parse(bl_variant *out, const char *name) {
    *out = (bl_variant){0};
    if (!name) return BL_OK;
    const char *at = name;
    if (take(&at, "llvm") || take(&at, "cuda") || take(&at, "metal")) take(&at, "ad");
    else take(&at, "scalar");
    uint32_t colour = 0;
    while (colour < BL_COUNT(colour_names) && !take(&at, colour_names[colour])) colour++;
    bool polarised = take(&at, "polarized"), wide = take(&at, "double");
    if (*at || colour == BL_COUNT(colour_names))
        return bl_fail(
            BL_UNSUPPORTED,
            "there is no variant \"%s\": give rgb, mono or spectral, or a name such as llvm_ad_rgb", name);
    *out = (bl_variant){colour, polarised, wide};
    return BL_OK;
}

/* What such an object holds was chosen for its mode. A plain number means the same in all. */
static bool has_colour(const bl_object *object) {
    bl_kind kind = object->plugin->kind;
    if (kind == BL_KIND_texture) return strcmp(object->plugin->name, "uniform") != 0;
    if (object->foreign && kind != BL_KIND_filter && kind != BL_KIND_sampler)
        return kind != BL_KIND_integrator;
    return kind == BL_KIND_volume || kind == BL_KIND_emitter;
}

const bl_object *bl_colour_misfit(const bl_object *object, uint32_t mode) {
    if (!object || object->variant.colour == mode) return NULL;
    if (has_colour(object)) return object;
    const bl_object *found = NULL;
    const bl_slot *owner = bl_object_shape_slot(object);
    for (uint32_t f = 0; !found && f < object->plugin->field_count; f++)
        if (&object->slots[f] != owner) found = bl_colour_misfit(object->slots[f].child, mode);
    for (uint32_t i = 0; !found && i < object->member_count; i++)
        found = bl_colour_misfit(object->members[i], mode);
    for (bl_kind kind = 0; !found && kind < BL_KIND_COUNT; kind++)
        found = bl_colour_misfit(object->attached[kind], mode);
    return found;
}

void bl_need_colour(const bl_object *object, uint32_t mode) {
    const bl_object *misfit = bl_colour_misfit(object, mode);
    if (misfit)
        bl_throw(BL_INVALID,
                 "the %s \"%s\" was loaded for %s colours, and cannot be used with %s ones: load it again",
                 bl_kind_name(misfit->plugin->kind), misfit->name ? misfit->name : misfit->plugin->name,
                 colour_names[misfit->variant.colour], colour_names[mode]);
}
