/* Mueller calculus, one channel at a time. */
#include "plugins/mueller.h"
#include "render/entries/entry.h"

typedef struct matrix {
    float m[4][4];
} matrix;

static matrix one_channel(bl_mueller a) {
    matrix b;
    BL_EACH_ENTRY (i, j) b.m[i][j] = bl_channel(a.m[i][j], 0);
    return b;
}

static bl_mueller every_channel(matrix a) {
    bl_mueller b;
    BL_EACH_ENTRY (i, j) b.m[i][j] = a.m[i][j];
    return b;
}

BL_ENTRY(matrix, linear_polariser, float value) { return one_channel(bl_linear_polariser(value)); }
BL_ENTRY(matrix, linear_retarder, float phase) { return one_channel(bl_linear_retarder(phase)); }
BL_ENTRY(matrix, circular_polariser, float hand) { return one_channel(bl_circular_polariser(1, hand)); }

BL_ENTRY(matrix, diattenuator, float along, float across) {
    return one_channel(bl_element(along, across, (bl_complex){sqrtf(along * across), 0}));
}

/* --- Changing the axes --- */

static bl_rotation turn_by(float angle) { return (bl_rotation){cosf(2 * angle), sinf(2 * angle)}; }

typedef struct change {
    bl_vec3 forward, from, to;
} change;

static bl_rotation turn_of(change c) {
    return bl_turn_towards(bl_dot(c.from, c.to), bl_dot(c.forward, bl_cross(c.from, c.to)));
}

BL_ENTRY(matrix, rotator, float angle) { return one_channel(bl_turn_output(bl_absorber(1), turn_by(angle))); }

BL_ENTRY(matrix, rotated_element, float angle, matrix a) {
    return one_channel(bl_turn_both(every_channel(a), turn_by(-angle), turn_by(-angle)));
}

BL_ENTRY(matrix, change_axis, change c) { return one_channel(bl_turn_output(bl_absorber(1), turn_of(c))); }

BL_ENTRY(matrix, change_axes, matrix a, change in, change out) {
    return one_channel(bl_turn_both(every_channel(a), turn_of(in), turn_of(out)));
}

BL_ENTRY(matrix, to_world, matrix a, bl_frame frame, bl_route route) {
    return one_channel(bl_mueller_to_world(every_channel(a), &frame, route));
}

/* --- Fresnel's equations. A negative cosine arrives from inside, and so meets the inverse of the index. ---
 */

typedef struct number {
    float re, im;
} number;

static number first_of(bl_complex z) { return (number){bl_channel(z.re, 0), bl_channel(z.im, 0)}; }

static number inverse(number z) {
    float scale = 1 / (z.re * z.re + z.im * z.im);
    return (number){z.re * scale, -z.im * scale};
}

/* Either sign of the imaginary part means absorption. */
static number index_met(float cosine, number eta) {
    eta.im = -fabsf(eta.im);
    return cosine >= 0 ? eta : inverse(eta);
}

BL_ENTRY(matrix, specular_reflection, float cosine, number inner) {
    number eta = index_met(cosine, inner);
    return one_channel(bl_specular_reflection(fabsf(cosine), eta.re, fabsf(eta.im)));
}

BL_ENTRY(matrix, specular_transmission, float cosine, float inner) {
    return one_channel(bl_specular_transmission(fabsf(cosine), cosine >= 0 ? inner : 1 / inner));
}

typedef struct crossing {
    number s, p;
    float cosine; /* of the refracted ray, on the other side */
    number eta, inverse_eta;
} crossing;

BL_ENTRY(crossing, fresnel, float cosine, number inner) {
    number eta = index_met(cosine, inner), back = inverse(eta);
    bl_amplitudes a = bl_fresnel_amplitudes(fabsf(cosine), eta.re, fabsf(eta.im));
    number refracted = first_of(bl_times_conjugate(a.beyond, (bl_complex){back.re, -fabsf(back.im)}));
    float beyond = fabsf(refracted.re) >= fabsf(refracted.im) ? copysignf(refracted.re, -cosine) : 0;
    bool no_boundary = (inner.im == 0) & ((inner.re == 1) | (inner.re == 0));
    return (crossing){no_boundary ? (number){0} : first_of(a.s), no_boundary ? (number){0} : first_of(a.p),
                      beyond, eta, back};
}
