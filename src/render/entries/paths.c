/* Formulas for path tracers that are written with arrays. */
#include "render/entries/entry.h"

#include "plugins/integrators/vertex.h"

BL_ENTRY(float, mis_weight, float pdf, float other_pdf) {
    float share = bl_share(pdf, other_pdf);
    return share > 0 ? share : 0; /* not NaN, where both are zero or infinite */
}

BL_ENTRY(float, solid_angle_per_area, bl_vec3 origin, bl_vec3 p, bl_vec3 n) {
    bl_vec3 d = p - origin;
    float square = bl_dot(d, d);
    return fabsf(bl_dot(n, d)) / (square * sqrtf(square));
}
