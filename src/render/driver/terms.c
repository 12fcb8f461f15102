#include "render/driver/terms.h"

#include "base/memory.h"
#include "render/driver/seen.h"
#include "render/driver/shadow_edges.h"

#include <string.h>

enum { MOST_GUESSING = 16 };

/* --- Planning --- */

static uint32_t word_of(const bl_object *object, const char *field) {
    return *(const uint32_t *)bl_object_words(object, field);
}

/* 0 gives the sampler's own count. */
static uint32_t rounded(bl_object *sensor, uint32_t samples) {
    bl_film film;
    bl_must(bl_film_read(&film, sensor, samples, 0));
    return film.samples;
}

/* As in Mitsuba, only a setting of 0 outweighs the caller's count. */
static uint32_t samples_of(const bl_object *integrator, const char *field, bl_object *sensor,
                           uint32_t given) {
    int32_t own = integrator->flags & BL_INTEGRATOR_PROJECTS ? (int32_t)word_of(integrator, field) : -1;
    return own == 0 ? 0 : rounded(sensor, given || own < 0 ? given : (uint32_t)own);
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

static const char *refusal_of(const bl_input *input, bl_baked *baked, const bl_terms *terms,
                              const bl_layer *layer, const bl_object *sensor) {
    bl_kind kind = input->object->plugin->kind;
    bool is_camera = sensor->flags & BL_SENSOR_PROJECTS;
    if (kind == BL_KIND_sensor && layer->spreads)
        return bl_arena_format(&baked->arena, "the integrator \"%s\" holds the camera fixed",
                               layer->integrator->plugin->name);
    if (kind == BL_KIND_sensor && !is_camera) return "only a camera, or a batch of cameras, can move";
    if (kind == BL_KIND_sensor && !strcmp(layer->integrator->plugin->name, "stokes") &&
        !strcmp(input->field->name, "to_world"))
        return "it turns the frame of the Stokes vectors, which \"stokes\" holds fixed";
    if (kind != BL_KIND_sensor && input->source && input->root == BL_KIND_sensor)
        return "a picture's derivative holds fixed what belongs to the sensor";
    if (kind == BL_KIND_shape && input->moves == BL_MOVES_EDGES && !is_camera && terms->seen &&
        layer->integrator->flags & BL_INTEGRATOR_PROJECTS)
        return bl_arena_format(
            &baked->arena,
            "the edges that the sensor \"%s\" sees cannot be sampled; an \"sppp\" of 0 leaves them out",
            sensor->plugin->name);
    return NULL;
}

static void take_input(bl_terms *terms, const bl_input *input, const bl_layer *layer) {
    const char *name = input->field->name;
    bool is_cameras = input->object->plugin->kind == BL_KIND_sensor;
    terms->by_scene |= !is_cameras;
    terms->by_camera |= is_cameras;
    terms->eye_moves |= is_cameras && (!strcmp(name, "to_world") || !strcmp(name, "aperture_radius"));
    terms->by_edges |= input->moves == BL_MOVES_EDGES && layer->integrator->flags & BL_INTEGRATOR_PROJECTS;
}

void bl_terms_plan(bl_terms *out, bl_baked *baked, const bl_layer *layer, bl_object *sensor,
                   uint32_t samples) {
    const bl_object *integrator = layer->integrator;
    const uint32_t *views = sensor->plugin->finds_members ? bl_object_words(sensor, "count") : NULL;
    *out = (bl_terms){.continuous = samples_of(integrator, "sppc", sensor, samples),
                      .seen = samples_of(integrator, "sppp", sensor, samples),
                      .indirect = samples_of(integrator, "sppi", sensor, samples),
                      .views = views ? *views : 1,
                      .has_lens = sensor->flags & BL_SENSOR_USES_APERTURE,
                      .box = !strcmp(bl_view_of(sensor).filter->plugin->name, "box")};
    out->guessing = rounded(sensor, BL_MAX(1, BL_MIN(out->continuous, MOST_GUESSING)));
    if (integrator->flags & BL_INTEGRATOR_PROJECTS) out->projective = settings_of(integrator);
    for (uint32_t i = 0; i < baked->inputs.count; i++) {
        bl_input *input = &baked->inputs.items[i];
        if (!input->refusal) input->refusal = refusal_of(input, baked, out, layer, sensor);
        if (!input->refusal) take_input(out, input, layer);
        else if (!input->source)
            bl_throw(BL_UNSUPPORTED, "%s has no gradient: %s", input->key, input->refusal);
    }
    if (!(sensor->flags & BL_SENSOR_PROJECTS)) out->seen = 0;
}

bool bl_terms_have_extras(const bl_terms *terms) { return terms->by_edges || terms->by_camera; }

/* --- Running --- */

/* `coverage` has a number for each column, and then one for each row. */
static bl_status divide(float *sums, const bl_extra *x, const float *coverage) {
    size_t width = x->film.sums.width, height = x->film.sums.height, channels = bl_layer_channels(x->layer);
    bl_device device = bl_baked_device(x->baked);
    bl_twin twin;
    bl_status status = bl_twin_open(&twin, device, coverage, (width + height) * sizeof(float));
    const float *columns = twin.there, *rows = columns + width;
    bl_pixel_task task = {BL_PIXELS_divide_by_product,
                          width,
                          height,
                          {sums, channels, width * channels, channels},
                          {columns, 1, 0, 1},
                          {rows, 0, 1, 1},
                          .n = channels};
    if (status == BL_OK) status = bl_pixels_run(device, &task);
    bl_twin_close(&twin);
    return status;
}

/* From integrals over the film to the pixels' means, which is its own transpose. */
static bl_status normalise(float *sums, const bl_extra *x) {
    uint32_t count = x->film.sums.width + x->film.sums.height;
    float *coverage = BL_ALLOC(float, count);
    if (!coverage) return BL_NO_MEMORY;
    bl_chain chain = {.steps = {{.kernel = "coverage"}}, .tables = {{coverage, count * sizeof(float)}}};
    bl_status status = bl_extra_fill(x, &chain, count);
    if (status == BL_OK) status = divide(sums, x, coverage);
    bl_free(coverage);
    return status;
}

static bl_status run_extras(const bl_extra *x, const bl_terms *terms) {
    if (terms->by_edges) BL_TRY(bl_silhouettes_run(x, terms, BL_SEEN_EDGES));
    if (terms->by_edges) BL_TRY(bl_silhouettes_run(x, terms, BL_SEEN_TURNS));
    if (terms->by_edges) BL_TRY(bl_shadow_edges_run(x, terms->indirect));
    return terms->by_camera ? bl_camera_run(x, terms) : BL_OK;
}

bl_status bl_terms_forward(float *sums, bl_extra x, const bl_terms *terms) {
    size_t pixels = bl_area(x.film.sums), channels = bl_layer_channels(x.layer);
    bl_device device = bl_baked_device(x.baked);
    BL_TRY(bl_zeros_on((void *)&x.sums, device, pixels, channels * sizeof(float)));
    bl_status status = run_extras(&x, terms);
    if (status == BL_OK) status = bl_run_add_shares(&x.run, device, x.sums, BL_ARRAY_F32, pixels * channels);
    if (status == BL_OK) status = normalise(x.sums, &x);
    if (status == BL_OK) status = bl_extra_combine(sums, x.sums, &x, BL_PIXELS_add_as_weighted);
    bl_free_on(device, x.sums);
    return status;
}

bl_status bl_terms_backward(bl_extra x, const bl_terms *terms, float *adjoint) {
    x.adjoint = adjoint;
    BL_TRY(normalise(adjoint, &x));
    return run_extras(&x, terms);
}
