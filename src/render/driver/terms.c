#include "render/driver/terms.h"

#include "base/memory.h"

#include <string.h>

/* --- Planning --- */

static uint32_t word_of(const bl_object *object, const char *field) {
    return *(const uint32_t *)bl_object_words(object, field);
}

/* As in Mitsuba, only a setting of 0 outweighs the caller's count. */
static uint32_t samples_of(const bl_object *integrator, const char *field, bl_object *sensor,
                           uint32_t given) {
    int32_t own = integrator->flags & BL_INTEGRATOR_PROJECTS ? (int32_t)word_of(integrator, field) : -1;
    if (own == 0) return 0;
    bl_film film;
    bl_must(bl_film_read(&film, sensor, given || own < 0 ? given : (uint32_t)own, 0));
    return film.samples;
}

static bl_guiding_settings settings_of(const bl_object *of) {
    return (bl_guiding_settings){.max_depth = (int32_t)word_of(of, "max_depth"),
                                 .rr_depth = (int32_t)word_of(of, "rr_depth"),
                                 .hide_emitters = word_of(of, "hide_emitters"),
                                 .guiding = word_of(of, "guiding"),
                                 .guiding_proj = word_of(of, "guiding_proj"),
                                 .guiding_rounds = word_of(of, "guiding_rounds"),
                                 .project_seed = word_of(of, "project_seed")};
}

void bl_terms_plan(bl_terms *out, bl_baked *baked, const bl_layer *layer, bl_object *sensor,
                   uint32_t samples) {
    const bl_object *integrator = layer->integrator;
    *out = (bl_terms){.continuous = samples_of(integrator, "sppc", sensor, samples),
                      .seen = samples_of(integrator, "sppp", sensor, samples),
                      .indirect = samples_of(integrator, "sppi", sensor, samples),
                      .by_scene = true,
                      .sensor = sensor->plugin->name,
                      .sensor_flags = sensor->flags};
    if (integrator->flags & BL_INTEGRATOR_PROJECTS) out->projective = settings_of(integrator);
    for (uint32_t i = 0; i < baked->inputs.count; i++) {
        bl_input *input = &baked->inputs.items[i];
        if (input->source && !input->refusal && input->root == BL_KIND_sensor)
            input->refusal = "a picture's derivative holds the sensor's rays fixed";
    }
    out->by_edges = integrator->flags & BL_INTEGRATOR_PROJECTS;
}

bool bl_terms_have_extras(const bl_terms *terms) { return terms->by_edges || terms->by_camera; }

/* --- Running --- */

/* From integrals over the film to the pixels' means, which is its own transpose. */
static bl_status normalise(float *sums, const bl_extra *x) {
    size_t width = x->film.sums.width, height = x->film.sums.height, channels = bl_layer_channels(x->layer);
    float *coverage = BL_ALLOC(float, width + height);
    if (!coverage) return BL_NO_MEMORY;
    bl_chain chain = {.steps = {{.kernel = "coverage"}},
                      .tables = {{coverage, (width + height) * sizeof(float)}}};
    bl_status status = bl_extra_fill(x, &chain, (uint32_t)(width + height));
    for (size_t i = 0; i < width * height; i++) {
        float weight = coverage[i % width] * coverage[width + i / width],
              scale = weight != 0 ? 1 / weight : 0;
        for (size_t c = 0; c < channels; c++) sums[i * channels + c] *= scale;
    }
    bl_free(coverage);
    return status;
}

static bl_status run_extras(const bl_extra *x, const bl_terms *terms) {
    (void)x, (void)terms;
    return BL_OK;
}

bl_status bl_terms_forward(float *sums, bl_extra x, const bl_terms *terms) {
    size_t pixels = bl_area(x.film.sums), channels = bl_layer_channels(x.layer);
    if (!(x.sums = bl_alloc(pixels, channels * sizeof(float)))) return BL_NO_MEMORY;
    bl_status status = run_extras(&x, terms);
    if (status == BL_OK) status = normalise(x.sums, &x);
    for (size_t i = 0; i < pixels * channels; i += channels)
        for (size_t c = 1; c < channels; c++) sums[i + c] += x.sums[i + c] * (sums[i] != 0 ? sums[i] : 1);
    bl_free(x.sums);
    return status;
}

bl_status bl_terms_backward(bl_extra x, const bl_terms *terms, float *adjoint) {
    x.adjoint = adjoint;
    BL_TRY(normalise(adjoint, &x));
    return run_extras(&x, terms);
}
