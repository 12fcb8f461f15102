/* The named channels that an integrator adds to the film, Mitsuba's "arbitrary output variables". It lists
 * them in a field BL_AOVS_FIELD. */
#pragma once

#include "plugins/host.h"

#include <stdio.h>

typedef struct bl_aov {
    uint32_t member; /* 0 for the integrator itself, or one more than the place of a member */
    uint32_t value;  /* its own BL_VALUE_..., or for a member RGBA and then that one's AOVs */
    char name[248];
} bl_aov;

#define BL_AOVS_FIELD(X) X(BL_HOST, bl_block, named, 0, "Its channels", .integers = true)

typedef struct bl_aovs {
    const bl_aov *items;
    uint32_t count;
} bl_aovs;

static inline bl_aovs bl_aovs_of(const bl_object *integrator) {
    const bl_slot *slot = bl_object_slot(integrator, "named");
    return slot ? (bl_aovs){slot->data, (uint32_t)(slot->count * 4 / sizeof(bl_aov))} : (bl_aovs){0};
}

/* For `configure`, which fills them all in. These throw. */
static inline bl_aov *bl_aovs_make(bl_slot *slot, uint32_t count) {
    return bl_slot_renew(slot, count * (sizeof(bl_aov) / 4), 4);
}

static inline void bl_aov_set(bl_aov *aov, uint32_t member, uint32_t value, const char *stem, int length,
                              const char *ending) {
    *aov = (bl_aov){.member = member, .value = value};
    if (snprintf(aov->name, sizeof aov->name, "%.*s.%s", length, stem, ending) >= (int)sizeof aov->name)
        bl_throw(BL_INVALID, "the channel name \"%s...\" is too long", aov->name);
}

/* The next integrator within this one, or NULL. */
static inline bl_object *bl_ask_integrator(bl_reading *r, const char **name) {
    bl_object *inner = bl_ask_named_object(r, BL_KIND_integrator, NULL, name);
    if (inner && inner->foreign)
        bl_throw_at(
            BL_UNSUPPORTED, bl_place_of(r, *name),
            "\"%s\" is written in Python, so it cannot be within another integrator: render it by itself",
            *name);
    return inner;
}
