/* Adam (Kingma and Ba 2015), with each step sized to the value it moves and projected onto its range. */
#include "fit/state.h"

#include <math.h>

/* A longer memory of the gradient's size would let the first, large gradients slow the rest of a fit. */
static const double BETA1 = 0.8, BETA2 = 0.99;

/* Adam moves every value equally fast, so texels that the pictures hardly depend on would follow their
 * noise. Those whose gradient is under this fraction of the texture's mean are slowed. */
static const double TEXEL_DAMPING = 0.1;

/* Full for a third of the fit, to get near; then falling to zero, which averages the noise away. */
static double scheduled_rate(const bl_fit *fit) {
    double left = 1 - (double)fit->info.step / fit->info.steps;
    return fit->options.rate * BL_MIN(1, 1.5 * left);
}

bl_status bl_fit_descend(bl_fit *fit, const bl_unknown *unknown, const float *gradient) {
    const float *x = fit->state + unknown->values_at;
    const float *old_mean = fit->state + unknown->mean_at, *old_rms = fit->state + unknown->rms_at;
    float *moved = fit->next + unknown->values_at;
    float *mean = fit->next + unknown->mean_at, *rms = fit->next + unknown->rms_at;
    size_t count = unknown->count;

    /* These weights fold in the correction for starting at zero. The second moment is kept as its root,
     * which a float holds wherever it holds the gradient. */
    double t = fit->info.step + 1.0;
    double w1 = (1 - BETA1) / (1 - pow(BETA1, t)), w2 = (1 - BETA2) / (1 - pow(BETA2, t));
    double rms_sum = 0, size_sum = 0;
    for (size_t i = 0; i < count; i++) {
        double g = gradient[i];
        mean[i] = (float)((1 - w1) * old_mean[i] + w1 * g);
        rms[i] = (float)sqrt((1 - w2) * old_rms[i] * old_rms[i] + w2 * g * g);
        rms_sum += rms[i];
        size_sum += fabsf(x[i]);
    }
    if (!isfinite(rms_sum))
        return bl_fail(BL_INVALID, "the gradient of \"%s\" is not finite at step %.0f", unknown->key, t);

    /* A channel that starts at zero beside bright ones moves as fast as they do. */
    float least_size = (float)BL_MAX(1, size_sum / (double)count), width = unknown->high - unknown->low;
    float epsilon = 1e-30f + (unknown->rank == 3 ? (float)(TEXEL_DAMPING * rms_sum / (double)count) : 0);
    float rate = (float)scheduled_rate(fit), low = unknown->low, high = unknown->high;
    for (size_t i = 0; i < count; i++) {
        float size = BL_MIN(width, BL_MAX(least_size, fabsf(x[i])));
        float free = x[i] - rate * size * (mean[i] / (rms[i] + epsilon));
        moved[i] = BL_MIN(high, BL_MAX(low, free));
    }
    return BL_OK;
}
