/* Whether kernels have to carry polarisation, which they need not while every BSDF destroys it. */
#include "plugins/interfaces/bsdf.h"
#include "render/bake/baker.h"

#include <string.h>

static bool polarises(const bl_object *object) {
    const uint32_t *flag = bl_object_words(object, "polarizing");
    return object->foreign || (flag && *flag);
}

static const bl_object *find(const bl_baker *k, bl_kind kind, bool polarising) {
    for (uint32_t i = 0; i < k->classified.count; i++) {
        const bl_object *object = k->classified.items[i]->object;
        if (object->plugin->kind == kind && polarises(object) == polarising) return object;
    }
    return NULL;
}

/* Such a BSDF has its axes in the shading frame, as a filter does. */
static bool has_sheet(const bl_baker *k) {
    for (uint32_t i = 0; i < k->classified.count; i++) {
        const bl_object *object = k->classified.items[i]->object;
        if (object->plugin->kind == BL_KIND_bsdf && object->flags & BL_LOBE_NULL && polarises(object))
            return true;
    }
    return false;
}

/* Derivatives by a camera follow what it sees across the film, and so would miss the turn of its own axes. */
static void refuse_poses(bl_baker *k) {
    const bl_object *integrator = k->recipe->given[BL_KIND_integrator];
    if (!integrator || strcmp(integrator->plugin->name, "stokes") != 0) return;
    for (uint32_t i = 0; i < k->out->inputs.count; i++) {
        bl_input *input = &k->out->inputs.items[i];
        if (input->object->plugin->kind == BL_KIND_sensor && input->field->type == BL_FIELD_TRANSFORM)
            input->refusal = "it turns the axis of the channels of \"stokes\"";
    }
}

void bl_settle_polarisation(bl_baker *k) {
    bl_facts *facts = &k->out->facts;
    const bl_object *bsdf = facts->variant.polarised ? find(k, BL_KIND_bsdf, true) : NULL;
    facts->variant.polarised = bsdf != NULL;
    if (!bsdf) return;
    facts->needs_tangents |= has_sheet(k);
    refuse_poses(k);
    const bl_object *integrator = find(k, BL_KIND_integrator, false);
    if (integrator)
        bl_throw(
            BL_UNSUPPORTED,
            "the integrator \"%s\" cannot follow the polarised light of the bsdf \"%s\": use \"path\", or a "
            "variant that is not polarized",
            integrator->plugin->name, bsdf->foreign && bsdf->name ? bsdf->name : bsdf->plugin->name);
}
