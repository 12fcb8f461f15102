/* Which passes over the film an integrator needs, and how their sums become channels. Most need one. */
#pragma once

#include "base/arena.h"
#include "render/driver/film.h"

typedef struct bl_layer {
    bl_object *integrator; /* only until it is baked */
    bool spreads;          /* its paths start at the lights */
    uint32_t group;        /* which three of a film's bands stand for red, green and blue */
    uint32_t values;       /* the set of an estimate's that its sums have, after the weight */
} bl_layer;

static inline uint32_t bl_layer_channels(const bl_layer *layer) {
    return 1 + (uint32_t)__builtin_popcount(layer->values);
}

/* A channel is a sum of these, each the mean of one value of one layer times a factor. */
typedef struct bl_ingredient {
    uint32_t channel, layer, value;
    float factor;
} bl_ingredient;

typedef struct bl_mixture {
    uint32_t channels;
    BL_LIST(bl_ingredient) ingredients;
} bl_mixture;

typedef struct bl_layers {
    BL_LIST(bl_layer) list;
    bl_mixture picture;
    bl_mixture kept; /* what Mitsuba's film holds afterwards; without channels if that is the picture */
} bl_layers;

/* Throws. */
void bl_layers_plan(bl_layers *out, bl_arena *arena, bl_object *integrator, const bl_film *film);
