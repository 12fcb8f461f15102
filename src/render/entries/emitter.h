/* A sample of a light, as Mitsuba's methods give it. */
#pragma once

#include "plugins/endpoint.h"
#include "render/entries/entry.h"

#include <float.h>

typedef struct bl_weighted_light {
    bl_light_sample sample;
    bl_spectrum weight; /* the radiance over the density */
} bl_weighted_light;

/* A light infinitely far away gets a point beyond all the shapes, at which to aim a shadow ray. */
static inline bl_weighted_light bl_weigh_light(bl_illumination lit, bl_vec3 from, float chance) {
    bl_light *light = &lit.sample.light;
    if (light->distance == INFINITY) {
        bl_bounds bounds = bl_scene_bounds();
        light->distance = 2 * bl_max(bl_length(from - bl_vec3_of(bounds.centre)), bounds.radius);
        light->p = from + light->direction * light->distance;
        light->n = -light->direction;
    }
    lit.sample.pdf *= chance;
    return (bl_weighted_light){lit.sample, bl_over_pdf(lit.radiance, lit.sample.pdf)};
}

static inline bl_emitted_ray bl_weigh_ray(bl_emitted_ray emitted, float chance) {
    emitted.ray.limit = bl_min(emitted.ray.limit, FLT_MAX);
    return (bl_emitted_ray){emitted.ray, bl_over_pdf(emitted.weight, chance)};
}
