#include "render/driver/shot.h"

#include "base/memory.h"
#include "plugins/response.h"
#include "render/card/memory.h"
#include "render/driver/develop.h"

bl_status bl_shot_find_sensor(bl_object **out, const bl_scene *scene, size_t sensor) {
    *out = bl_scene_object(scene, "sensor", sensor);
    if (*out) return BL_OK;
    if (scene->views.count == 0) return bl_fail(BL_INVALID, "the scene has no sensor");
    return bl_fail(BL_INVALID, "there is no sensor %zu: the scene's are numbered from 0 to %u", sensor,
                   scene->views.count - 1);
}

typedef struct preparation {
    bl_shot *shot;
    bl_bake_plan recipe;
    uint32_t samples; /* as the caller gave them */
} preparation;

static void plan(void *argument) {
    preparation *p = argument;
    bl_layers_plan(&p->shot->layers, &p->shot->arena, p->recipe.given[BL_KIND_integrator], &p->shot->film);
}

bl_status bl_shot_plan(bl_shot *out, bl_object *sensor, bl_object *integrator, uint32_t samples,
                       uint64_t seed) {
    *out = (bl_shot){0};
    if (integrator->foreign)
        return bl_fail(BL_UNSUPPORTED, "an integrator written in Python renders by itself");
    BL_TRY(bl_film_read(&out->film, sensor, samples, seed));
    return bl_protect(plan, &(preparation){out, {.given[BL_KIND_integrator] = integrator}, samples});
}

static bl_edges_wanted edges_for(const bl_layer *layer) {
    if (layer->spreads) return BL_EDGES_NONE;
    bool projects = layer->integrator->flags & BL_INTEGRATOR_PROJECTS;
    return projects ? BL_EDGES_IF_ANYTHING_MOVES : BL_EDGES_IF_SENSOR_MOVES;
}

static void bake_layer(preparation *p, uint32_t k) {
    bl_shot *shot = p->shot;
    const bl_layer *layer = &shot->layers.list.items[k];
    bl_object *sensor = p->recipe.given[BL_KIND_sensor];
    if (layer->spreads && !(sensor->flags & BL_SENSOR_SIGHTS))
        bl_throw(BL_UNSUPPORTED, "the integrator \"%s\" cannot join its paths to the sensor \"%s\"",
                 layer->integrator->plugin->name, sensor->plugin->name);
    p->recipe.given[BL_KIND_integrator] = layer->integrator;
    p->recipe.given[BL_KIND_texture] = bl_response_of(sensor, layer->group);
    if (p->recipe.attached || p->recipe.wanted_count) p->recipe.edges = edges_for(layer);
    bl_must(bl_bake(&shot->baked[k], &p->recipe));
    for (uint32_t i = 0; i < shot->baked[k].inputs.count; i++) {
        bl_input *input = &shot->baked[k].inputs.items[i];
        if (input->source && input->root == BL_KIND_texture) input->refusal = BL_RESPONSE_REFUSAL;
    }
    bl_terms_plan(&shot->terms[k], &shot->baked[k], layer, sensor, p->samples);
    for (uint32_t i = 0; i < shot->baked[k].inputs.count; i++)
        BL_APPEND(&shot->arena, shot->inputs, &shot->baked[k].inputs.items[i]);
}

static void bake_layers(void *argument) {
    preparation *p = argument;
    p->shot->baked = BL_NEW(&p->shot->arena, bl_baked, p->shot->layers.list.count);
    p->shot->terms = BL_NEW(&p->shot->arena, bl_terms, p->shot->layers.list.count);
    for (uint32_t k = 0; k < p->shot->layers.list.count; k++) bake_layer(p, k);
}

