#include "fit/curve.h"

uint32_t bl_curve_stride(uint32_t steps) {
    uint32_t stride = 1;
    while ((uint64_t)stride * BL_CURVE_CAPACITY < steps) stride *= 2;
    return stride;
}

uint32_t bl_curve_count(uint32_t steps) { return steps ? (steps - 1) / bl_curve_stride(steps) + 1 : 0; }

void bl_curve_add(bl_curve *curve, float loss) {
    uint32_t step = curve->steps++, stride = bl_curve_stride(curve->steps);
    float *losses = curve->losses;
    if (stride != bl_curve_stride(step))
        for (uint32_t i = 0; i < BL_CURVE_CAPACITY / 2; i++)
            losses[i] = (losses[2 * i] + losses[2 * i + 1]) / 2;
    float *mean = &losses[step / stride];
    uint32_t earlier = step % stride;
    *mean = earlier ? *mean + (loss - *mean) / (float)(earlier + 1) : loss;
}
