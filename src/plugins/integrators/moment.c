/* The picture of the first integrator within it, and for each of them its XYZ and the mean squares of those.
 */
#include "formats/srgb.h"
#include "plugins/integrators/aovs.h"
#include "plugins/integrators/integrator.h"
#include "plugins/interfaces/polarisation.h"

#include <string.h>

#define FIELDS(X) \
    BL_POLARISES(X) \
    BL_HIDE_EMITTERS(X) \
    BL_AOVS_FIELD(X) \
    X(BL_DERIVED, bl_float3, x, 0, "What X takes of red, green and blue") \
    X(BL_DERIVED, bl_float3, y, 0, "The same for Y") \
    X(BL_DERIVED, bl_float3, z, 0, "And for Z") \
    X(BL_DERIVED, bl_integrator, integrator_0, 0, "The integrator within it") \
    X(BL_DERIVED, bl_integrator, integrator_1, 0, "And up to three more") \
    X(BL_DERIVED, bl_integrator, integrator_2, 0, "The third") \
    X(BL_DERIVED, bl_integrator, integrator_3, 0, "The fourth")
BL_RECORD(moment, FIELDS);

enum { MOST = 4 };

static bl_vec3 xyz_of(const moment *m, bl_spectrum radiance) {
    bl_vec3 rgb = bl_rgb_of(radiance * bl_wavelength_weights());
    return (bl_vec3){bl_dot(bl_vec3_of(m->x), rgb), bl_dot(bl_vec3_of(m->y), rgb),
                     bl_dot(bl_vec3_of(m->z), rgb)};
}

/* The extras are six for each integrator. */
static void measure(const moment *m, float *extras, bl_spectrum radiance) {
    bl_vec3 x = xyz_of(m, radiance), square = x * x;
    const float values[] = {x.x, x.y, x.z, square.x, square.y, square.z};
    memcpy(extras, values, sizeof values);
}

BL_METHOD(bl_estimate, sample, moment m, bl_ray ray, bl_random random) {
    bl_estimate e = bl_integrator_sample(m.integrator_0, ray, random);
    measure(&m, e.extras, e.radiance);
    measure(&m, e.extras + 6, bl_integrator_sample(m.integrator_1, ray, random).radiance);
    measure(&m, e.extras + 12, bl_integrator_sample(m.integrator_2, ray, random).radiance);
    measure(&m, e.extras + 18, bl_integrator_sample(m.integrator_3, ray, random).radiance);
    return e;
}

/* Each integrator has its own way back, which for a path needs no tape. */
static void measure_backward(const moment *m, bl_integrator inner, bl_ray ray, bl_random random,
                             const float *extras, bl_spectrum radiance, float alpha) {
    if (!BL_HAS(inner)) return;
    bl_vec3 x = xyz_of(m, bl_integrator_sample(inner, ray, random).radiance);
    bl_vec3 adjoint =
        (bl_vec3){extras[0], extras[1], extras[2]} + 2 * x * (bl_vec3){extras[3], extras[4], extras[5]};
    bl_vec3 rgb = bl_vec3_of(m->x) * adjoint.x + bl_vec3_of(m->y) * adjoint.y + bl_vec3_of(m->z) * adjoint.z;
    radiance = bl_counted(radiance + bl_rgb_adjoint(rgb) * bl_wavelength_weights());
    bl_integrator_backward(inner, ray, random, (bl_estimate){.radiance = radiance, .alpha = alpha});
}

BL_METHOD(void, backward, moment m, bl_ray ray, bl_random random, bl_estimate adjoint) {
    measure_backward(&m, m.integrator_0, ray, random, adjoint.extras, adjoint.radiance, adjoint.alpha);
    measure_backward(&m, m.integrator_1, ray, random, adjoint.extras + 6, 0, 0);
    measure_backward(&m, m.integrator_2, ray, random, adjoint.extras + 12, 0, 0);
    measure_backward(&m, m.integrator_3, ray, random, adjoint.extras + 18, 0, 0);
}

static void configure(bl_object *object, bl_reading *r) {
    bl_integrator_configure(object, r);
    memcpy((char *)object->record + offsetof(moment, x), bl_srgb_to_xyz, sizeof bl_srgb_to_xyz);
    const char *names[MOST + 1];
    uint32_t count = 0;
    for (bl_object *inner; (inner = bl_ask_integrator(r, &names[count])); count++) {
        if (count == MOST)
            bl_throw_at(BL_UNSUPPORTED, inner->place, "\"moment\" holds at most %d integrators", MOST);
        if (inner->flags & ~BL_INTEGRATOR_ENTERS_MEDIA || bl_aovs_of(inner).count)
            bl_throw_at(BL_UNSUPPORTED, inner->place, "\"%s\" cannot be within \"moment\"",
                        inner->plugin->name);
        bl_adopt_child(r, BL_SLOT(object, integrator_0) + count, inner);
    }
    if (count == 0) bl_throw_at(BL_INVALID, object->place, "\"moment\" needs an integrator within it");
    bl_aov *out = bl_aovs_make(BL_SLOT(object, named), 6 * count);
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t value = BL_VALUE_EXTRAS + i / 3 * 6 + i % 3;
        char axis[] = {"XYZ"[i % 3], 0}, squared[sizeof out->name];
        (void)snprintf(squared, sizeof squared, "m2_%s", names[i / 3]);
        bl_aov_set(&out[i], 0, value, names[i / 3], -1, axis);
        bl_aov_set(&out[3 * count + i], 0, value + 3, squared, -1, axis);
    }
}

BL_PLUGIN(integrator, moment, .doc = "Adds the channels from which a picture's variance follows",
          .also = "One to four integrators, other than `aov`, `moment` and `ptracer`; " BL_INTEGRATOR_ALSO,
          .motion = BL_MOTION_WHOLE, .configure = configure);
