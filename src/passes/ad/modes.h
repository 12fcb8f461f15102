/* The two modes. Each gives bodies to the functions that the job declares. */
#pragma once

#include "passes/ad/activity.h"

/* Turns a sweep to each direction in turn. */
#define EACH_DIRECTION(s) for ((s)->direction = 0; (s)->direction < (s)->directions; (s)->direction++)

void bl_ad_build_forward(const bl_activity *activity, const bl_ad_job *job);
void bl_ad_build_reverse(const bl_activity *activity, const bl_ad_job *job);
