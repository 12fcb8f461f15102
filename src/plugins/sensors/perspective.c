/* A pinhole camera. In its own frame it looks along z, with y up and x to the picture's left. */
#include "formats/number.h"
#include "plugins/plugin.h"

#include <string.h>

#define MOVES_RAYS .refusal = "it moves the camera's rays, and path replay holds those fixed"
#define FIELDS(X) \
    X(BL_VALUE, float, near_clip, 0.01, "The least depth seen", BL_POSITIVE, MOVES_RAYS) \
    X(BL_VALUE, float, far_clip, 1e4, "The greatest", BL_POSITIVE, MOVES_RAYS) \
    X(BL_DERIVED, bl_float3, origin, 0, "The pinhole") \
    X(BL_DERIVED, bl_float3, corner, 0, "From there to the film's top left, at depth 1") \
    X(BL_DERIVED, bl_float3, across, 0, "On to its top right") \
    X(BL_DERIVED, bl_float3, down, 0, "Or to its bottom left") \
    X(BL_PARAM | BL_HOST, float, x_fov, 0, "The angle across the film, in degrees", MOVES_RAYS) \
    X(BL_VALUE | BL_HOST, float, principal_point_offset_x, 0, "Shifts the film, by its width", MOVES_RAYS) \
    X(BL_VALUE | BL_HOST, float, principal_point_offset_y, 0, "And by its height", MOVES_RAYS) \
    X(BL_VALUE | BL_HOST, bl_transform, to_world, 0, "Places it", MOVES_RAYS)
BL_RECORD(perspective, FIELDS);

static bl_ray ray(const perspective *m, bl_vec2 position, bl_vec2 aperture) {
    (void)aperture;
    bl_vec3 d = bl_vec3_of(m->corner) + bl_vec3_of(m->across) * position.x + bl_vec3_of(m->down) * position.y;
    float length = bl_length(d);
    return (bl_ray){bl_vec3_of(m->origin) + d * m->near_clip, d * (1 / length),
                    (m->far_clip - m->near_clip) * length};
}

static double aspect_of(const bl_object *object) {
    const bl_uint2 *size = bl_object_words(object->attached[BL_KIND_film], "size");
    return (double)size->x / size->y;
}

/* The tangent of half the diagonal angle: the focal length is that of a lens for 36 × 24 mm film. */
static double ask_focal_length(bl_reading *r) {
    const char *text = bl_ask_string(r, "focal_length", "50mm");
    double length = 0;
    const char *unit = bl_scan_double(&length, text);
    if (!unit || (*unit && strcmp(unit, "mm") != 0) || !(length > 0))
        bl_throw_at(BL_INVALID, bl_place_of(r, "focal_length"),
                    "the focal_length \"%s\" is not like \"50mm\"", text);
    return hypot(36, 24) / 2 / length;
}

/* The tangent of half the angle across the film. */
static double ask_half_width(bl_reading *r, double aspect) {
    double diagonal = aspect / hypot(aspect, 1);
    bl_forbid_both(r, "fov", "focal_length");
    if (!bl_ask(r, "fov")) {
        if (bl_ask(r, "fov_axis"))
            bl_throw_at(BL_INVALID, bl_place_of(r, "fov_axis"), "\"fov_axis\" needs \"fov\"");
        return ask_focal_length(r) * diagonal;
    }
    double fov = bl_ask_number(r, "fov", 0),
           factors[] = {1, aspect, diagonal, fmax(aspect, 1), fmin(aspect, 1)};
    if (fov <= 0 || fov >= 180)
        bl_throw_at(BL_INVALID, bl_place_of(r, "fov"), "\"fov\" is %g, and must lie between 0 and 180", fov);
    return tan(fov * M_PI / 360) *
           factors[bl_ask_choice(r, "fov_axis", BL_NAMES("x", "y", "diagonal", "smaller", "larger"), 0)];
}

static void configure(bl_object *object, bl_reading *r) {
    ((perspective *)object->record)->x_fov = (float)(atan(ask_half_width(r, aspect_of(object))) * 360 / M_PI);
    /* A pinhole has all in focus, and nothing in a scene moves. */
    bl_ask_number(r, "focus_distance", 0);
    bl_ask_number(r, "shutter_open", 0);
    bl_ask_number(r, "shutter_close", 0);
    if (bl_ask(r, "srf"))
        bl_throw_at(BL_UNSUPPORTED, bl_place_of(r, "srf"), "a spectral response, \"srf\", is not supported");
}

static void check(const perspective *m) {
    float scale = 0;
    if (!bl_transform_is_similarity(&m->to_world, &scale) || fabsf(scale - 1) > 1e-3F)
        bl_throw(BL_INVALID, "a camera's \"to_world\" must not scale or shear");
    if (m->near_clip >= m->far_clip)
        bl_throw(BL_INVALID, "\"near_clip\", %g, must be less than \"far_clip\", %g", m->near_clip,
                 m->far_clip);
    if (m->x_fov <= 0 || m->x_fov >= 180)
        bl_throw(BL_INVALID, "the field of view is %g, and must lie between 0 and 180", m->x_fov);
}

static void update(bl_object *object, const bl_slot *edited) {
    perspective *m = object->record;
    check(m);
    double width = 2 * tan(m->x_fov * M_PI / 360);
    bl_vec3 across = bl_column(&m->to_world, 0) * (float)-width;
    bl_vec3 down = bl_column(&m->to_world, 1) * (float)(-width / aspect_of(object));
    m->origin = bl_float3_of(bl_column(&m->to_world, 3));
    m->corner = bl_float3_of(bl_column(&m->to_world, 2) + across * (m->principal_point_offset_x - 0.5F) +
                             down * (m->principal_point_offset_y - 0.5F));
    m->across = bl_float3_of(across);
    m->down = bl_float3_of(down);
    /* x_fov outlasts a change of the film's shape, so an angle along another axis no longer describes it. */
    if (edited && edited == bl_object_slot(object->attached[BL_KIND_film], "size"))
        BL_SLOT(object, x_fov)->edited = true;
}

static void save(const bl_object *object, bl_writing *w) {
    if (!BL_SLOT(object, x_fov)->edited) return;
    bl_write_number(w, "fov", ((perspective *)object->record)->x_fov);
    bl_write_nothing(w, "fov_axis");
    bl_write_nothing(w, "focal_length");
}

BL_SENSOR_METHODS(perspective, ray)
BL_PLUGIN(sensor, perspective, .doc = "A pinhole camera", .configure = configure, .update = update,
          .save = save);
