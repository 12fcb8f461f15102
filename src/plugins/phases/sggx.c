/* Mirror flakes; see microflake.h. With h halfway between the directions,
 *     f = D(h) / 4σ(wi) */
#include "plugins/microflake.h"
#include "plugins/phases/phase.h"

#define FIELDS(X) \
    X(BL_CHILD, bl_volume, S, 0, "A grid of six channels: xx, yy, zz, xy, xz, yz", .required = true)
BL_RECORD(sggx, FIELDS);

static bl_symmetric matrix_at(const sggx *m, bl_vec3 p) {
    return (bl_symmetric){bl_volume_channel(m->S, p, 0), bl_volume_channel(m->S, p, 1),
                          bl_volume_channel(m->S, p, 2), bl_volume_channel(m->S, p, 3),
                          bl_volume_channel(m->S, p, 4), bl_volume_channel(m->S, p, 5)};
}

static float density(bl_symmetric s, bl_vec3 wi, bl_vec3 normal) {
    float area = bl_flake_area(s, wi);
    return area > 0 ? bl_flake_density(s, normal) / (4 * area) : 0;
}

static bl_phase_value eval(const sggx *m, const bl_speck *at, bl_vec3 wo) {
    bl_vec3 sum = at->wi + wo;
    float f = bl_dot(sum, sum) > 0 ? density(matrix_at(m, at->p), at->wi, bl_normalise(sum)) : 0;
    return (bl_phase_value){f, f};
}

static bl_phase_sample sample(const sggx *m, const bl_speck *at, bl_vec3 u) {
    bl_symmetric s = matrix_at(m, at->p);
    bl_vec3 normal = bl_flake_draw(s, at->wi, u.yz);
    float pdf = density(s, at->wi, normal);
    if (!(pdf > 0)) return (bl_phase_sample){-at->wi, 0, 0};
    return (bl_phase_sample){normal * (2 * bl_dot(normal, at->wi)) - at->wi, 1, pdf};
}

BL_METHOD(float, projected_area, sggx m, bl_speck at) { return bl_flake_area(matrix_at(&m, at.p), at.wi); }

static void update(bl_object *object, const bl_slot *edited) {
    (void)edited;
    const uint32_t *channels = bl_object_words(BL_SLOT(object, S)->child, "channels");
    if (!channels || *channels != 6) bl_throw(BL_INVALID, "\"S\" must be a gridvolume of six channels");
    bl_one_component(object, BL_PHASE_ANISOTROPIC | BL_PHASE_MICROFLAKE);
}

BL_PHASE_METHODS(sggx, eval, sample)
BL_PLUGIN(phase, sggx, .doc = "Mirror flakes, whose normals are those of an ellipsoid", .update = update);
