/* Pictures and gradients of a scene as it is described, in the caller's memory. */
#include "formats/bitmap.h"
#include "plugins/integrators/aovs.h"
#include "render/card/memory.h"
#include "render/driver/relay.h"
#include "render/driver/shot.h"

#include <backlight/array_render.h>

static const bl_render_options defaults;

size_t bl_scene_sensor_count(const bl_scene *scene) { return scene->views.count; }

bl_status bl_scene_sensor(bl_sensor_info *out, const bl_scene *scene, size_t sensor) {
    bl_object *found;
    BL_TRY(bl_shot_find_sensor(&found, scene, sensor));
    bl_shot shot;
    bl_status status = bl_shot_plan(&shot, found, scene->integrator, 0, 0);
    *out = (bl_sensor_info){shot.film.crop.width, shot.film.crop.height, shot.layers.picture.channels,
                            shot.film.samples};
    bl_shot_clear(&shot);
    return status;
}

static bl_run run_of(const bl_scene *scene, const bl_render_options *options) {
    return (bl_run){.context = scene->context,
                    .deterministic = options->deterministic,
                    .progress = options->progress,
                    .user = options->user};
}

static bl_status prepare(bl_shot *shot, const bl_scene *scene, const bl_render_options *options,
                         const bl_wanted *wanted, size_t count) {
    if (!scene->context) return bl_fail(BL_INVALID, "the scene was made without a context to render it in");
    bl_bake_plan recipe = {.scene = scene, .device = scene->device, .wanted = wanted, .wanted_count = count};
    recipe.given[BL_KIND_integrator] = scene->integrator;
    BL_TRY(bl_shot_find_sensor(&recipe.given[BL_KIND_sensor], scene, options->sensor));
    BL_TRY(bl_scene_refresh((bl_scene *)scene, scene->context));
    return bl_shot_prepare(shot, recipe, options->samples, options->seed);
}

/* Into the host's memory. A render that is stopped has succeeded. */
static bl_status take_picture(float *pixels, const bl_shot *shot, const bl_mixture *mixture, bl_run run) {
    bool kept = mixture == &shot->layers.kept;
    bl_twin twin;
    bl_status status = bl_twin_open(&twin, shot->device, pixels,
                                    bl_area(shot->film.crop) * mixture->channels * sizeof *pixels);
    if (status == BL_OK)
        status = bl_shot_render(kept ? NULL : twin.there, kept ? twin.there : NULL, shot, run, NULL);
    if (status == BL_OK || status == BL_CANCELLED) status = bl_twin_fetch(&twin);
    bl_twin_close(&twin);
    return status;
}

static bl_status render(bl_image **out, const bl_shot *shot, bl_run run) {
    bl_image *image;
    if (shot->layers.picture.channels > 4)
        return bl_fail(BL_UNSUPPORTED,
                       "with its AOVs the picture has %u channels, and an image holds at most 4",
                       shot->layers.picture.channels);
    BL_TRY(
        bl_image_new(&image, shot->film.crop.width, shot->film.crop.height, shot->layers.picture.channels));
    image->half = shot->film.half;
    bl_status status = take_picture(image->pixels, shot, &shot->layers.picture, run);
    if (status == BL_OK) *out = image;
    else bl_image_release(image);
    return status;
}

bl_status bl_scene_render(bl_image **out, const bl_scene *scene, const bl_render_options *options) {
    *out = NULL;
    if (!options) options = &defaults;
    bl_shot shot = {0};
    bl_status status = prepare(&shot, scene, options, NULL, 0);
    if (status == BL_OK) status = render(out, &shot, run_of(scene, options));
    bl_shot_clear(&shot);
    return status;
}

typedef struct naming {
    bl_bitmap *bitmap;
    const bl_film *film;
    const bl_object *holder; /* the film's object */
    bl_aovs aovs;
} naming;

static void name_channels(void *argument) {
    static const char *const colours[] = {
        [BL_COLOURS_RGB] = "RGBA", [BL_COLOURS_XYZ] = "XYZA", [BL_COLOURS_LUMINANCE] = "YA"};
    const naming *n = argument;
    bl_arena *arena = bl_bitmap_arena(n->bitmap);
    const char **names = BL_NEW(arena, const char *, n->bitmap->channels);
    uint32_t own = n->bitmap->channels - n->aovs.count;
    for (uint32_t c = 0; c < own; c++)
        names[c] = n->film->bands ? bl_arena_format(arena, "%s", n->holder->member_names[c])
                                  : bl_arena_format(arena, "%c", colours[n->film->colours][c]);
    for (uint32_t i = 0; i < n->aovs.count; i++)
        names[own + i] = bl_arena_format(arena, "%s", n->aovs.items[i].name);
    n->bitmap->names = names;
    n->bitmap->premultiplied = true;
}

static bl_status render_film(bl_bitmap **out, const bl_shot *shot, const bl_object *integrator,
                             const bl_object *sensor, bl_run run) {
    const bl_layers *layers = &shot->layers;
    const bl_mixture *mixture = layers->kept.channels ? &layers->kept : &layers->picture;
    BL_TRY(bl_bitmap_new(out, shot->film.crop.width, shot->film.crop.height, mixture->channels,
                         BL_COMPONENT_F32));
    BL_TRY(bl_protect(name_channels,
                      &(naming){*out, &shot->film, sensor->attached[BL_KIND_film], bl_aovs_of(integrator)}));
    return take_picture((*out)->data, shot, mixture, run);
}

