#include "plugins/judge.h"

#define FILM(w, h) \
    "<film type='hdrfilm'><integer name='width' value='" #w "'/><integer name='height' value='" #h \
    "'/></film>"

static bl_ray ray_at(const bl_object *sensor, float x, float y) {
    return bl_sensor_ray(REFER(sensor, sensor), (bl_vec2){x, y});
}

static double degrees_across(const bl_object *sensor, float x, float y) {
    return acosf(bl_dot(ray_at(sensor, x, y).direction, ray_at(sensor, 1 - x, 1 - y).direction)) * 180 / M_PI;
}

TEST(the_field_of_view_spans_its_axis) {
    static const struct {
        const char *axis, *film;
        float x, y;
    } cases[] = {{"x", FILM(30, 20), 0, 0.5F},       {"y", FILM(30, 20), 0.5F, 0},
                 {"diagonal", FILM(30, 20), 0, 0},   {"smaller", FILM(30, 20), 0.5F, 0},
                 {"smaller", FILM(20, 30), 0, 0.5F}, {"larger", FILM(30, 20), 0, 0.5F},
                 {"larger", FILM(20, 30), 0.5F, 0}};
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        bl_object *sensor = stage_load("<sensor type='perspective'><float name='fov' value='50'/>"
                                       "<string name='fov_axis' value='%s'/>%s</sensor>",
                                       cases[i].axis, cases[i].film);
        CHECK_NEAR(degrees_across(sensor, cases[i].x, cases[i].y), 50, 1e-5);
    }
    bl_object *lens = stage_load(
        "<sensor type='perspective'><string name='focal_length' value='18mm'/>" FILM(36, 24) "</sensor>");
    CHECK_NEAR(degrees_across(lens, 0, 0.5F), 90, 1e-5);
}

TEST(rays_start_at_the_top_left_and_run_between_the_clip_planes) {
    bl_object *sensor = stage_load("<sensor type='perspective'><float name='fov' value='90'/>" FILM(
        20, 10) "<float name='near_clip' value='2'/><float name='far_clip' value='10'/>"
                "<transform name='to_world'><lookat origin='0, 0, 5' target='0, 0, 0' up='0, 1, 0'/>"
                "</transform></sensor>");
    bl_ray ray = ray_at(sensor, 0, 0);
    CHECK_NEAR(bl_length(ray.direction), 1, 1e-6);
    CHECK_NEAR3(ray.origin, VEC(-2, 1, 3), 1e-6);
    CHECK_NEAR3(ray.origin + ray.direction * ray.limit, VEC(-10, 5, -5), 1e-6);
}

TEST(the_principal_point_shifts_the_film) {
    bl_object *sensor =
        stage_load("<sensor type='perspective'><float name='principal_point_offset_x' value='0.25'/>"
                   "<float name='principal_point_offset_y' value='-0.125'/></sensor>");
    CHECK_NEAR3(ray_at(sensor, 0.25F, 0.625F).direction, VEC(0, 0, 1), 1e-6);
}

static float radius_of(const bl_object *filter) { return *(const float *)bl_object_words(filter, "radius"); }

TEST(filters_have_their_shapes_and_end_at_their_radius) {
    bl_object *f = stage_load("<rfilter type='box'/>");
    CHECK(radius_of(f) == 0.5 && bl_filter_eval(REFER(filter, f), -0.5F) == 1 &&
          bl_filter_eval(REFER(filter, f), 0.5F) == 0);
    f = stage_load("<rfilter type='tent'><float name='radius' value='2'/></rfilter>");
    CHECK(radius_of(f) == 2 && bl_filter_eval(REFER(filter, f), -0.5F) == 0.75 &&
          bl_filter_eval(REFER(filter, f), 3) == 0);
    f = stage_load("<rfilter type='gaussian'/>");
    CHECK(radius_of(f) == 2 && bl_filter_eval(REFER(filter, f), 2.001F) == 0);
    CHECK_NEAR(bl_filter_eval(REFER(filter, f), -0.75F), exp(-1.125) - exp(-8), 1e-6);
}
