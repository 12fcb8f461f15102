/* Which of a bake's inputs move paths, and whether its integrator can follow them. */
#include "render/bake/motion.h"

#include "render/bake/rounding.h"
#include "render/bake/shadows.h"

#include <string.h>

/* Of it and the integrators within it, the one that knows least of motion. */
static const bl_object *weakest(const bl_object *integrator) {
    const bl_object *found = integrator;
    for (uint32_t f = 0; f < integrator->plugin->field_count; f++) {
        const bl_object *child = integrator->slots[f].child;
        if (!child || child->plugin->kind != BL_KIND_integrator) continue;
        child = weakest(child);
        if (child->plugin->motion < found->plugin->motion) found = child;
    }
    return found;
}

/* The samples of such a lamp do not say which point of the shape they are. */
static bool has_foreign_lamp(const bl_object *object) {
    const bl_object *lamp = object->plugin->kind == BL_KIND_shape ? object->attached[BL_KIND_emitter] : NULL;
    return lamp && lamp->foreign;
}

static const char *refusal_of(bl_baker *k, const bl_input *input, const bl_object *integrator) {
    const bl_object *filter = k->recipe->given[BL_KIND_filter];
    if (integrator->plugin->motion == BL_MOTION_REFUSED)
        return bl_arena_format(k->arena, "it moves paths, and the integrator \"%s\" holds them fixed",
                               integrator->plugin->name);
    if (integrator->flags & BL_INTEGRATOR_SPREADS && filter && strcmp(filter->plugin->name, "box") == 0)
        return "it moves light across the film, which a \"box\" filter does not show; use a \"gaussian\"";
    if (integrator->flags & BL_INTEGRATOR_SPREADS && k->out->facts.variant.polarised)
        return "it moves paths, and \"ptracer\" holds those of polarised light fixed";
    if (has_foreign_lamp(input->object)) return "it moves a lamp whose emitter is written in Python";
    return NULL;
}

/* --- What the derivative lacks. Each is said once. --- */

static bool is_sharp(const bl_object *texture) {
    const bl_slot *filter = bl_object_slot(texture, "filter_type");
    if (!filter) return strcmp(texture->plugin->name, "checkerboard") == 0;
    uint32_t chosen = *(const uint32_t *)bl_object_words(texture, "filter_type");
    return filter->field->choices && strcmp(filter->field->choices[chosen], "nearest") == 0;
}

static bool has_sharp_texture(const bl_object *object) {
    if (!object) return false;
    if (object->plugin->kind == BL_KIND_texture && is_sharp(object)) return true;
    for (uint32_t f = 0; f < object->plugin->field_count; f++) {
        const bl_object *child = object->slots[f].child;
        if (child && child->plugin->kind != BL_KIND_shape && has_sharp_texture(child)) return true;
    }
    return false;
}

static bool shifts_sharp_texture(const bl_object *object) {
    if (object->plugin->kind == BL_KIND_emitter) return has_sharp_texture(object);
    return object->plugin->kind == BL_KIND_shape && (has_sharp_texture(object->attached[BL_KIND_bsdf]) ||
                                                     has_sharp_texture(object->attached[BL_KIND_emitter]));
}

static bool bends_rays(const bl_input *input) {
    if (input->object->plugin->kind != BL_KIND_shape) return input->moves == BL_MOVES_SHADING;
    const bl_object *bsdf = input->object->attached[BL_KIND_bsdf];
    return bsdf && bsdf->flags & (BL_LOBE_DELTA_REFLECTION | BL_LOBE_DELTA_TRANSMISSION);
}

static void warn_of_edges(const bl_input *input, const bl_object *integrator) {
    static atomic_bool of_silhouettes, of_reflections, of_textures;
    if (input->moves == BL_MOVES_EDGES && integrator->plugin->motion != BL_MOTION_WHOLE &&
        !atomic_exchange(&of_silhouettes, true))
        bl_log(
            BL_LOG_WARNING,
            "the derivative by %s lacks the motion of silhouettes and of shadows' edges, which \"%s\" does not "
            "see; \"direct_projective\" and \"prb_projective\" do",
            input->key, integrator->plugin->name);
    /* A path from the lights gives the film a point, whose motion is all there is to a caustic's. */
    if (!(integrator->flags & BL_INTEGRATOR_SPREADS) && bends_rays(input) &&
        !atomic_exchange(&of_reflections, true))
        bl_log(
            BL_LOG_WARNING,
            "the derivative by %s lacks the motion of the edges that are seen in a polished surface, or through it",
            input->key);
    if (shifts_sharp_texture(input->object) && !atomic_exchange(&of_textures, true))
        bl_log(BL_LOG_WARNING,
               "the derivative by %s lacks the motion of the steps in a checkerboard or a \"nearest\" bitmap",
               input->key);
}

void bl_check_motion(bl_baker *k) {
    const bl_object *given = k->recipe->given[BL_KIND_integrator];
    if (!given) return;
    const bl_object *integrator = weakest(given);
    for (uint32_t i = 0; i < k->out->inputs.count; i++) {
        bl_input *input = &k->out->inputs.items[i];
        if (input->refusal || !input->moves) continue;
        input->refusal = refusal_of(k, input, integrator);
        if (input->refusal) continue;
        k->out->facts.moves = true;
        warn_of_edges(input, integrator);
    }
    bl_warn_of_rounding(k);
    bl_plan_shadows(k);
}
