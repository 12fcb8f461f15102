/* What the sensor's rays meet first, as channels beside the pictures of the integrators within it. Those are
 * rendered in passes of their own. */
#include "plugins/integrators/aovs.h"
#include "plugins/integrators/integrator.h"
#include "plugins/interfaces/motion.h"
#include "plugins/interfaces/polarisation.h"

#include <string.h>

#define FIELDS(X) BL_POLARISES(X) BL_HIDE_EMITTERS(X) BL_AOVS_FIELD(X)
BL_RECORD(aov, FIELDS);

/* The types and their channels, in the order of the extras. */
static const struct {
    const char *type, *channels;
} features[] = {{"albedo", "RGB"},     {"depth", "T"},       {"position", "XYZ"}, {"uv", "UV"},
                {"geo_normal", "XYZ"}, {"sh_normal", "XYZ"}, {"dp_du", "XYZ"},    {"dp_dv", "XYZ"},
                {"duv_dx", "UV"},      {"duv_dy", "UV"},     {"prim_index", "I"}, {"shape_index", "I"}};

/* Where a neighbouring ray meets the tangent plane, in the texture's coordinates, by least squares. */
static bl_vec2 uv_step(const bl_hit *hit, bl_ray ray) {
    float t = bl_dot(hit->n, hit->p - ray.origin) / bl_dot(hit->n, ray.direction);
    bl_vec3 step = ray.origin + ray.direction * t - hit->p, u = hit->dp_du, v = hit->dp_dv;
    float uu = bl_dot(u, u), uv = bl_dot(u, v), vv = bl_dot(v, v), su = bl_dot(step, u), sv = bl_dot(step, v);
    bl_vec2 found = (bl_vec2){vv * su - uv * sv, uu * sv - uv * su} / (uu * vv - uv * uv);
    return ray.limit > 0 && isfinite(found.x + found.y) ? found : (bl_vec2)0;
}

#define XY(v) (v).x, (v).y
#define XYZ(v) (v).x, (v).y, (v).z

BL_METHOD(bl_estimate, sample, aov m, bl_ray ray, bl_random random) {
    (void)m;
    bl_contact contact = bl_scene_trace(ray);
    if (contact.body == BL_NONE) return (bl_estimate){0};
    bl_spot spot = bl_scene_sliding(ray, contact);
    const bl_hit *hit = &spot.hit;
    bl_vec3 albedo = bl_rgb_of(bl_bsdf_albedo(spot.body.bsdf, *hit) * bl_wavelength_weights());
    bl_vec3 normal = bl_bsdf_frame(spot.body.bsdf, *hit).n;
    float spacing = 1 / sqrtf((float)random.count); /* of a pixel's samples */
    bl_vec2 duv_dx = uv_step(hit, bl_film_ray(random, (bl_vec2){spacing, 0}));
    bl_vec2 duv_dy = uv_step(hit, bl_film_ray(random, (bl_vec2){0, spacing}));
    uint32_t shape = contact.instance != BL_NONE ? contact.instance : contact.body;
    return (bl_estimate){.extras = {XYZ(albedo), hit->distance, XYZ(hit->p), XY(hit->uv), XYZ(hit->n),
                                    XYZ(normal), XYZ(hit->dp_du), XYZ(hit->dp_dv), XY(duv_dx), XY(duv_dy),
                                    (float)contact.primitive, (float)(shape + 1)}};
}

/* Reads one "name:type" into `out`, if that is not NULL, and gives the number of its channels. */
static uint32_t read_pair(bl_aov *out, const char *pair, int length, bl_place place) {
    const char *colon = memchr(pair, ':', (size_t)length);
    if (!colon || colon == pair)
        bl_throw_at(BL_INVALID, place, "the AOV \"%.*s\" is not name:type", length, pair);
    size_t type_length = (size_t)(pair + length - colon - 1);
    uint32_t value = BL_VALUE_EXTRAS;
    for (size_t f = 0; f < BL_COUNT(features); value += (uint32_t)strlen(features[f++].channels)) {
        if (strlen(features[f].type) != type_length || memcmp(features[f].type, colon + 1, type_length) != 0)
            continue;
        const char *channels = features[f].channels;
        for (uint32_t c = 0; out && channels[c]; c++)
            bl_aov_set(&out[c], 0, value + c, pair, (int)(colon - pair), (char[]){channels[c], 0});
        return (uint32_t)strlen(channels);
    }
    bl_throw_at(BL_INVALID, place, "Invalid AOV type \"%.*s\"", (int)type_length, colon + 1);
}

static uint32_t read_list(bl_aov *out, const char *list, bl_place place) {
    uint32_t count = 0;
    for (size_t length; *(list += strspn(list, ", \t\n")); list += length) {
        length = strcspn(list, ", \t\n");
        count += read_pair(out ? out + count : NULL, list, (int)length, place);
    }
    return count;
}

/* As in Mitsuba: each member's RGBA, then each one's AOVs, and then its own. */
static void configure(bl_object *object, bl_reading *r) {
    enum { MOST_MEMBERS = 32 };
    bl_integrator_configure(object, r);
    object->flags = BL_INTEGRATOR_GATHERS;
    const char *list = bl_ask_string(r, "aovs", NULL), *names[MOST_MEMBERS] = {0}, *name;
    if (!list) bl_throw_at(BL_INVALID, object->place, "the integrator \"aov\" needs the property \"aovs\"");
    uint32_t count = read_list(NULL, list, bl_place_of(r, "aovs"));
    for (bl_object *inner; (inner = bl_ask_integrator(r, &name)); count += 4 + bl_aovs_of(inner).count) {
        if (object->member_count == MOST_MEMBERS)
            bl_throw_at(BL_UNSUPPORTED, object->place, "\"aov\" holds at most %d integrators", MOST_MEMBERS);
        char key[32];
        (void)snprintf(key, sizeof key, "integrator_%u", object->member_count);
        names[object->member_count] = name;
        bl_adopt_member(object, inner, key);
    }
    if (count == 0) bl_throw_at(BL_INVALID, object->place, "\"aov\" has neither AOVs nor integrators");
    bl_aov *out = bl_aovs_make(BL_SLOT(object, named), count);
    for (uint32_t k = 0; k < object->member_count; k++)
        for (uint32_t c = 0; c < 4; c++) bl_aov_set(out++, k + 1, c, names[k], -1, (char[]){"RGBA"[c], 0});
    for (uint32_t k = 0; k < object->member_count; k++) {
        bl_aovs inner = bl_aovs_of(object->members[k]);
        for (uint32_t i = 0; i < inner.count; i++)
            bl_aov_set(out++, k + 1, 4 + i, names[k], -1, inner.items[i].name);
    }
    read_list(out, list, bl_place_of(r, "aovs"));
}

BL_PLUGIN(
    integrator, aov, .doc = "Channels for what rays meet first, after the pictures of other integrators",
    .also =
        "Any integrators, and `aovs`, a list of `name:type` with the types albedo, depth, position, uv, "
        "geo_normal, sh_normal, dp_du, dp_dv, duv_dx, duv_dy, prim_index and shape_index; " BL_INTEGRATOR_ALSO,
    .motion = BL_MOTION_INTERIOR, .configure = configure);
