/* Which of a bake's inputs move paths, and whether its integrator can follow them. */
#include "render/bake/motion.h"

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
    if (has_foreign_lamp(input->object)) return "it moves a lamp whose emitter is written in Python";
    return NULL;
}

static void warn_of_edges(const bl_input *input, const bl_object *integrator) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&warned)) return;
    bl_log(
        BL_LOG_WARNING,
        "the derivative by %s lacks the motion of silhouettes and of shadows' edges, which \"%s\" does not "
        "see; \"direct_projective\" and \"prb_projective\" do",
        input->key, integrator->plugin->name);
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
        if (input->moves == BL_MOVES_EDGES && integrator->plugin->motion != BL_MOTION_WHOLE)
            warn_of_edges(input, integrator);
    }
    bl_plan_shadows(k);
}
