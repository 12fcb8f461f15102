/* Stokes vectors and Mueller matrices, after Collett, "Field Guide to Polarization", 2005.
 *
 * A Stokes vector means something only beside an axis that is square to the light's direction of travel,
 * `forward`. Angles turn anticlockwise for one who faces the light. Unless something says otherwise the axis
 * is bl_stokes_axis(forward), as in Mitsuba. */
#pragma once

#include "plugins/fresnel.h"

/* Acts on columns. Generated code computes only the entries that are read. */
typedef struct bl_mueller {
    bl_spectrum m[4][4];
} bl_mueller;

#define BL_EACH_ENTRY(i, j) \
    for (int i = 0; i < 4; i++) \
        for (int j = 0; j < 4; j++)

static inline bl_mueller bl_depolariser(bl_spectrum value) { return (bl_mueller){{{value}}}; }

/* Dims the light, and leaves its polarisation alone. */
static inline bl_mueller bl_absorber(bl_spectrum value) {
    return (bl_mueller){{[0][0] = value, [1][1] = value, [2][2] = value, [3][3] = value}};
}

static inline bl_mueller bl_mueller_scaled(bl_mueller a, bl_spectrum factor) {
    BL_EACH_ENTRY (i, j) a.m[i][j] *= factor;
    return a;
}

/* b acts first. */
static inline bl_mueller bl_mueller_product(bl_mueller a, bl_mueller b) {
    bl_mueller c;
    BL_EACH_ENTRY (i, j)
        c.m[i][j] =
            a.m[i][0] * b.m[0][j] + a.m[i][1] * b.m[1][j] + a.m[i][2] * b.m[2][j] + a.m[i][3] * b.m[3][j];
    return c;
}

/* What the element does when it is seen in a mirror, with the axes mirrored too. */
static inline bl_mueller bl_mueller_mirrored(bl_mueller a) {
    BL_EACH_ENTRY (i, j)
        if ((i < 2) != (j < 2)) a.m[i][j] = -a.m[i][j];
    return a;
}

/* --- Elements, about their own axes --- */

typedef struct bl_complex {
    bl_spectrum re, im;
} bl_complex;

/* Passes these parts of the power along and across its axis. `coherence` is the amplitude across times the
 * conjugate of that along. */
static inline bl_mueller bl_element(bl_spectrum along, bl_spectrum across, bl_complex coherence) {
    bl_spectrum mean = (along + across) * 0.5f, excess = (along - across) * 0.5f;
    return (bl_mueller){{{mean, excess},
                         {excess, mean},
                         {[2] = coherence.re, -coherence.im},
                         {[2] = coherence.im, coherence.re}}};
}

static inline bl_mueller bl_linear_polariser(bl_spectrum value) {
    return bl_element(value, 0, (bl_complex){0});
}

/* The axis is the fast one. */
static inline bl_mueller bl_linear_retarder(bl_spectrum phase) {
    return bl_element(1, 1, (bl_complex){BL_PER_CHANNEL(cosf, phase), -BL_PER_CHANNEL(sinf, phase)});
}

/* `hand` is 1 for right and -1 for left. */
static inline bl_mueller bl_circular_polariser(bl_spectrum value, float hand) {
    bl_spectrum half = value * 0.5f;
    return (bl_mueller){{[0] = {half, [3] = half * hand}, [3] = {half * hand, [3] = half}}};
}

/* --- Fresnel's equations. The axis is square to the plane of incidence, and `c` is not negative. --- */

static inline bl_spectrum bl_complex_power(bl_complex a) { return a.re * a.re + a.im * a.im; }

static inline bl_complex bl_times_conjugate(bl_complex a, bl_complex b) {
    return (bl_complex){a.re * b.re + a.im * b.im, a.im * b.re - a.re * b.im};
}

static inline float bl_above_zero(float x) { return bl_max(x, 1e-16f); }
static inline float bl_one_if_negative(float x) { return x < 0 ? 1 : 0; }

/* (a - b) / (a + b) */
static inline bl_complex bl_contrast(bl_complex a, bl_complex b) {
    bl_complex sum = {a.re + b.re, a.im + b.im};
    bl_complex above = bl_times_conjugate((bl_complex){a.re - b.re, a.im - b.im}, sum);
    bl_spectrum power = bl_complex_power(sum), scale = 1 / BL_PER_CHANNEL(bl_above_zero, power);
    return (bl_complex){above.re * scale, above.im * scale};
}

/* The root of z, whose imaginary part is not positive, in the same half plane. The lesser part comes from the
 * greater, as in bl_fresnel_conductor. */
