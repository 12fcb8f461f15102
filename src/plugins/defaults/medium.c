#include "plugins/defaults/default.h"
#include "plugins/media/tracker.h"

BL_DEFAULT(bool, medium, samples_lights, bl_medium self) {
    (void)self;
    return true;
}

BL_DEFAULT(bl_flight, medium, track, bl_medium self, bl_ray ray, bl_flight_plan how) {
    bl_speck at = {.p = ray.origin + ray.direction * how.within.near, .wi = -ray.direction};
    float majorant = bl_spectrum_largest(bl_medium_majorant(self, at));
    bl_tracker t = bl_tracker_begin(how);
    while (t.going && bl_tracker_advance(&t, majorant, INFINITY)) {
        at.p = ray.origin + ray.direction * t.flight.distance;
        bl_tracker_collide(&t, bl_medium_extinction(self, at));
    }
    return t.flight;
}

BL_DEFAULT(uint32_t, medium, probes, bl_medium self, float length) {
    (void)self, (void)length;
    return 4;
}

BL_DEFAULT(bl_responses, medium, respond, bl_medium self, bl_speck at, bl_vec3 light, bl_vec3 next) {
    bl_spectrum scattering = bl_medium_scattering(self, at);
    return (bl_responses){scattering * bl_medium_eval_phase(self, at, light).value,
                          scattering * bl_medium_eval_phase(self, at, next).value};
}