bl_status bl_shot_prepare(bl_shot *out, bl_bake_plan recipe, uint32_t samples, uint64_t seed) {
    bl_object *sensor = recipe.given[BL_KIND_sensor];
    BL_TRY(bl_shot_plan(out, sensor, recipe.given[BL_KIND_integrator], samples, seed));
    out->device = recipe.device;
    recipe.given[BL_KIND_sampler] = sensor->attached[BL_KIND_sampler];
    recipe.given[BL_KIND_filter] = sensor->attached[BL_KIND_film]->attached[BL_KIND_filter];
    recipe.parts = BL_WHOLE_SCENE;
    recipe.in_picture = true;
    return bl_protect(bake_layers, &(preparation){out, recipe, samples});
}

void bl_shot_clear(bl_shot *shot) {
    for (uint32_t k = 0; shot->baked && k < shot->layers.list.count; k++) bl_baked_clear(&shot->baked[k]);
    bl_arena_clear(&shot->arena);
    *shot = (bl_shot){0};
}

static bl_pass pass_of(const bl_shot *shot, uint32_t layer, bl_pass_mode mode, bl_run run) {
    run.part = layer, run.parts = shot->layers.list.count;
    bl_pass pass = {.baked = &shot->baked[layer],
                    .layer = &shot->layers.list.items[layer],
                    .film = shot->film,
                    .mode = mode,
                    .run = run};
    if (mode != BL_PASS_VALUES) pass.film.samples = shot->terms[layer].continuous;
    return pass;
}

static bool has_own_term(const bl_terms *terms) { return terms->by_scene && terms->continuous; }

static bl_extra extra_of(const bl_shot *shot, uint32_t layer, bl_pass_mode mode, bl_run run) {
    bl_pass pass = pass_of(shot, layer, mode, run);
    pass.run.aside = true;
    return (bl_extra){pass.baked, pass.layer, shot->film,
                      pass.run,   mode,       .projective = shot->terms[layer].projective};
}

static bl_developer developer_of(const bl_shot *shot, bl_run run) {
    return (bl_developer){shot->device, &shot->film, &shot->layers, run.context->pool};
}

/* `out` is the address of a pointer to numbers of that size. */
static bl_status new_sums(void *out, size_t size, const bl_shot *shot, uint32_t layer) {
    return bl_zeros_on(out, shot->device, bl_area(shot->film.sums),
                       bl_layer_channels(&shot->layers.list.items[layer]) * size);
}

static bl_status sum_layer(float *sums, double *precise, const bl_shot *shot, uint32_t layer, bl_run run,
                           const float *const *tangents) {
    bl_pass pass = pass_of(shot, layer, tangents ? BL_PASS_FORWARD : BL_PASS_VALUES, run);
    pass.precise = precise;
    bl_status status = bl_pass_open(&pass);
    if (status == BL_OK)
        status = tangents ? bl_pass_forward(sums, &pass, tangents) : bl_pass_sum(sums, &pass);
    bl_pass_close(&pass);
    return status;
}

static bl_status layer_forward(float *sums, const bl_shot *shot, uint32_t layer, bl_run run,
                               const float *const *tangents) {
    const bl_terms *terms = &shot->terms[layer];
    if (has_own_term(terms)) BL_TRY(sum_layer(sums, NULL, shot, layer, run, tangents));
    bl_extra x = extra_of(shot, layer, BL_PASS_FORWARD, run);
    x.tangents = tangents;
    return bl_terms_have_extras(terms) ? bl_terms_forward(sums, x, terms) : BL_OK;
}

static bl_status sum_layers(float *const *sums, double *const *precise, const bl_shot *shot, bl_run run,
                            const float *const *tangents) {
    for (uint32_t k = 0, first = 0; k < shot->layers.list.count; first += shot->baked[k++].inputs.count)
        BL_TRY(tangents ? layer_forward(sums[k], shot, k, run, tangents + first)
                        : sum_layer(sums[k], precise ? precise[k] : NULL, shot, k, run, NULL));
    return BL_OK;
}

/* A failure to develop outweighs the cancellation. */
static bl_status develop_after(bl_status status, float *picture, float *kept, bl_developer d,
                               float *const *sums) {
    if (status != BL_OK && status != BL_CANCELLED) return status;
    if (picture) BL_TRY(bl_develop(picture, d, &d.layers->picture, sums));
    if (kept) BL_TRY(bl_develop(kept, d, &d.layers->kept, sums));
    return status;
}

