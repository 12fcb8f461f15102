/* How the reverse sweep gets the primal values that it needs. Those of the function's top level are at
 * hand. Any other is recomputed if that is cheap, and else saved: it leaves a branch as an extra result, and
 * a loop, or a function that is split, on a tape. Without lanes, a branch inside those pushes its own.
 *
 * The reverse sweep is built twice. The first time is a rehearsal, which only shows what it asks for. */
#pragma once

#include "passes/ad/activity.h"

/* The tables go by id. */
typedef struct bl_saver {
    const bl_activity *activity;
    bool split, rehearsing;
    bl_copier copier; /* maps a value to where it can be had now, and a loop's body to its trip's number */
    bool *wanted;
    uint8_t *cost;    /* of recomputing a value */
    bl_value *trips;  /* of a loop: stands for how many it made, as if that were a value of the source */
    bl_values *saved; /* of a region: its own values and those of its branches */
    uint64_t *tags;   /* of a region that pushes them, else 0 */
} bl_saver;

static inline bl_type bl_ad_trip_type(const bl_saver *s) {
    return s->activity->program->raw ? BL_I64 : BL_I32;
}

/* saving.c: starts the rehearsal, and ends it. */
bl_saver *bl_ad_saver_new(const bl_activity *activity, bool split);
void bl_ad_plan(bl_saver *s);

/* Both give values at the cursor of the copier's builder. */
bl_value bl_ad_recall(void *saver, bl_value source);
bl_value bl_ad_recall_trips(bl_saver *s, const bl_inst *loop);

/* record.c: builds the forward sweep and gives the primal results. */
bl_values bl_ad_record(bl_saver *s, bl_builder *b, const bl_value *params);

/* Pops what the forward sweep pushed at the end of the region, if anything. */
void bl_ad_restore(bl_saver *s, const bl_region *region);