bl_status bl_scene_render_film(bl_bitmap **out, const bl_scene *scene, const bl_render_options *options) {
    *out = NULL;
    if (!options) options = &defaults;
    bl_shot shot = {0};
    bl_status status = prepare(&shot, scene, options, NULL, 0);
    if (status == BL_OK)
        status = render_film(out, &shot, scene->integrator, scene->views.items[options->sensor],
                             run_of(scene, options));
    bl_shot_clear(&shot);
    if (status == BL_OK) return BL_OK;
    bl_bitmap_release(*out);
    *out = NULL;
    return status;
}

typedef struct differentiation {
    const bl_gradient *gradients;
    size_t count;
    const bl_scene *scene;
    const bl_image *adjoint;
    const bl_render_options *options;
    bl_arena arena;
    bl_relays relays;
    bl_shot shot;
    bl_twin *twins; /* of each input's gradient, and then of the adjoint */
} differentiation;

static bl_wanted wanted_of(const bl_scene *scene, const bl_gradient *gradient) {
    bl_param about;
    bl_must(bl_scene_param(&about, scene, gradient->param));
    if (!gradient->values) bl_throw(BL_INVALID, "the gradient of %s has nowhere to go", about.key);
    bl_must(bl_scene_want_gradient((bl_scene *)scene, gradient->param));
    const bl_scene_param_at *at = &scene->params.items[gradient->param];
    return (bl_wanted){at->object, at->field};
}

static void add_to(float *sums, const float *terms, size_t count) {
    for (size_t i = 0; i < count; i++) sums[i] += terms[i];
}

static void run_backward(float *const *found, differentiation *d) {
    const bl_shot *shot = &d->shot;
    uint32_t count = shot->inputs.count;
    float **there = BL_NEW(&d->arena, float *, count);
    d->twins = BL_NEW(&d->arena, bl_twin, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        bl_must(
            bl_twin_open(&d->twins[i], shot->device, found[i], shot->inputs.items[i]->count * sizeof(float)));
        there[i] = d->twins[i].there;
    }
    size_t bytes = bl_area(shot->film.crop) * d->adjoint->channels * sizeof(float);
    bl_must(bl_twin_open(&d->twins[count], shot->device, d->adjoint->pixels, bytes));
    bl_must(bl_shot_backward(there, shot, run_of(d->scene, d->options), d->twins[count].there));
    for (uint32_t i = 0; i < count; i++) bl_must(bl_twin_fetch(&d->twins[i]));
}

/* Each layer has all the inputs, in the caller's order. Nothing is added until all have been found. */
static void differentiate(void *argument) {
    differentiation *d = argument;
    for (size_t i = 0; i < d->count; i++)
        BL_APPEND(&d->arena, d->relays.wanted, wanted_of(d->scene, &d->gradients[i]));
    bl_relays_plan(&d->relays, &d->arena);
    size_t count = d->relays.wanted.count;
    bl_must(prepare(&d->shot, d->scene, d->options, d->relays.wanted.items, count));
    bl_input *const *inputs = d->shot.inputs.items;
    float **found = BL_NEW(&d->arena, float *, d->shot.inputs.count);
    for (uint32_t i = 0; i < d->shot.inputs.count; i++) found[i] = BL_NEW(&d->arena, float, inputs[i]->count);
    run_backward(found, d);
    for (size_t i = count; i < d->shot.inputs.count; i++)
        add_to(found[i % count], found[i], inputs[i]->count);
    bl_relays_run(&d->relays, found, d->options->deterministic);
    for (size_t i = 0; i < d->count; i++) add_to(d->gradients[i].values, found[i], inputs[i]->count);
}

static bl_status check_adjoint(const bl_image *adjoint, const bl_scene *scene, size_t sensor) {
    bl_sensor_info info;
    BL_TRY(bl_scene_sensor(&info, scene, sensor));
    if (adjoint->width == info.width && adjoint->height == info.height && adjoint->channels == info.channels)
        return BL_OK;
    return bl_fail(BL_INVALID, "the adjoint is %ux%u with %u channels, but the picture is %ux%u with %u",
                   adjoint->width, adjoint->height, adjoint->channels, info.width, info.height,
                   info.channels);
}

bl_status bl_scene_gradient(const bl_gradient *gradients, size_t count, const bl_scene *scene,
                            const bl_image *adjoint, const bl_render_options *options) {
    differentiation d = {gradients, count, scene, adjoint, .options = options ? options : &defaults};
    BL_TRY(check_adjoint(adjoint, scene, d.options->sensor));
    bl_status status = count ? bl_protect(differentiate, &d) : BL_OK;
    for (uint32_t i = 0; d.twins && i <= d.shot.inputs.count; i++) bl_twin_close(&d.twins[i]);
    bl_shot_clear(&d.shot);
    bl_relays_clear(&d.relays);
    bl_arena_clear(&d.arena);
    return status;
}
