/* A render as an operation on arrays. It runs at once; its derivative keeps a second shot until it is wanted.
 */
#include "array/function.h"
#include "base/memory.h"
#include "plugins/integrators/aovs.h"
#include "render/card/memory.h"
#include "render/driver/shot.h"

#include <backlight/array_call.h>
#include <backlight/array_cuda.h>
#include <backlight/array_grad.h>
#include <backlight/array_render.h>
#include <backlight/array_runtime.h>

/* One run of a shot, in any mode. It holds the arrays whose memory that uses. */
typedef struct launch {
    const bl_shot *shot;
    bl_pass_mode mode;
    float *picture, *kept; /* the first is the adjoint, going backward */
    double *precise;       /* in place of the first, for the picture of a scene in double precision */
    float **inputs;        /* tangents or gradients */
    bl_array *picture_array, *kept_array, **input_arrays;
} launch;

static size_t size_of(const bl_shot *shot, const bl_mixture *mixture) {
    return bl_area(shot->film.crop) * mixture->channels;
}

static bool goes_on(void *user, double fraction) {
    (void)user, (void)fraction;
    return !bl_array_interrupted();
}

static bl_status work(void *user, bl_context *context) {
    const launch *l = user;
    bl_run run = {.context = context,
                  .deterministic = bl_array_get_flag(BL_ARRAY_DETERMINISTIC),
                  .noted = true,
                  .progress = goes_on,
                  .share = l->shot->share};
    if (l->mode == BL_PASS_BACKWARD) return bl_shot_backward(l->inputs, l->shot, run, l->picture);
    if (l->precise) return bl_shot_render_precisely(l->precise, l->kept, l->shot, run);
    return bl_shot_render(l->picture, l->kept, l->shot, run, (const float *const *)l->inputs);
}

static void clear(launch *l) {
    for (uint32_t i = 0; l->input_arrays && i < l->shot->inputs.count; i++)
        bl_array_release(l->input_arrays[i]);
    bl_free((void *)l->input_arrays);
    bl_free((void *)l->inputs);
    bl_array_release(l->picture_array);
    bl_array_release(l->kept_array);
}

static bl_status allocate(bl_array **out, float **data, const launch *l, size_t count) {
    return bl_array_allocate_on(out, (void **)data, BL_ARRAY_F32, count, l->shot->device);
}

/* --- The derivatives --- */

static bl_status read_gradient(bl_array **keeper, float **data, const launch *l, bl_array *node,
                               size_t count) {
    bl_array *gradient, *single = NULL;
    BL_TRY(node ? bl_grad_get(&gradient, node)
                : bl_array_literal(&gradient, BL_ARRAY_F32, (bl_array_number){0}, count));
    bl_status status = bl_array_cast(&single, gradient, BL_ARRAY_F32);
    if (status == BL_OK) status = bl_array_export_on(keeper, (const void **)data, single, l->shot->device);
    bl_array_release(single);
    bl_array_release(gradient);
    return status;
}

static bl_status refuse(const bl_input *input) {
    return bl_fail(BL_UNSUPPORTED, "%s has no gradient in a picture: %s", input->key, input->refusal);
}

static bl_status forward(launch *l, bl_array *const *nodes, bl_array *picture) {
    for (uint32_t i = 0; i < l->shot->inputs.count; i++) {
        const bl_input *input = l->shot->inputs.items[i];
        if (input->refusal && nodes[i] && bl_grad_present(nodes[i])) return refuse(input);
        BL_TRY(read_gradient(&l->input_arrays[i], &l->inputs[i], l, nodes[i], input->count));
    }
    BL_TRY(allocate(&l->picture_array, &l->picture, l, bl_array_size(picture)));
    BL_TRY(bl_array_with_context(work, l));
    return bl_grad_add(picture, l->picture_array);
}

