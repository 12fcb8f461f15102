/* A listed parameter may reach the kernels through fields that the host derives from it, as a mesh's normals
 * follow its positions. The `attach` hook writes that down for arrays, so it is run on a copy of the object,
 * and the tape brings those fields' gradients back. Everything here throws. */
#pragma once

#include "render/bake/bake.h"

typedef struct bl_relay {
    bl_object twin;
    size_t listed;     /* the parameter's place among the wanted */
    size_t first, end; /* and those of the fields that follow from it */
} bl_relay;

/* Zero it, and clear it afterwards. */
typedef struct bl_relays {
    BL_LIST(bl_wanted) wanted; /* the caller's, to which the derived fields are added */
    BL_LIST(bl_relay *) list;
} bl_relays;

void bl_relays_plan(bl_relays *relays, bl_arena *arena);
/* `gradients` has an array for each of the wanted. */
void bl_relays_run(const bl_relays *relays, float *const *gradients, bool deterministic);
void bl_relays_clear(bl_relays *relays);
