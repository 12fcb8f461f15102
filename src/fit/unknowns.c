/* From keys, globs and starts to the list of parameters that are fitted. */
#include "fit/state.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

static bl_param describe(const bl_fit *fit, size_t index) {
    bl_param param;
    bl_must(bl_scene_param(&param, fit->scene, index));
    return param;
}

/* `chosen` holds, for each of the scene's parameters, the request that gives its start. */
static void choose(const bl_fit_param **chosen, const bl_fit_param *request) {
    if (!*chosen || request->start_count) *chosen = request;
}

static void choose_glob(const bl_fit *fit, const bl_fit_param **chosen, const bl_fit_param *request) {
    bl_nearest nearest = {.typed = request->key};
    bl_param refused = {0};
    size_t taken = 0, passed = 0;
    for (size_t i = 0; i < bl_scene_param_count(fit->scene); i++) {
        bl_param param = describe(fit, i);
        if (!param.refusal) bl_nearest_offer(&nearest, param.key);
        if (fnmatch(request->key, param.key, 0) != 0) continue;
        if (param.refusal) refused = param, passed++;
        else choose(&chosen[i], request), taken++;
    }
    if (taken && passed)
        bl_log(BL_LOG_WARNING, "\"%s\" leaves out %zu without a gradient, such as \"%s\": %s", request->key,
               passed, refused.key, refused.refusal);
    if (taken) return;
    if (passed)
        bl_throw(BL_UNSUPPORTED, "\"%s\" matches only parameters without a gradient, such as \"%s\": %s",
                 request->key, refused.key, refused.refusal);
    if (!nearest.best) bl_throw(BL_INVALID, "\"%s\" matches no parameter", request->key);
    bl_throw(BL_INVALID, "\"%s\" matches no parameter; the nearest is \"%s\"", request->key, nearest.best);
}

static void choose_key(const bl_fit *fit, const bl_fit_param **chosen, const bl_fit_param *request) {
    if (!request->key) bl_throw(BL_INVALID, "a parameter to fit has no key");
    /* The exact key comes first, since an id may contain a bracket. */
    size_t index;
    bl_status status = bl_scene_find_param(&index, fit->scene, request->key);
    if (status == BL_INVALID && strpbrk(request->key, "*?[")) {
        choose_glob(fit, chosen, request);
        return;
    }
    bl_must(status);
    bl_param param = describe(fit, index);
    if (param.refusal) bl_throw(BL_UNSUPPORTED, "\"%s\" cannot be fitted: %s", param.key, param.refusal);
    choose(&chosen[index], request);
}

static void check_start(const bl_param *param, const bl_fit_param *request) {
    size_t given = request->start_count,
           usual = param->rank >= 3 ? param->shape[param->rank - 1] : param->count;
    if (given != 1 && given != usual && given != param->count)
        bl_throw(BL_INVALID, "the start of \"%s\" has %zu numbers, but needs %s%zu", param->key, given,
                 usual == 1 ? "" : "1 or ", usual);
    for (const float *x = request->start; x < request->start + given; x++)
        if (!isfinite(*x) || *x < param->low || *x > param->high)
            bl_throw(BL_INVALID, "\"%s\" cannot start at %g: it must be finite, and lie in [%g, %g]",
                     param->key, *x, param->low, param->high);
}

static const float *expand_start(bl_arena *arena, const bl_param *param, const bl_fit_param *request) {
    float *start = BL_NEW(arena, float, param->count);
    if (!request->start_count) return memcpy(start, param->values, param->count * sizeof(float));
    check_start(param, request);
    for (size_t i = 0; i < param->count; i++) start[i] = request->start[i % request->start_count];
    return start;
}

static void make_unknown(bl_unknown *unknown, bl_fit *fit, size_t index, const bl_fit_param *request) {
    bl_param param = describe(fit, index);
    *unknown = (bl_unknown){.key = bl_arena_format(&fit->arena, "%s", param.key),
                            .param = index,
                            .count = param.count,
                            .rank = param.rank,
                            .low = param.low,
                            .high = param.high,
                            .start = expand_start(&fit->arena, &param, request)};
    bl_fit_adopt_mesh(fit, unknown);
    bl_fit_adopt_pose(fit, unknown);
    unknown->values_at = bl_fit_claim(fit, param.count);
    unknown->mean_at = bl_fit_claim(fit, param.count);
    unknown->rms_at = bl_fit_claim(fit, param.count);
    if (bl_unknown_is_unbounded(unknown)) unknown->streaks_at = bl_fit_claim(fit, param.count);
}

void bl_fit_choose_unknowns(bl_fit *fit, const bl_fit_param *params, size_t count) {
    if (!count) bl_throw(BL_INVALID, "a fit needs at least one parameter");
    size_t available = bl_scene_param_count(fit->scene);
    const bl_fit_param **chosen = BL_NEW(&fit->arena, const bl_fit_param *, available);
    for (size_t i = 0; i < count; i++) choose_key(fit, chosen, &params[i]);

    size_t *indices = BL_NEW(&fit->arena, size_t, available), total = 0;
    for (size_t i = 0; i < available; i++)
        if (chosen[i]) indices[total++] = i;
    fit->info.params = indices;
    fit->info.param_count = total;
    fit->unknowns = BL_NEW(&fit->arena, bl_unknown, total);
    fit->gradients = BL_NEW(&fit->arena, bl_gradient, total);
    for (size_t i = 0; i < total; i++) {
        bl_must(bl_scene_want_gradient(fit->scene, indices[i]));
        make_unknown(&fit->unknowns[i], fit, indices[i], chosen[indices[i]]);
        fit->gradients[i] = (bl_gradient){indices[i], BL_NEW(&fit->arena, float, fit->unknowns[i].count)};
    }
}
