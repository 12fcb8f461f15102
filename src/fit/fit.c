/* Setting a fit up, and taking its steps. */
#include "base/memory.h"
#include "fit/preview.h"
#include "fit/state.h"
#include "render/scene/scene.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bl_status give_values(const bl_fit *fit, const bl_unknown *unknown, const float *state) {
    return bl_scene_set_param(fit->scene, unknown->param, state + unknown->values_at, unknown->count);
}

/* Puts back the first `count` unknowns. Only a lack of memory can fail here, and nothing would mend that. */
static void take_back(const bl_fit *fit, size_t count) {
    char cause[BL_MESSAGE_SIZE];
    snprintf(cause, sizeof cause, "%s", bl_last_error());
    for (size_t i = 0; i < count; i++) give_values(fit, &fit->unknowns[i], fit->state);
    bl_set_error("%s", cause);
}

bl_status bl_fit_advance(bl_fit *fit) {
    for (size_t i = 0; i < fit->info.param_count; i++) {
        bl_status status = give_values(fit, &fit->unknowns[i], fit->next);
        if (status == BL_OK) continue;
        take_back(fit, i);
        return status;
    }
    float *spare = fit->state;
    fit->state = fit->next;
    fit->next = spare;
    return BL_OK;
}

/* --- Setting up --- */

static void claim_previews(bl_fit *fit) {
    for (size_t i = 0; i < BL_MIN(fit->view_count, BL_FIT_SHOWN_VIEWS); i++) {
        bl_fit_view *view = &fit->views[i];
        bl_image preview = bl_preview_shape(&view->target);
        view->start_at = bl_fit_claim(fit, bl_value_count(&preview));
        view->result_at = bl_fit_claim(fit, bl_value_count(&preview));
    }
}

static void move_to_start(bl_fit *fit) {
    for (size_t i = 0; i < fit->info.param_count; i++) {
        const bl_unknown *unknown = &fit->unknowns[i];
        bl_param param;
        bl_must(bl_scene_param(&param, fit->scene, unknown->param));
        memcpy(fit->state + unknown->values_at, param.values, unknown->count * sizeof(float));
        memcpy(fit->next + unknown->values_at, unknown->start, unknown->count * sizeof(float));
        /* params.json names its file, which must be saved even if no step changes it. */
        if (unknown->rank >= 3) fit->scene->keys.items[unknown->param].slot->edited = true;
    }
    bl_must(bl_fit_advance(fit));
}

static void prepare(void *argument) {
    bl_fit *fit = argument;
    bl_fit_options *options = &fit->options;
    if (!bl_loss_name(options->loss)) bl_throw(BL_INVALID, "there is no loss number %d", (int)options->loss);
    if (!isfinite(options->rate) || options->rate < 0)
        bl_throw(BL_INVALID, "the rate is %g, but must be positive and finite", options->rate);
    if (!isfinite(options->smoothing)) bl_throw(BL_INVALID, "the smoothing is not finite");
    options->smoothing = options->smoothing == 0 ? 19 : BL_MAX(options->smoothing, 0);
    if (!options->steps) options->steps = 300;
    if (!options->samples) options->samples = 8;
    if (options->rate == 0) options->rate = 0.05f;
    fit->info = (bl_fit_info){.steps = options->steps, .loss = NAN};

    bl_fit_choose_unknowns(fit, options->params, options->param_count);
    bl_fit_adopt_targets(fit, options->targets, options->target_count);
    options->params = NULL;
    options->targets = NULL;
    claim_previews(fit);
    fit->state = BL_NEW(&fit->arena, float, fit->state_count);
    fit->next = BL_NEW(&fit->arena, float, fit->state_count);
    move_to_start(fit);
}

bl_status bl_fit_new(bl_fit **out, bl_scene *scene, const bl_fit_options *options) {
    *out = NULL;
    bl_fit *fit = BL_ALLOC(bl_fit, 1);
    if (!fit) return BL_NO_MEMORY;
    fit->scene = scene;
    if (options) fit->options = *options;
    bl_status status = bl_protect(prepare, fit);
    if (status == BL_OK) *out = fit;
    else bl_fit_release(fit);
    return status;
}

void bl_fit_release(bl_fit *fit) {
    if (!fit) return;
    for (size_t i = 0; fit->unknowns && i < fit->info.param_count; i++)
        bl_smoother_release(fit->unknowns[i].smoother);
    bl_arena_clear(&fit->arena);
    bl_free(fit);
}

const bl_fit_info *bl_fit_peek(const bl_fit *fit) { return &fit->info; }

/* --- Stepping --- */

