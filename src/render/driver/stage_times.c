#include "render/driver/stage_times.h"

#include <stdio.h>

void bl_stage_times_add(bl_stage_times *times, size_t stage, bl_timer timer, uint32_t elements) {
    if (timer.start == 0) return;
    times->seconds[stage] += bl_timer_stop(timer);
    times->elements[stage] += elements;
}

void bl_stage_times_take(bl_stage_times *all, bl_stage_times *one) {
    for (size_t i = 0; i < BL_TIME_COUNT; i++)
        all->seconds[i] += one->seconds[i], all->elements[i] += one->elements[i];
    *one = (bl_stage_times){0};
}

double bl_stage_times_report(const bl_stage_times *all, uint32_t threads, const char *kernel) {
    static const char *const names[BL_TIME_COUNT] = {
        [BL_STAGE_START] = "start paths",          [BL_STAGE_FINISH] = "finish paths",
        [BL_STAGE_INTERSECT] = "intersect shapes", [BL_STAGE_WEIGH] = "sum the filter's weights",
        [BL_TIME_NEAREST] = "trace rays",          [BL_TIME_ANY] = "trace shadow rays",
        [BL_TIME_SORT] = "sort by material"};
    double sum = 0;
    for (int i = 0; i < BL_TIME_COUNT; i++) {
        if (!all->elements[i]) continue;
        char shading[32];
        snprintf(shading, sizeof shading, "shade (resume%d)", i - BL_STAGE_RESUME);
        bl_profile_add(kernel, names[i] ? names[i] : shading, all->elements[i], all->seconds[i] / threads);
        sum += all->seconds[i] / threads;
    }
    return sum;
}
