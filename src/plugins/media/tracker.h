/* Following a ray through a medium that varies, by tentative collisions at the rate of a majorant μ.
 *
 * A flight that may collide is delta tracking, with the channels combined by the balance heuristic (Miller,
 * Georgiev and Jarosz, SIGGRAPH 2019). Any other is ratio tracking (Novák, Selle and Jarosz, SIGGRAPH Asia
 * 2014). Chances go by magnitudes, so a σt that is negative or above μ costs noise and no bias.
 *
 *     for (bl_tracker t = bl_tracker_begin(how); t.going;)
 *         if (bl_tracker_advance(&t, majorant, until)) bl_tracker_collide(&t, extinction at
 * t.flight.distance);
 */
#pragma once

#include "plugins/interfaces/medium.h"
#include "plugins/interfaces/sampler.h"

/* A ray is absorbed after so many, by when its distance has too few digits left to move on. */
enum { BL_MOST_COLLISIONS = 1 << 22 };

/* Below this, Russian roulette ends a measure of the transmittance. */
#define BL_FAINT 0.2f

static inline float bl_hashed_number(uint32_t seed, uint32_t key) {
    return (float)(int32_t)(bl_hash(seed, key) >> 8) * 0x1p-24f;
}

/* In proportion, so that they sum to 1. */
static inline bl_spectrum bl_as_chances(bl_spectrum s) {
    return s * (1 / bl_max(bl_spectrum_sum(s), 0x1p-120f));
}

typedef struct bl_tracker {
    bl_flight flight;
    float end, least; /* the least σt that the chances go by */
    float depth;      /* the majorant's optical depth that is left until the next tentative collision */
    float majorant;   /* there */
    uint32_t seed, collisions;
    bool collides, going;
} bl_tracker;

static inline bl_tracker bl_tracker_begin(bl_flight_plan how) {
    return (bl_tracker){.flight = {how.within.near, 0, 1, how.chances},
                        .end = how.within.far,
                        .least = how.caution / (how.within.far - how.within.near),
                        .depth = -logf(1 - how.u),
                        .seed = how.seed,
                        .collides = how.collides,
                        .going = true};
}

/* Moves on to the next tentative collision, and says so, or else to `until`, which is where the majorant
 * stops holding. */
static inline bool bl_tracker_advance(bl_tracker *t, float majorant, float until) {
    t->majorant = bl_max(majorant, 3 * t->least);
    float stop = bl_clamp(until, t->flight.distance, t->end);
    float room = t->majorant > 0 ? t->majorant * (stop - t->flight.distance) : 0;
    bool met = t->depth < room;
    t->flight.distance = met ? t->flight.distance + t->depth / t->majorant : stop;
    t->depth -= room;
    t->going = met | (stop < t->end);
    return met;
}

static inline void bl_tracker_collide(bl_tracker *t, bl_spectrum extinction) {
    bl_flight *f = &t->flight;
    uint32_t noise = t->seed + ++t->collisions * 0x9e3779b9U;
    float u = bl_hashed_number(noise, 0);
    t->depth = -logf(1 - bl_hashed_number(noise, 0x5bd1e995U));
    bl_spectrum null = t->majorant - extinction;
#define AT_LEAST(x) bl_max(fabsf(x), t->least)
    bl_spectrum real_part = f->chances * BL_PER_CHANNEL(AT_LEAST, extinction);
#undef AT_LEAST
    bl_spectrum null_part = f->chances * bl_spectrum_abs(null);
    float real_sum = bl_spectrum_sum(real_part), null_sum = bl_spectrum_sum(null_part);
    float total = real_sum + null_sum, unit = 1 / t->majorant;
    bool real = t->collides & ((u * total < real_sum) | (null_sum == 0));
    bl_spectrum passed = f->weight * null * unit;
    float survival = t->collides ? null_sum / total
                                 : bl_min(bl_spectrum_largest(bl_spectrum_abs(passed)) * (1 / BL_FAINT), 1);
    bool lost = (!t->collides & (u >= survival)) | (t->collisions == BL_MOST_COLLISIONS);
    f->weight = real ? f->weight * (total * unit) : lost ? (bl_spectrum)0 : passed * (1 / survival);
    f->chances = bl_as_chances(real ? real_part : null_part);
    f->rate = real ? real_sum : 0;
    t->going = !real & !lost;
}
