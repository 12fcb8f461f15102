/* A scene whose picture is known: a diffuse wall fills the view under an even sky, so each pixel is
 * wall × sky. A varnished ball and a painted one lie behind the wall, where no path goes. */
#pragma once

#include <backlight/backlight.h>

#include "support/harness.h"

#define WALL "wall.reflectance.value" /* 0.5 at first */
#define SKY "sky.radiance.value"      /* 1 at first */

enum { SIDE = 8, PIXELS = SIDE * SIDE };

/* Open it where it will stay: `options` points into it. */
typedef struct studio {
    bl_scene *scene;
    bl_fit *fit;
    float pixels[4 * PIXELS], start[3];
    bl_image image;
    bl_fit_target target;
    bl_fit_param param;
    bl_fit_options options;
} studio;

/* Prepares to fit `key` to a target of one colour, which has `channels` values. */
void studio_open(studio *s, const char *key, uint32_t channels, const float *colour);
void studio_close(studio *s);

/* Gives the parameter a start, for the next fit. */
void studio_start_at(studio *s, float red, float green, float blue);
/* Replaces the fit by a new one of the present options. */
bl_status studio_begin(studio *s);
void studio_step(studio *s, uint32_t steps);
/* Begins a fit, and takes all its steps. */
void studio_run(studio *s);

/* The parameter's three values, good until the next step. */
const float *studio_values(const studio *s);
void studio_expect(const studio *s, const float *wanted, double tolerance, const char *file, int line);

#define COLOUR(...) ((const float[]){__VA_ARGS__})
#define CHECK_NEAR(s, wanted, tolerance) studio_expect(s, wanted, tolerance, __FILE__, __LINE__)
