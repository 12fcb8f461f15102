/* How a pass spends its time, while a profile is being taken. */
#pragma once

#include "base/profile.h"
#include "render/driver/code.h"

/* After the program's own stages come the driver's. */
enum { BL_TIME_NEAREST = BL_STAGE_RESUME + BL_MAX_CUTS, BL_TIME_ANY, BL_TIME_SORT, BL_TIME_COUNT };

/* Of one thread in one program. */
typedef struct bl_stage_times {
    double seconds[BL_TIME_COUNT];
    uint64_t elements[BL_TIME_COUNT];
} bl_stage_times;

/* Stops the timer. */
void bl_stage_times_add(bl_stage_times *times, size_t stage, bl_timer timer, uint32_t elements);

/* Moves one thread's times into those of all. */
void bl_stage_times_take(bl_stage_times *all, bl_stage_times *one);

/* Adds their means over that many threads to the profile, and gives the sum of those. */
double bl_stage_times_report(const bl_stage_times *all, uint32_t threads, const char *kernel);
