/* The terms for what a camera sees directly. */
#pragma once

#include "render/driver/terms.h"
#include "render/seen.h"

/* Tell the random numbers of the passes apart. Silhouettes take one for each view and point of a lens. */
enum { BL_SALT_GUESS = 0x5eed0000, BL_SALT_DRIFT = 0x5eed0001, BL_SALT_SILHOUETTES = 0x5eed0004 };

/* From `lister`'s records to `last`, with up to two probes for each. */
static inline bl_chain bl_probing_chain(const bl_extra *x, const char *lister, const char *last,
                                        size_t record_size) {
    return (bl_chain){
        .steps = {{lister, BL_OVER_PATHS, false},
                  {"probe", BL_OVER_LIST(BL_LIST_PROBES), false},
                  {last, BL_OVER_LIST(BL_LIST_RECORDS), true}},
        .list_bytes = {record_size, 2 * sizeof(bl_probe), 2 * sizeof(float) * bl_layer_channels(x->layer)}};
}

typedef enum bl_seen_lines {
    BL_SEEN_EDGES,       /* the silhouettes and creases of the shapes that move */
    BL_SEEN_TURNS,       /* where their shading normals turn away */
    BL_SEEN_FROM_CAMERA, /* the silhouettes of all shapes, as the camera moves */
    BL_SEEN_LINE_KINDS
} bl_seen_lines;

/* silhouettes.c: the term of those lines. */
bl_status bl_silhouettes_run(const bl_extra *x, const bl_terms *terms, bl_seen_lines lines);

/* camera.c: the whole derivative by the camera. */
bl_status bl_camera_run(const bl_extra *x, const bl_terms *terms);