static inline bl_complex bl_decaying_root(bl_complex z) {
    bl_spectrum power = bl_complex_power(z), kept = BL_PER_CHANNEL(bl_above_zero, power);
    bl_spectrum square = (BL_PER_CHANNEL(sqrtf, kept) + bl_spectrum_abs(z.re)) * 0.5f;
    bl_spectrum greater = BL_PER_CHANNEL(sqrtf, square), lesser = z.im * -0.5f / greater;
    bl_spectrum swapped = BL_PER_CHANNEL(bl_one_if_negative, z.re), plain = 1 - swapped;
    return (bl_complex){greater * plain + lesser * swapped, -(lesser * plain + greater * swapped)};
}

/* Of the reflected waves, with Verdet's sign for p. */
typedef struct bl_amplitudes {
    bl_complex s, p;
    bl_complex beyond; /* the index times the cosine of refraction */
} bl_amplitudes;

/* For the relative index η - ik. */
static inline bl_amplitudes bl_fresnel_amplitudes(float c, bl_spectrum eta, bl_spectrum k) {
    bl_complex square = {eta * eta - k * k, -2 * eta * k};
    bl_complex beyond = bl_decaying_root((bl_complex){square.re - (1 - c * c), square.im});
    return (bl_amplitudes){bl_contrast((bl_complex){c, 0}, beyond),
                           bl_contrast((bl_complex){square.re * c, square.im * c}, beyond), beyond};
}

static inline bl_mueller bl_specular_reflection(float c, bl_spectrum eta, bl_spectrum k) {
    bl_amplitudes a = bl_fresnel_amplitudes(c, eta, k);
    return bl_element(bl_complex_power(a.s), bl_complex_power(a.p), bl_times_conjugate(a.p, a.s));
}

/* It is the same for light that goes the other way. */
static inline bl_mueller bl_specular_transmission(float c, float eta) {
    float g = bl_refracted_cosine(c, eta), flux = 4 * c * g;
    float s = 1 / bl_above_zero(c + g), p = eta / bl_above_zero(eta * eta * c + g);
    return bl_element(flux * s * s, flux * p * p, (bl_complex){flux * s * p, 0});
}

/* --- Changing the axes --- */

static inline bl_vec3 bl_stokes_axis(bl_vec3 forward) { return bl_frame_around(forward).s; }

/* The cosine and sine of twice the angle by which an axis turns. */
typedef struct bl_rotation {
    bl_spectrum cosine, sine;
} bl_rotation;

static inline float bl_one_if_tiny(float x) { return x < 1e-30f ? 1 : 0; }

/* Through the angle of the point (x, y), or at the origin not at all. */
static inline bl_rotation bl_turn_towards(bl_spectrum x, bl_spectrum y) {
    bl_spectrum square = x * x + y * y, none = BL_PER_CHANNEL(bl_one_if_tiny, square);
    bl_spectrum scale = 1 / (square + none);
    return (bl_rotation){(x * x - y * y + none) * scale, 2 * x * y * scale};
}

/* From `axis` to the usual one. Only the part of `axis` that is square to `forward` counts. */
static inline bl_rotation bl_turn_from(bl_vec3 axis, bl_vec3 forward) {
    bl_frame usual = bl_frame_around(forward);
    return bl_turn_towards(bl_dot(axis, usual.s), -bl_dot(axis, usual.t));
}

/* The same element, once the axis of the light that enters it has turned. */
static inline bl_mueller bl_turn_input(bl_mueller a, bl_rotation t) {
    for (int i = 0; i < 4; i++) {
        bl_spectrum q = a.m[i][1], u = a.m[i][2];
        a.m[i][1] = t.cosine * q + t.sine * u, a.m[i][2] = t.cosine * u - t.sine * q;
    }
    return a;
}

/* And once that of the light that leaves has. */
static inline bl_mueller bl_turn_output(bl_mueller a, bl_rotation t) {
    for (int j = 0; j < 4; j++) {
        bl_spectrum q = a.m[1][j], u = a.m[2][j];
        a.m[1][j] = t.cosine * q + t.sine * u, a.m[2][j] = t.cosine * u - t.sine * q;
    }
    return a;
}

static inline bl_mueller bl_turn_both(bl_mueller a, bl_rotation in, bl_rotation out) {
    return bl_turn_output(bl_turn_input(a, in), out);
}

/* Which way light travels before and after an element. */
typedef struct bl_route {
    bl_vec3 in, out;
} bl_route;

/* A matrix for light whose route is given in a frame, for the space in which that frame is. */
static inline bl_mueller bl_mueller_to_world(bl_mueller a, const bl_frame *f, bl_route p) {
    return bl_turn_both(a, bl_turn_from(bl_to_world(f, bl_stokes_axis(p.in)), bl_to_world(f, p.in)),
                        bl_turn_from(bl_to_world(f, bl_stokes_axis(p.out)), bl_to_world(f, p.out)));
}
