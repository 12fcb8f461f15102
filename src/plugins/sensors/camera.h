/* What cameras share: clipping planes, and a thin lens, of which a pinhole is the limit. */
#pragma once

#include "plugins/screen.h"
#include "plugins/sensors/sensor.h"

#define BL_CLIPS \
    .refusal = "it moves the lines along which it cuts shapes, and nothing samples those", .in_methods = true

#define BL_CAMERA_FIELDS(X) \
    X(BL_VALUE, float, near_clip, 0.01, "The least depth seen", BL_POSITIVE, BL_CLIPS) \
    X(BL_VALUE, float, far_clip, 1e4, "The greatest", BL_POSITIVE, BL_CLIPS) \
    BL_SENSOR_FIELDS(X)

#define BL_FOV_FIELDS(X) \
    X(BL_DERIVED, float, width, 0, "Of the film, at depth 1") \
    X(BL_PARAM, float, x_fov, 0, "The angle across the film, in degrees", .low = 0.01f, .high = 179)

/* For a camera that has all in focus. */
#define BL_IDLE_FOCUS(X) X(BL_PARSED | BL_HOST, float, focus_distance, 0, "Has no effect")

static inline float bl_width_of(float x_fov) { return 2 * tanf(x_fov * (BL_PI / 360)); }

static inline bl_vec2 bl_film_extent(float width, bl_uint2 size) {
    return (bl_vec2){width, width * (float)(int32_t)size.y / (float)(int32_t)size.x};
}

/* A camera, seen through one point of its lens. */
typedef struct bl_lens {
    bl_transform to_world;
    bl_screen screen;
    float near_clip, far_clip;
    bl_vec3 opening; /* that point */
    bl_vec3 bend;    /* it over the depth in focus, which brings all the rays of a pixel together there */
} bl_lens;

static inline bl_sensed_ray bl_lens_ray(const bl_lens *lens, bl_vec2 position) {
    bl_vec3 d = bl_transform_vector(&lens->to_world, bl_screen_point(lens->screen, position) - lens->bend);
    float length = bl_length(d);
    bl_ray ray = {bl_transform_point(&lens->to_world, lens->opening) + d * lens->near_clip, d * (1 / length),
                  (lens->far_clip - lens->near_clip) * length};
    return (bl_sensed_ray){ray, 1};
}

/* The sample is a delta, as if the lens had only that point. */
static inline bl_sighting bl_lens_sight(const bl_lens *lens, bl_vec3 from) {
    bl_vec3 p = bl_transform_point(&lens->to_world, lens->opening),
            local = bl_pose_undo(&lens->to_world, from - p);
    if (!(local.z >= lens->near_clip && local.z <= lens->far_clip)) return (bl_sighting){0};
    bl_light light = bl_light_from(from, p, bl_column(&lens->to_world, 2));
    light.uv = bl_screen_position(lens->screen, local + lens->bend * local.z);
    return (bl_sighting){{light, 1, true}, bl_screen_density(lens->screen, local) / bl_dot(local, local)};
}

static inline bl_projection bl_lens_projection(const bl_lens *lens) {
    bl_affine pose = bl_affine_of(&lens->to_world);
    bl_frame undo = bl_reciprocal_axes(&pose);
    bl_vec2 size = lens->screen.size, centre = 0.5f - lens->screen.shift - lens->bend.xy / size;
    return (bl_projection){
        .rows = {undo.n * centre.x - undo.s / size.x, undo.n * centre.y - undo.t / size.y, undo.n},
        .origin = bl_map_point(&pose, lens->opening),
        .finite = 1};
}

/* --- For the hooks --- */

static inline void bl_camera_configure(bl_object *camera, bl_reading *r, uint32_t flags) {
    bl_sensor_configure(camera, r, flags | BL_SENSOR_USES_POSITION | BL_SENSOR_SIGHTS | BL_SENSOR_PROJECTS);
    if (!bl_ask(r, "focus_distance"))
        *bl_sensor_number(camera, "focus_distance") = *bl_sensor_number(camera, "far_clip");
}

static inline void bl_camera_update(bl_object *camera, const bl_slot *edited) {
    bl_sensor_update(camera, edited);
    float near_clip = *bl_sensor_number(camera, "near_clip"),
          far_clip = *bl_sensor_number(camera, "far_clip");
    if (near_clip >= far_clip)
        bl_throw(BL_INVALID, "\"near_clip\", %g, must be less than \"far_clip\", %g", near_clip, far_clip);
}

static inline float bl_ask_x_fov(const bl_object *camera, bl_reading *r) {
    bl_uint2 size = bl_film_pair(camera, "size");
    return (float)(atan(bl_fov_width(bl_ask_fov(r), (double)size.x / size.y) / 2) * 360 / M_PI);
}

static inline void bl_lens_update(bl_object *camera, const bl_slot *edited) {
    bl_camera_update(camera, edited);
    float scale = 0, x_fov = *bl_sensor_number(camera, "x_fov");
    if (!bl_transform_is_similarity(bl_object_words(camera, "to_world"), &scale) || fabsf(scale - 1) > 1e-3F)
        bl_throw(BL_INVALID, "a camera's \"to_world\" must not scale or shear");
    if (x_fov <= 0 || x_fov >= 180)
        bl_throw(BL_INVALID, "the field of view is %g, and must lie between 0 and 180", x_fov);
    *bl_sensor_number(camera, "width") = bl_width_of(x_fov);
    /* x_fov outlasts a change of the film's shape, so an angle along another axis no longer describes it. */
    if (bl_object_slot(camera->attached[BL_KIND_film], "size")->changed)
        ((bl_slot *)bl_object_slot(camera, "x_fov"))->edited = true;
}

static inline void bl_lens_save(const bl_object *camera, bl_writing *w) {
    bl_sensor_save(camera, w);
    if (!bl_object_slot(camera, "x_fov")->edited) return;
    bl_write_number(w, "fov", *bl_sensor_number(camera, "x_fov"));
    bl_write_nothing(w, "fov_axis");
    bl_write_nothing(w, "focal_length");
}