static bl_status backward(launch *l, bl_array *const *nodes, bl_array *picture) {
    for (uint32_t i = 0; i < l->shot->inputs.count; i++) {
        const bl_input *input = l->shot->inputs.items[i];
        if (input->refusal && nodes[i]) return refuse(input);
        BL_TRY(allocate(&l->input_arrays[i], &l->inputs[i], l, input->count));
        BL_TRY(bl_clear_on(l->shot->device, l->inputs[i], input->count * sizeof(float)));
    }
    BL_TRY(read_gradient(&l->picture_array, &l->picture, l, picture, 0));
    BL_TRY(bl_array_with_context(work, l));
    const bl_render_share *share = &l->shot->share;
    if (share->count > 1) BL_TRY(share->add_gradients(share->user, l->input_arrays, l->shot->inputs.count));
    for (uint32_t i = 0; i < l->shot->inputs.count; i++)
        if (nodes[i]) BL_TRY(bl_grad_add(nodes[i], l->input_arrays[i]));
    return BL_OK;
}

static bl_status differentiate(void *user, bl_grad_mode mode, bl_array *const *inputs,
                               bl_array *const *outputs) {
    const bl_shot *shot = user;
    launch l = {.shot = shot,
                .mode = mode == BL_GRAD_FORWARD ? BL_PASS_FORWARD : BL_PASS_BACKWARD,
                .inputs = BL_ALLOC(float *, shot->inputs.count),
                .input_arrays = BL_ALLOC(bl_array *, shot->inputs.count)};
    bl_status status = BL_NO_MEMORY;
    if (l.inputs && l.input_arrays)
        status = (mode == BL_GRAD_FORWARD ? forward : backward)(&l, inputs, outputs[0]);
    clear(&l);
    return status;
}

static void free_shot(void *user) {
    bl_shot_clear(user);
    bl_free(user);
}

static bl_status attach(bl_array **pixels, bl_bake_plan recipe, const bl_array_render_options *options) {
    bl_shot *shot = BL_ALLOC(bl_shot, 1);
    if (!shot) return BL_NO_MEMORY;
    recipe.attached = true;
    bl_status status = bl_shot_prepare(shot, recipe, options->grad_samples, options->grad_seed);
    shot->share = options->share;
    uint32_t count = shot->inputs.count;
    bl_array **sources = BL_ALLOC(bl_array *, count);
    if (status != BL_OK || !sources) {
        bl_free((void *)sources);
        free_shot(shot);
        return status != BL_OK ? status : BL_NO_MEMORY;
    }
    for (uint32_t i = 0; i < count; i++) sources[i] = shot->inputs.items[i]->source;
    status =
        bl_grad_attach_custom(pixels, 1, sources, count, &(bl_grad_custom){differentiate, free_shot, shot});
    bl_free((void *)sources);
    return status;
}

/* --- The picture --- */

static bl_status render(bl_array_picture *out, const bl_shot *shot, bl_array_type type) {
    launch l = {.shot = shot};
    size_t kept = size_of(shot, &shot->layers.kept);
    void **pixels = type == BL_ARRAY_F64 ? (void **)&l.precise : (void **)&l.picture;
    bl_status status = bl_array_allocate_on(&l.picture_array, pixels, type,
                                            size_of(shot, &shot->layers.picture), shot->device);
    if (status == BL_OK && kept) status = allocate(&l.kept_array, &l.kept, &l, kept);
    if (status == BL_OK) status = bl_array_with_context(work, &l);
    if (status == BL_OK) {
        out->pixels = bl_array_retain(l.picture_array);
        if (kept) status = bl_array_cast(&out->film, l.kept_array, type);
        else out->film = bl_array_retain(l.picture_array);
    }
    clear(&l);
    return status;
}

