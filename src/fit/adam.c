/* Adam (Kingma and Ba 2015), with each step sized to the value it moves and projected onto its range. */
#include "fit/state.h"

#include <math.h>

/* A longer memory of the gradient's size would let the first, large gradients slow the rest of a fit. */
static const double BETA1 = 0.8, BETA2 = 0.99;

/* Adam moves every value equally fast, so texels that the pictures hardly depend on would follow their
 * noise. Those whose gradient is under this fraction of the texture's mean are slowed. */
static const double TEXEL_DAMPING = 0.1;

/* A light may start orders of magnitude from its goal. A gradient that keeps its sign for more steps than
 * noise would is a sign of that, and then the value hurries, at up to this rate. */
static const float PATIENCE = 8, MOST_GAIN = 5, MOST_HURRIED_RATE = 0.25f;

/* Full for a third of the fit, to get near; then falling to zero, which averages the noise away. */
static float schedule(const bl_fit *fit) {
    return (float)BL_MIN(1, 1.5 * (1 - (double)fit->info.step / fit->info.steps));
}

/* From 0 to 1. */
static float haste_of(const float *streaks, size_t i) {
    return streaks ? BL_MIN(1, BL_MAX(0, streaks[i] / PATIENCE - 1)) : 0;
}

static const float *count_streaks(bl_fit *fit, const bl_unknown *unknown, const float *gradient) {
    if (!bl_unknown_is_unbounded(unknown)) return NULL;
    const float *mean = fit->state + unknown->mean_at, *old = fit->state + unknown->streaks_at;
    float *streaks = fit->next + unknown->streaks_at;
    for (size_t i = 0; i < unknown->count; i++)
        streaks[i] = (double)gradient[i] * mean[i] > 0 ? old[i] + 1 : 0;
    return streaks;
}

/* Gives the mean of the second moments, each of which is kept as its root: a float holds that wherever it
 * holds the gradient. A hurried value forgets sooner, as its gradient may shrink as fast as it moves. */
static double update_moments(bl_fit *fit, const bl_unknown *unknown, const float *gradient,
                             const float *streaks) {
    const float *old_mean = fit->state + unknown->mean_at, *old_rms = fit->state + unknown->rms_at;
    float *mean = fit->next + unknown->mean_at, *rms = fit->next + unknown->rms_at;
    /* These weights fold in the correction for starting at zero. */
    double t = fit->info.step + 1.0, sum = 0;
    double w1 = (1 - BETA1) / (1 - pow(BETA1, t)), usual_w2 = (1 - BETA2) / (1 - pow(BETA2, t));
    for (size_t i = 0; i < unknown->count; i++) {
        double g = gradient[i], w2 = usual_w2 + haste_of(streaks, i) * (w1 - usual_w2);
        mean[i] = (float)((1 - w1) * old_mean[i] + w1 * g);
        rms[i] = (float)sqrt((1 - w2) * old_rms[i] * old_rms[i] + w2 * g * g);
        sum += rms[i];
    }
    return sum / (double)unknown->count;
}

/* Where two zeros multiply, as a black lamp and a black wall or the two faces of black glass do, neither has
 * a gradient. So the first step lifts them. What has none after that goes back to its start. */
static void probe(bl_fit *fit, const bl_unknown *unknown) {
    bool first = fit->info.step == 0 && fit->info.steps > 1;
    float lifted = first ? BL_MIN(fit->options.rate, unknown->high) : 0;
    for (size_t i = 0; i < unknown->count; i++)
        fit->next[unknown->values_at + i] = unknown->start[i] == 0 ? lifted : unknown->start[i];
}

static void move(bl_fit *fit, const bl_unknown *unknown, const float *streaks, float epsilon) {
    const float *x = fit->state + unknown->values_at;
    const float *mean = fit->next + unknown->mean_at, *rms = fit->next + unknown->rms_at;
    float *moved = fit->next + unknown->values_at;
    double size_sum = 0;
    for (size_t i = 0; i < unknown->count; i++) size_sum += fabsf(x[i]);
    /* A channel that starts at zero beside bright ones moves as fast as they do. */
    float least_size = (float)BL_MAX(1, size_sum / (double)unknown->count);
    float low = unknown->low, high = unknown->high, usual = fit->options.rate, part = schedule(fit);
    float extra = BL_MAX(0, BL_MIN(MOST_GAIN * usual, MOST_HURRIED_RATE) - usual);
    for (size_t i = 0; i < unknown->count; i++) {
        float size = BL_MIN(high - low, BL_MAX(least_size, fabsf(x[i])));
        float rate = part * (usual + haste_of(streaks, i) * extra);
        float free = x[i] - rate * size * (mean[i] / (rms[i] + epsilon));
        moved[i] = BL_MIN(high, BL_MAX(low, free));
    }
}

/* All of a mesh's steps are divided by one size, the largest, or they would no longer be smooth. */
static bl_status move_mesh(bl_fit *fit, const bl_unknown *unknown) {
    const float *mean = fit->next + unknown->mean_at, *rms = fit->next + unknown->rms_at;
    float largest = 1e-30f, length = schedule(fit) * fit->options.rate * unknown->size;
    for (size_t i = 0; i < unknown->count; i++) largest = BL_MAX(largest, rms[i]);
    for (size_t i = 0; i < unknown->count; i++)
        fit->next[unknown->values_at + i] = -length * (mean[i] / largest);
    return bl_fit_smooth_step(fit, unknown);
}

/* A freedom that the pictures hardly show, such as a ball's spin, is slowed as a texel is. */
static void move_pose(bl_fit *fit, const bl_unknown *unknown, double mean_rms) {
    const float *mean = fit->next + unknown->mean_at, *rms = fit->next + unknown->rms_at;
    float step[BL_POSE_FREEDOMS], epsilon = 1e-30f + (float)(TEXEL_DAMPING * mean_rms);
    for (int i = 0; i < BL_POSE_FREEDOMS; i++)
        step[i] = -schedule(fit) * fit->options.rate * (mean[i] / (rms[i] + epsilon));
    bl_fit_pose_step(fit, unknown, step);
}

bl_status bl_fit_descend(bl_fit *fit, const bl_unknown *unknown, float *gradient) {
    if (unknown->smoother) BL_TRY(bl_fit_smooth_gradient(unknown, gradient));
    if (unknown->is_pose) bl_fit_pose_gradient(fit, unknown, gradient);
    const float *streaks = count_streaks(fit, unknown, gradient);
    double mean_rms = update_moments(fit, unknown, gradient, streaks);
    if (!isfinite(mean_rms))
        return bl_fail(BL_INVALID, "the gradient of \"%s\" is not finite at step %u", unknown->key,
                       fit->info.step + 1);
    if (unknown->smoother) return move_mesh(fit, unknown);
    if (unknown->is_pose) move_pose(fit, unknown, mean_rms);
    else if (mean_rms == 0 && fit->info.step < 2) probe(fit, unknown);
    else move(fit, unknown, streaks, 1e-30f + (unknown->rank >= 3 ? (float)(TEXEL_DAMPING * mean_rms) : 0));
    return BL_OK;
}
