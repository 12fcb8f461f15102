/* What a fit is made of. Functions here that return no status throw, and run under bl_protect. */
#pragma once

#include <backlight/fit.h>

#include "array/smoothing/smoother.h"
#include "base/arena.h"
#include "base/text.h"
#include "fit/curve.h"

#include <math.h>

enum { BL_FIT_SHOWN_VIEWS = 4 };

/* A parameter that is fitted. Members named `..._at` are offsets into a fit's state. */
typedef struct bl_unknown {
    const char *key;
    size_t param, count;
    uint32_t rank;
    float low, high;
    const float *start;
    size_t values_at, mean_at, rms_at; /* the last two are Adam's moments of the gradient */
    size_t streaks_at; /* if it is unbounded: for how many steps each gradient has kept its sign */
    /* Of a mesh's positions, or else NULL. Then the moments are those of the differential form. */
    bl_smoother *smoother;
    float size;   /* against which the rate is measured */
    bool is_pose; /* then the first moments are those of its turns and shifts, and the rest are zero */
    float pivot;  /* how far along its z axis lies the point that it turns about */
} bl_unknown;

static inline bool bl_unknown_is_unbounded(const bl_unknown *unknown) {
    return isinf(unknown->high) && !unknown->smoother && !unknown->is_pose;
}

/* A sensor and its target. */
typedef struct bl_fit_view {
    bl_image target;  /* grey or RGB, as it is compared */
    float *weights;   /* of each pixel; they sum to the pixel's share of the whole loss */
    float brightness; /* the target's mean, against which a value counts as small */
    bool clipped;     /* some values of the target mean "1 or more" */
    bool remembers;   /* the loss needs each value's recent miss, which is at `misses_at` */
    bl_image adjoint; /* the derivative of the loss by the sensor's latest picture */
    size_t misses_at, start_at, result_at; /* the last two are previews, for the views that are shown */
} bl_fit_view;

struct bl_fit {
    bl_arena arena;
    bl_scene *scene;
    bl_fit_options options; /* with the defaults filled in, and without the caller's arrays */
    bl_fit_info info;
    bl_unknown *unknowns;   /* info.param_count of them */
    bl_gradient *gradients; /* likewise */
    bl_fit_view *views;
    size_t view_count;
    bl_curve curve;
    /* Every float that a step changes. A step builds `next` from `state`, and only success swaps them. */
    float *state, *next;
    size_t state_count;
};

/* Sets aside `count` floats of the state, before it is allocated, and returns their offset. */
static inline size_t bl_fit_claim(bl_fit *fit, size_t count) {
    fit->state_count += count;
    return fit->state_count - count;
}

static inline size_t bl_value_count(const bl_image *image) {
    return (size_t)image->width * image->height * image->channels;
}

/* fit.c. Gives the scene the values in `next`, and makes that the state; or fails, and changes neither. */
bl_status bl_fit_advance(bl_fit *fit);

/* unknowns.c */
void bl_fit_choose_unknowns(bl_fit *fit, const bl_fit_param *params, size_t count);

/* meshes.c. Gives an unknown a smoother if it is a mesh's positions. The other two turn its gradient into
 * that of the differential form, in place, and a step of that form, in `next`, into the new positions. */
void bl_fit_adopt_mesh(bl_fit *fit, bl_unknown *unknown);
bl_status bl_fit_smooth_gradient(const bl_unknown *unknown, float *gradient);
bl_status bl_fit_smooth_step(bl_fit *fit, const bl_unknown *unknown);

/* poses.c. The same for a `to_world`, whose steps are three turns, in radians, and three shifts. */
enum { BL_POSE_FREEDOMS = 6 };
void bl_fit_adopt_pose(bl_fit *fit, bl_unknown *unknown);
void bl_fit_pose_gradient(const bl_fit *fit, const bl_unknown *unknown, float *gradient);
void bl_fit_pose_step(bl_fit *fit, const bl_unknown *unknown, const float step[BL_POSE_FREEDOMS]);

/* loss.c. Comparing fills the view's adjoint and its misses in `next`, and returns its share of the loss. */
void bl_fit_adopt_targets(bl_fit *fit, const bl_fit_target *targets, size_t count);
double bl_fit_compare(bl_fit *fit, bl_fit_view *view, const bl_image *picture);

/* adam.c. Fills an unknown's part of `next`. Fails with BL_INVALID if the gradient is not finite. */
bl_status bl_fit_descend(bl_fit *fit, const bl_unknown *unknown, float *gradient);

/* checkpoint.c */
bl_status bl_fit_write_checkpoint(const bl_fit *fit, const char *path);
bl_status bl_fit_read_checkpoint(bl_fit *fit, const char *path);

/* report.c */
bl_status bl_fit_write_report(const bl_fit *fit, const char *path);