/* `precise` may be NULL. */
static bl_status render(float *picture, float *kept, double *const *precise, const bl_shot *shot, bl_run run,
                        const float *const *tangents) {
    uint32_t count = shot->layers.list.count;
    float **sums = BL_ALLOC(float *, count);
    if (!sums) return BL_NO_MEMORY;
    bl_status status = BL_OK;
    for (uint32_t k = 0; status == BL_OK && k < count; k++)
        status = new_sums((void *)&sums[k], sizeof(float), shot, k);
    if (status == BL_OK)
        status = develop_after(sum_layers(sums, precise, shot, run, tangents), picture, kept,
                               developer_of(shot, run), sums);
    for (uint32_t k = 0; k < count; k++) bl_free_on(shot->device, sums[k]);
    bl_free((void *)sums);
    return status;
}

bl_status bl_shot_render(float *picture, float *kept, const bl_shot *shot, bl_run run,
                         const float *const *tangents) {
    return render(picture, kept, NULL, shot, run, tangents);
}

bl_status bl_shot_render_precisely(double *picture, float *kept, const bl_shot *shot, bl_run run) {
    uint32_t count = shot->layers.list.count;
    double **sums = BL_ALLOC(double *, count);
    if (!sums) return BL_NO_MEMORY;
    bl_status status = BL_OK;
    for (uint32_t k = 0; status == BL_OK && k < count; k++)
        status = new_sums((void *)&sums[k], sizeof(double), shot, k);
    if (status == BL_OK) status = render(NULL, kept, sums, shot, run, NULL);
    if (status == BL_OK) status = bl_develop_precisely(picture, developer_of(shot, run), sums);
    for (uint32_t k = 0; k < count; k++) bl_free_on(shot->device, sums[k]);
    bl_free((void *)sums);
    return status;
}

static bl_status own_backward(float *const *gradients, const bl_shot *shot, uint32_t layer, bl_run run,
                              const float *adjoint) {
    float *weights, *sums = NULL;
    bl_pass pass = pass_of(shot, layer, BL_PASS_BACKWARD, run);
    BL_TRY(bl_zeros_on((void *)&weights, shot->device, bl_area(shot->film.sums), sizeof(float)));
    bl_status status = new_sums((void *)&sums, sizeof(float), shot, layer);
    if (status == BL_OK) status = bl_pass_open(&pass);
    if (status == BL_OK) status = bl_pass_weigh(weights, &pass);
    if (status == BL_OK) status = bl_develop_backward(sums, developer_of(shot, run), layer, adjoint, weights);
    if (status == BL_OK) status = bl_pass_backward(gradients, &pass, sums);
    bl_pass_close(&pass);
    bl_free_on(shot->device, weights);
    bl_free_on(shot->device, sums);
    return status;
}

static bl_status extras_backward(float *const *gradients, const bl_shot *shot, uint32_t layer, bl_run run,
                                 const float *adjoint) {
    float *means;
    BL_TRY(new_sums((void *)&means, sizeof(float), shot, layer));
    bl_extra x = extra_of(shot, layer, BL_PASS_BACKWARD, run);
    x.gradients = gradients;
    bl_status status = bl_develop_backward(means, developer_of(shot, run), layer, adjoint, NULL);
    if (status == BL_OK) status = bl_terms_backward(x, &shot->terms[layer], means);
    bl_free_on(shot->device, means);
    return status;
}

bl_status bl_shot_backward(float *const *gradients, const bl_shot *shot, bl_run run, const float *adjoint) {
    for (uint32_t k = 0; k < shot->layers.list.count; gradients += shot->baked[k++].inputs.count) {
        if (has_own_term(&shot->terms[k])) BL_TRY(own_backward(gradients, shot, k, run, adjoint));
        if (bl_terms_have_extras(&shot->terms[k])) BL_TRY(extras_backward(gradients, shot, k, run, adjoint));
    }
    return BL_OK;
}