static bl_status take_picture(bl_array_picture *out, bl_shot *shot, bl_bake_plan recipe,
                              const bl_array_render_options *options) {
    if (options->blank)
        BL_TRY(bl_shot_plan(shot, recipe.given[BL_KIND_sensor], recipe.given[BL_KIND_integrator], 1, 0));
    else BL_TRY(bl_shot_prepare(shot, recipe, options->samples, options->seed));
    shot->share = options->share;
    const bl_layers *layers = &shot->layers;
    out->width = shot->film.crop.width, out->height = shot->film.crop.height;
    out->channels = layers->picture.channels;
    bl_array_type type = recipe.scene->variant.wide ? BL_ARRAY_F64 : BL_ARRAY_F32;
    if (!options->blank) return render(out, shot, type);
    bl_array *zeros;
    BL_TRY(bl_array_literal(&zeros, type, (bl_array_number){0}, size_of(shot, &layers->picture)));
    bl_status status = bl_array_to_device(&out->pixels, zeros, recipe.device);
    bl_array_release(zeros);
    return status;
}

static bl_status recipe_of(bl_bake_plan *out, bl_scene *scene, const bl_array_render_options *options) {
    if (options->device != BL_DEVICE_CPU && options->device != BL_DEVICE_CUDA)
        return bl_fail(BL_INVALID, "there is no device %d", (int)options->device);
    bl_object *sensor = options->sensor,
              *integrator = options->integrator ? options->integrator : scene->integrator;
    if (!sensor) BL_TRY(bl_shot_find_sensor(&sensor, scene, 0));
    if (sensor->plugin->kind != BL_KIND_sensor || integrator->plugin->kind != BL_KIND_integrator)
        return bl_fail(BL_INVALID, "a render needs a sensor and an integrator, not a %s and a %s",
                       bl_kind_name(sensor->plugin->kind), bl_kind_name(integrator->plugin->kind));
    *out = (bl_bake_plan){.scene = scene,
                          .device = options->device,
                          .given = {[BL_KIND_sensor] = sensor, [BL_KIND_integrator] = integrator}};
    return bl_scene_refresh_for_arrays(scene);
}

static bl_status check_share(const bl_render_share *share) {
    if (share->index >= BL_MAX(share->count, 1))
        return bl_fail(BL_INVALID, "there is no share %u of %u", share->index, share->count);
    if (share->count > 1 && !(share->add_sums && share->add_gradients))
        return bl_fail(BL_INVALID, "a shared render needs both add_sums and add_gradients");
    return BL_OK;
}

bl_status bl_array_render(bl_array_picture *out, bl_scene *scene, const bl_array_render_options *options) {
    static const bl_array_render_options defaults;
    *out = (bl_array_picture){0};
    if (!options) options = &defaults;
    BL_TRY(check_share(&options->share));
    bl_bake_plan recipe;
    BL_TRY(recipe_of(&recipe, scene, options));
    bl_shot shot = {0};
    uint64_t outer = bl_focus_begin(NULL);
    bl_status status = take_picture(out, &shot, recipe, options);
    bl_shot_clear(&shot);
    /* Other threads have run meanwhile. */
    if (status == BL_OK && options->attached) status = bl_scene_refresh_for_arrays(scene);
    if (status == BL_OK && options->attached) status = attach(&out->pixels, recipe, options);
    bl_focus_end(outer);
    if (status == BL_OK) return BL_OK;
    bl_array_release(out->pixels);
    bl_array_release(out->film);
    *out = (bl_array_picture){0};
    return status;
}

/* --- What a front end asks of integrators and samplers --- */

bool bl_integrator_aov(bl_aov_info *out, const bl_object *integrator, size_t index) {
    bl_aovs aovs = bl_aovs_of(integrator);
    if (index >= aovs.count) return false;
    *out = (bl_aov_info){aovs.items[index].name, aovs.items[index].member, aovs.items[index].value};
    return true;
}

uint32_t bl_sampler_round(const bl_object *sampler, uint32_t count) {
    return count && sampler->plugin->round_samples ? sampler->plugin->round_samples(count) : count;
}
