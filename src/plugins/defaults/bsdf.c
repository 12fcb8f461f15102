#include "plugins/defaults/default.h"
#include "plugins/interfaces/motion.h"
#include "plugins/interfaces/polarisation.h"

BL_DEFAULT(bl_scattering, bsdf, scatter, bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 u) {
    return (bl_scattering){bl_bsdf_eval(bsdf, hit, wo), bl_bsdf_draw(bsdf, hit, u)};
}

BL_DEFAULT(bl_responses, bsdf, respond, bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 u) {
    bl_bsdf_sample s = bl_bsdf_draw(bsdf, hit, u);
    return (bl_responses){bl_bsdf_eval(bsdf, hit, wo).value,
                          bl_response(s, bl_bsdf_eval(bsdf, hit, bl_detach3(s.wo)))};
}

BL_DEFAULT(bl_deflection, bsdf, deflect, bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 next, bl_vec3 u) {
    bl_bsdf_sample s = bl_bsdf_draw(bsdf, hit, u);
    return (bl_deflection){bl_bsdf_eval(bsdf, hit, wo).value, bl_response(s, bl_bsdf_eval(bsdf, hit, next)),
                           s.delta ? s.wo : (bl_vec3)0, s.delta};
}

/* That of a matte surface which is as bright when lit along its normal. */
BL_DEFAULT(bl_spectrum, bsdf, albedo, bl_bsdf bsdf, bl_hit hit) {
    return bl_bsdf_eval(bsdf, hit, (bl_vec3){0, 0, 1}).value * BL_PI;
}

BL_DEFAULT(bl_frame, bsdf, frame, bl_bsdf bsdf, bl_hit hit) {
    (void)bsdf;
    return hit.frame;
}

BL_DEFAULT(bl_mueller, bsdf, mueller, bl_bsdf bsdf, bl_hit hit, bl_vec3 wo) {
    return bl_depolariser(bl_bsdf_eval(bsdf, hit, wo).value);
}

BL_DEFAULT(bl_mueller, bsdf, mueller_delta, bl_bsdf bsdf, bl_hit hit, bl_vec3 u) {
    bl_bsdf_sample s = bl_bsdf_draw(bsdf, hit, u);
    return bl_depolariser(s.weight * s.pdf);
}

BL_DEFAULT(bl_mueller, bsdf, mueller_through, bl_bsdf bsdf, bl_hit hit) {
    return bl_depolariser(bl_bsdf_transparency(bsdf, hit));
}
