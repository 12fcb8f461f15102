/* Colours in kernel C. Plugins are compiled once. How many channels count is a constant of the generated
 * code, and the arithmetic on the others is dropped, since nothing reads it. So a channel that does not count
 * may hold anything, and only what is here may look across channels. */
#pragma once

#include "plugins/kernel.h"

typedef bl_vec3 bl_spectrum;

enum { BL_MAX_CHANNELS = 3 };

static inline uint32_t bl_channel_count(void) { return 3; }

/* A spectrum of `f`, a function or macro of a float, for each channel. */
#define BL_PER_CHANNEL(f, s) ((bl_spectrum){f((s).x), f((s).y), f((s).z)})

static inline float bl_channel(bl_spectrum s, uint32_t k) { return k == 0 ? s.x : k == 1 ? s.y : s.z; }
static inline float bl_spectrum_sum(bl_spectrum s) { return s.x + s.y + s.z; }
static inline float bl_spectrum_mean(bl_spectrum s) { return bl_spectrum_sum(s) / (float)bl_channel_count(); }
static inline float bl_spectrum_largest(bl_spectrum s) { return bl_largest(s); }
static inline bool bl_is_nonzero(bl_spectrum s) { return (s.x != 0) | (s.y != 0) | (s.z != 0); }

static inline bl_spectrum bl_spectrum_abs(bl_spectrum s) { return BL_PER_CHANNEL(fabsf, s); }
static inline bl_spectrum bl_spectrum_exp(bl_spectrum s) { return BL_PER_CHANNEL(expf, s); }
static inline bl_spectrum bl_detach_spectrum(bl_spectrum s) { return BL_PER_CHANNEL(bl_detach, s); }
