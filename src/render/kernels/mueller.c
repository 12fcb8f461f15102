/* What the BSDFs' matrices share (interfaces/polarisation.h), in kernel C. */
#include "plugins/interfaces/polarisation.h"

/* From one of Fresnel's matrices. Head on, any axis serves. */
static bl_mueller at_surface(bl_mueller a, bl_vec3 n, bl_route p, bl_spectrum scale) {
    bl_vec3 axis = bl_cross(n, p.out);
    if (bl_dot(axis, axis) < 1e-8f) axis = bl_stokes_axis(n);
    return bl_turn_both(bl_mueller_scaled(a, scale), bl_turn_from(axis, p.in), bl_turn_from(axis, p.out));
}

bl_mueller bl_reflection_at(bl_vec3 n, bl_route p, bl_spectrum eta, bl_spectrum k, bl_spectrum scale) {
    return at_surface(bl_specular_reflection(fabsf(bl_dot(n, p.out)), eta, k), n, p, scale);
}

bl_mueller bl_boundary_at(bl_vec3 n, bl_route p, float cosine, float eta, uint32_t reflects,
                          bl_spectrum scale) {
    bl_mueller a = reflects ? bl_specular_reflection(cosine, eta, 0) : bl_specular_transmission(cosine, eta);
    return at_surface(a, n, p, scale);
}

bl_mueller bl_mueller_reframed(bl_mueller a, bl_frame frame, bl_route p, float scale) {
    return bl_mueller_scaled(bl_mueller_to_world(a, &frame, p), scale);
}

bl_mueller bl_mueller_mix(bl_mueller a, bl_spectrum of_a, bl_mueller b, bl_spectrum of_b) {
    BL_EACH_ENTRY (i, j) a.m[i][j] = a.m[i][j] * of_a + b.m[i][j] * of_b;
    return a;
}
