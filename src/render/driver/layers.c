#include "render/driver/layers.h"

#include "formats/srgb.h"
#include "plugins/integrators/aovs.h"

typedef struct planner {
    bl_layers *layers;
    bl_mixture *mixture; /* whose last channel is being filled */
    bl_arena *arena;
    const bl_film *film;
    uint32_t group;
} planner;

static void add_from_layer(planner *p, bl_object *integrator, bool spreads, uint32_t value, float factor) {
    uint32_t k = 0;
    const bl_layer *items = p->layers->list.items;
    while (k < p->layers->list.count &&
           (items[k].integrator != integrator || items[k].spreads != spreads || items[k].group != p->group))
        k++;
    if (k == p->layers->list.count)
        BL_APPEND(p->arena, p->layers->list, (bl_layer){integrator, spreads, p->group, 0});
    p->layers->list.items[k].values |= 1U << value;
    BL_APPEND(p->arena, p->mixture->ingredients, (bl_ingredient){p->mixture->channels, k, value, factor});
}

/* One of RGBA. An integrator that gathers has those of its first member. */
static void add_colour(planner *p, bl_object *integrator, uint32_t value, float factor) {
    while (integrator->flags & BL_INTEGRATOR_GATHERS) {
        if (!integrator->member_count) return;
        integrator = integrator->members[0];
    }
    add_from_layer(p, integrator, false, value, factor);
    if (integrator->flags & BL_INTEGRATOR_SPREADS && value != BL_VALUE_ALPHA)
        add_from_layer(p, integrator, true, value, factor);
}

static void add_film_channels(planner *p, bl_object *integrator) {
    bl_colours colours = p->film->colours;
    for (uint32_t c = 0; c < 3; c++) {
        if (colours == BL_COLOURS_LUMINANCE && c != 1) continue;
        if (colours == BL_COLOURS_RGB) add_colour(p, integrator, c, 1);
        else
            for (uint32_t k = 0; k < 3; k++) add_colour(p, integrator, k, bl_srgb_to_xyz[c][k]);
        p->mixture->channels++;
    }
    if (!p->film->alpha) return;
    add_colour(p, integrator, BL_VALUE_ALPHA, 1);
    p->mixture->channels++;
}

static void add_aov(planner *p, bl_object *integrator, const bl_aov *aov) {
    while (aov->member && aov->value >= BL_VALUE_EXTRAS) {
        integrator = integrator->members[aov->member - 1];
        bl_aovs inner = bl_aovs_of(integrator);
        if (aov->value - BL_VALUE_EXTRAS >= inner.count)
            bl_throw(BL_INTERNAL, "no integrator has the AOV %s", aov->name);
        aov = &inner.items[aov->value - BL_VALUE_EXTRAS];
    }
    if (aov->member) add_colour(p, integrator->members[aov->member - 1], aov->value, 1);
    else add_from_layer(p, integrator, false, aov->value, 1);
    p->mixture->channels++;
}

static void add_bands(planner *p, bl_object *integrator) {
    if (bl_aovs_of(integrator).count) bl_throw(BL_UNSUPPORTED, "a \"specfilm\" has no room for AOVs");
    for (uint32_t band = 0; band < p->film->bands; band++, p->mixture->channels++) {
        p->group = band / 3;
        add_colour(p, integrator, band % 3, 1);
    }
}

static void add_picture(planner *p, bl_object *integrator, uint32_t depth) {
    enum { DEEPEST = 8 };
    if (depth > DEEPEST) bl_throw(BL_UNSUPPORTED, "integrators are nested more than %d deep", DEEPEST);
    if (!(integrator->flags & BL_INTEGRATOR_GATHERS)) add_film_channels(p, integrator);
    for (uint32_t k = 0; k < integrator->member_count; k++) add_picture(p, integrator->members[k], depth + 1);
    bl_aovs aovs = bl_aovs_of(integrator);
    for (uint32_t i = 0; i < aovs.count; i++)
        if (!aovs.items[i].member) add_aov(p, integrator, &aovs.items[i]);
}

void bl_layers_plan(bl_layers *out, bl_arena *arena, bl_object *integrator, const bl_film *film) {
    *out = (bl_layers){0};
    planner p = {out, &out->picture, arena, film, 0};
    if (film->bands) add_bands(&p, integrator);
    else add_picture(&p, integrator, 0);
    if (!(integrator->flags & BL_INTEGRATOR_GATHERS)) return;
    p.mixture = &out->kept;
    add_film_channels(&p, integrator);
    bl_aovs aovs = bl_aovs_of(integrator);
    for (uint32_t i = 0; i < aovs.count; i++) add_aov(&p, integrator, &aovs.items[i]);
}
