/* Fits the table of upsample.h by Newton's method, from each grey outwards. */
#include "plugins/upsample.h"

#include "formats/srgb.h"

#include <pthread.h>

typedef float lanes __attribute__((ext_vector_type(4)));

enum { GROUPS = (BL_CIE_ROWS + 3) / 4, MOST_STEPS = 20 };

/* What each row of a reflectance adds to red, green and blue in daylight. Each adds up to 1. */
typedef struct quadrature {
    lanes t[GROUPS], weights[3][GROUPS];
} quadrature;

static bl_sigmoids table;

static float sum_of(lanes v) { return v.x + v.y + v.z + v.w; }

static void make_quadrature(quadrature *q) {
    for (int c = 0; c < 3; c++) {
        const float *m = bl_xyz_to_srgb[c];
        float total = 0;
        for (int i = 0; i < BL_CIE_ROWS; i++) {
            bl_cie_row row = bl_cie[i];
            total += q->weights[c][i / 4][i % 4] = (m[0] * row.x + m[1] * row.y + m[2] * row.z) * row.d65;
            q->t[i / 4][i % 4] = 2 * (float)i / (BL_CIE_ROWS - 1) - 1;
        }
        for (int g = 0; g < GROUPS; g++) q->weights[c][g] /= total;
    }
}

/* A colour, and the rows of its derivative in the coefficients. */
typedef struct response {
    bl_vec3 colour, slopes[3];
} response;

static response respond(const quadrature *q, bl_vec3 coefficients) {
    lanes values[GROUPS], slopes[GROUPS];
    for (int g = 0; g < GROUPS; g++) {
        lanes t = q->t[g], v = (coefficients.z * t + coefficients.y) * t + coefficients.x;
        lanes inverse = 1 / __builtin_elementwise_sqrt(1 + v * v);
        values[g] = 0.5F + 0.5F * v * inverse;
        slopes[g] = 0.5F * inverse * inverse * inverse;
    }
    response r;
    for (int c = 0; c < 3; c++) {
        lanes value = 0, constant = 0, linear = 0, square = 0;
        for (int g = 0; g < GROUPS; g++) {
            lanes slope = q->weights[c][g] * slopes[g], t = q->t[g];
            value += q->weights[c][g] * values[g];
            constant += slope, linear += slope * t, square += slope * t * t;
        }
        r.colour[c] = sum_of(value);
        r.slopes[c] = (bl_vec3){sum_of(constant), sum_of(linear), sum_of(square)};
    }
    return r;
}

static bl_vec3 solve(const bl_vec3 rows[3], bl_vec3 b) {
    bl_vec3 first = bl_cross(rows[1], rows[2]);
    return (first * b.x + bl_cross(rows[2], rows[0]) * b.y + bl_cross(rows[0], rows[1]) * b.z) /
           bl_dot(rows[0], first);
}

static bl_vec3 fit(const quadrature *q, bl_vec3 colour, bl_vec3 coefficients) {
    for (int step = 0; step < MOST_STEPS; step++) {
        response r = respond(q, coefficients);
        bl_vec3 miss = colour - r.colour;
        coefficients += solve(r.slopes, miss);
        if (bl_largest(bl_abs3(miss)) < 2e-3F * bl_largest(colour)) break; /* the step has squared that */
    }
    return coefficients;
}

/* `hue` has the channels 0 and 1, and one between. */
static void fit_row(bl_float3 *row, const quadrature *q, bl_vec3 hue, float lightness) {
    float scale = sqrtf(lightness * (1 - lightness));
    bl_vec3 now = {(lightness - 0.5F) / scale, 0, 0}, before = now;
    row[0] = bl_float3_of(now * scale);
    for (int s = 1; s <= BL_SATURATION_CELLS; s++) {
        bl_vec3 guess = 2 * now - before;
        before = now;
        now = fit(q, lightness * (1 + bl_saturation_node(s) * (2 * hue - 1)), guess);
        row[s] = bl_float3_of(now * scale);
    }
}

static void fit_table(void) {
    quadrature q = {0};
    make_quadrature(&q);
    for (int order = 0; order < BL_ORDERS; order++)
        for (int h = 0; h <= BL_HUE_CELLS; h++) {
            bl_vec3 hue = 0;
            hue[order / 2] = 1;
            hue[(order / 2 + 1 + order % 2) % 3] = bl_sigmoid_node(h, BL_HUE_CELLS);
            for (int l = 0; l <= BL_LIGHTNESS_CELLS; l++)
                fit_row(table.at[order][h][l], &q, hue,
                        BL_DARKEST + (0.5F - BL_DARKEST) * bl_sigmoid_node(l, BL_LIGHTNESS_CELLS));
        }
    response grey = respond(&q, 0);
    for (int c = 0; c < 3; c++)
        table.near_grey[c] = bl_float3_of(solve(grey.slopes, (bl_vec3){c == 0, c == 1, c == 2} / 2));
}

const bl_sigmoids *bl_sigmoid_table(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fit_table);
    return &table;
}
