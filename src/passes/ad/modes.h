/* The two modes. Each gives bodies to the functions that the job declares. */
#pragma once

#include "passes/ad/activity.h"

void bl_ad_build_forward(const bl_activity *activity, const bl_ad_job *job);
void bl_ad_build_reverse(const bl_activity *activity, const bl_ad_job *job);
