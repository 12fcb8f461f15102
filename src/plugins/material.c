/* What the hooks of several BSDFs share. */
#include "plugins/bsdfs/disney.h"
#include "plugins/bsdfs/rough.h"

#include <string.h>

void bl_add_component(bl_object *object, uint32_t flags) {
    if (object->component_count == BL_MAX_COMPONENTS)
        bl_throw(BL_UNSUPPORTED, "a BSDF has at most %d components", BL_MAX_COMPONENTS);
    object->components[object->component_count++] = flags;
    object->flags |= flags;
}

void bl_set_components(bl_object *object, const uint32_t *flags) {
    bl_clear_components(object);
    while (*flags) bl_add_component(object, *flags++);
}

void bl_inherit_components(bl_object *object, const bl_object *child, uint32_t side) {
    uint32_t kept = side ? ~(uint32_t)BL_LOBE_BOTH_SIDES : UINT32_MAX;
    for (uint32_t i = 0; i < child->component_count; i++)
        bl_add_component(object, (child->components[i] & kept) | side);
    object->flags |= (child->flags & kept) | (child->foreign ? BL_LOBE_ANISOTROPIC : 0);
}

bool bl_is_fitted(const bl_object *texture) {
    if (texture->foreign) return true;
    for (uint32_t i = 0; i < texture->plugin->field_count; i++) {
        const bl_slot *slot = &texture->slots[i];
        if (bl_slot_is_fitted(slot) || (slot->child && bl_is_fitted(slot->child))) return true;
    }
    return texture->plugin->finds_shapes;
}

void bl_ask_nested(bl_reading *r, bl_object *object, bl_slot *slot) {
    bl_object *nested = bl_ask_object(r, BL_KIND_bsdf);
    if (!nested)
        bl_throw_at(BL_INVALID, object->place, "\"%s\" lacks the BSDF within it that is its \"%s\"",
                    object->plugin->name, object->plugin->fields[slot - object->slots].name);
    bl_adopt_child(r, slot, nested);
}

uint32_t bl_ask_roughness(bl_reading *r, bl_slot *alpha) {
    bool along = alpha[1].child, across = alpha[2].child;
    if (along != across)
        bl_throw_at(BL_INVALID, bl_place_of(r, along ? "alpha_u" : "alpha_v"),
                    "give both \"alpha_u\" and \"alpha_v\", or neither");
    bl_forbid_both(r, "alpha", "alpha_u");
    alpha->hidden = along;
    return along ? BL_LOBE_ANISOTROPIC : 0;
}

void bl_save_eta(const bl_object *object, bl_writing *w) {
    bl_write_number(w, "int_ior", *(const float *)bl_object_words(object, "eta"));
    bl_write_number(w, "ext_ior", 1);
}

void bl_check_eta(float eta) {
    if (eta < BL_LEAST_ETA || eta > BL_GREATEST_ETA)
        bl_throw(BL_INVALID, "\"eta\" is %g, and must lie in [%g, %g]", eta, BL_LEAST_ETA, BL_GREATEST_ETA);
}

uint32_t bl_fitted_amounts(const bl_object *object, uint32_t bits) {
    uint32_t fitted = 0;
    for (uint32_t i = 0; bits >> i; i++)
        if (bits >> i & 1 && bl_is_fitted(object->slots[i].child)) fitted |= 1U << i;
    return fitted;
}

static bool is_plain_zero(const bl_object *texture) {
    return strcmp(texture->plugin->name, "uniform") == 0 && texture->mean == 0;
}

uint32_t bl_used_amounts(const bl_object *object, uint32_t bits) {
    uint32_t used = bl_fitted_amounts(object, bits);
    for (uint32_t i = 0; bits >> i; i++)
        if (bits >> i & 1 && !is_plain_zero(object->slots[i].child)) used |= 1U << i;
    return used;
}