/* A step makes two passes over each view: the picture, then the gradient. */
typedef struct pass {
    const bl_fit *fit;
    uint64_t number; /* among all passes of the fit */
    bool stopped;
} pass;

static bool forward_progress(void *user, double fraction) {
    pass *p = user;
    const bl_fit *fit = p->fit;
    double passes = 2 * (double)fit->view_count * fit->info.steps;
    p->stopped |= !fit->options.progress(fit->options.user, ((double)p->number + fraction) / passes);
    return !p->stopped;
}

/* SplitMix64's output function. Without it, the fits of seeds n and n + 1 would share their samples. */
static uint64_t scramble(uint64_t z) {
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
    z = (z ^ z >> 27) * 0x94d049bb133111ebU;
    return z ^ z >> 31;
}

static bl_render_options options_for(pass *p, size_t sensor) {
    const bl_fit_options *options = &p->fit->options;
    return (bl_render_options){.sensor = sensor,
                               .samples = options->samples,
                               .seed = scramble(scramble(options->seed) + p->number + 1),
                               .deterministic = options->deterministic,
                               .progress = options->progress ? forward_progress : NULL,
                               .user = p};
}

/* The result that the report shows is an average that leans on the latest ninth of the steps. */
static void update_previews(bl_fit *fit, const bl_fit_view *view, const bl_image *picture) {
    bl_image shape = bl_preview_shape(picture);
    size_t count = bl_value_count(&shape);
    const float *before = fit->state + view->result_at;
    float *result = fit->next + view->result_at, newest = 9 / (9 + (float)fit->info.step);
    bl_preview_make(result, picture);
    memcpy(fit->next + view->start_at, fit->info.step ? fit->state + view->start_at : result,
           count * sizeof(float));
    for (size_t i = 0; i < count; i++) result[i] = (1 - newest) * before[i] + newest * result[i];
}

/* Adds one view's share to the loss and to the gradients. */
static bl_status measure(bl_fit *fit, size_t sensor, double *loss) {
    bl_fit_view *view = &fit->views[sensor];
    pass p = {.fit = fit, .number = 2 * (fit->info.step * (uint64_t)fit->view_count + sensor)};
    bl_render_options options = options_for(&p, sensor);
    bl_image *picture;
    BL_TRY(bl_scene_render(&picture, fit->scene, &options));
    *loss += bl_fit_compare(fit, view, picture);
    if (sensor < BL_FIT_SHOWN_VIEWS) update_previews(fit, view, picture);
    bl_image_release(picture);
    if (p.stopped) return bl_fail(BL_CANCELLED, "the fit was stopped");
    if (!isfinite((float)*loss))
        return bl_fail(BL_INVALID, "the loss of sensor %zu is not finite at step %u", sensor,
                       fit->info.step + 1);
    p.number++;
    options = options_for(&p, sensor);
    return bl_scene_gradient(fit->gradients, fit->info.param_count, fit->scene, &view->adjoint, &options);
}

/* A parameter that stayed at its start could be taken for a result. */
static void warn_of_unseen(const bl_fit *fit) {
    enum { MOST_NAMED = 8 };
    size_t unseen = 0;
    for (const bl_unknown *u = fit->unknowns; u < fit->unknowns + fit->info.param_count; u++) {
        bool seen = false;
        for (size_t i = 0; i < u->count && !seen; i++) seen = fit->state[u->rms_at + i] > 0;
        if (!seen && unseen++ < MOST_NAMED)
            bl_log(BL_LOG_WARNING, "the loss did not depend on \"%s\", so it has not moved", u->key);
    }
    if (unseen > MOST_NAMED) bl_log(BL_LOG_WARNING, "nor did it depend on %zu more", unseen - MOST_NAMED);
}

bl_status bl_fit_step(bl_fit *fit) {
    bl_fit_info *info = &fit->info;
    if (info->done) return bl_fail(BL_INVALID, "the fit has taken all its %u steps", info->steps);
    for (size_t i = 0; i < info->param_count; i++)
        memset(fit->gradients[i].values, 0, fit->unknowns[i].count * sizeof(float));
    double loss = 0;
    for (size_t i = 0; i < fit->view_count; i++) BL_TRY(measure(fit, i, &loss));
    for (size_t i = 0; i < info->param_count; i++)
        BL_TRY(bl_fit_descend(fit, &fit->unknowns[i], fit->gradients[i].values));
    BL_TRY(bl_fit_advance(fit));
    info->loss = (float)loss;
    info->done = ++info->step == info->steps;
    bl_curve_add(&fit->curve, info->loss);
    if (info->done) warn_of_unseen(fit);
    return BL_OK;
}
