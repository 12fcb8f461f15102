/* What a pixel's weights add up to at one sample for each pixel, in kernel C. The filter is separable, so
 * this is a number for each column of the sums, and then one for each row. */
#include "render/kernels/sample.h"

enum { STEPS = 256 };

BL_KERNEL_OF_PATH(coverage) {
    const bl_job *job = bl_this_job();
    bool is_row = path >= (int32_t)job->sums.width;
    float centre = (float)(is_row ? path - (int32_t)job->sums.width : path) + 0.5f;
    float end = (float)((is_row ? job->sums.height : job->sums.width) - job->margin);
    float low = bl_max((float)job->margin - centre, -job->filter_radius),
          high = bl_min(end - centre, job->filter_radius);
    float step = bl_max(high - low, 0) / STEPS, sum = 0;
    for (int32_t k = 0; k < STEPS; k++)
        sum += bl_filter_eval(bl_filter_of(BL_GIVEN), low + ((float)k + 0.5f) * step);
    BL_WRITE(float, EXTRA_0)[path] = sum * step;
}
