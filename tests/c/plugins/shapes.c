#include "plugins/judge.h"

#include "base/memory.h"
#include "plugins/mesh/mesh.h"

#include <string.h>

#define SCALED(by) "<transform name='to_world'><scale value='" by "'/></transform>"
#define FLIPPED "<boolean name='flip_normals' value='true'/>"
#define FLAT "<boolean name='face_normals' value='true'/>"
#define FOLD "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -3 0 2\nf 1 2 3\nf 1 3 4\n"
#define LEANING "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 3 4\nf 1//1 2//1 3//1\n"

static bl_object *load_obj(const char *text, const char *more) {
    return stage_load("<shape type='obj'><string name='filename' value='%s'/>%s</shape>",
                      test_write("mesh.obj", text), more);
}

/* Where the line x = 0.2, y = 0.3 comes down on it. */
static bl_surface top_of(const bl_object *shape) {
    bl_ray ray = {{0.2F, 0.3F, 5}, {0, 0, -1}, INFINITY};
    bl_outline o = shape->plugin->outline(shape);
    bl_crossing nearest =
        o.boxes ? bl_shape_intersect(REFER(shape, shape), ray, 0) : (bl_crossing){.t = INFINITY};
    uint32_t primitive = 0;
    for (uint32_t i = 0; o.faces && i < o.count; i++) {
        const bl_float3 *p = (const bl_float3 *)o.positions;
        bl_vec3 a = bl_vec3_of(p[o.faces[3 * i]]), to = ray.origin - a;
        bl_vec3 ab = bl_vec3_of(p[o.faces[3 * i + 1]]) - a, ac = bl_vec3_of(p[o.faces[3 * i + 2]]) - a;
        float u = bl_cross(to, ac).z / bl_cross(ab, ac).z, v = bl_cross(ab, to).z / bl_cross(ab, ac).z;
        float t = (to - ab * u - ac * v).z;
        if (u >= 0 && v >= 0 && u + v <= 1 && t < nearest.t) nearest = (bl_crossing){t, u, v}, primitive = i;
    }
    CHECK(nearest.t < INFINITY);
    bl_surface s = bl_shape_surface(REFER(shape, shape), ray, primitive, nearest);
    CHECK_NEAR3(s.p, ray.origin + ray.direction * nearest.t, 1e-5);
    return s;
}

/* The figures are what Mitsuba 3.9.1 gives for the same ray. */
TEST(surfaces_are_those_of_mitsuba) {
    static const struct {
        const char *type, *more;
        bl_vec3 n, shading_normal;
        bl_vec2 uv;
    } cases[] = {
        {FOLD, "", {0, 0, 1}, {0.255226, 0, 0.966881}, {0.2, 0.3}},
        {FOLD, FLIPPED, {0, 0, -1}, {-0.255226, 0, -0.966881}, {0.2, 0.3}},
        {FOLD, SCALED("1, 1, -1"), {0, 0, 1}, {-0.255226, 0, 0.966881}, {0.2, 0.3}},
        {FOLD, FLAT, {0, 0, 1}, {0, 0, 1}, {0.2, 0.3}},
        {FOLD, FLAT FLIPPED, {0, 0, -1}, {0, 0, -1}, {0.2, 0.3}},
        {LEANING, "", {0, 0, 1}, {0, 0.6, 0.8}, {0.2, 0.3}},
        {LEANING, SCALED("1, 1, -1"), {0, 0, 1}, {0, 0.6, -0.8}, {0.2, 0.3}},
        {"rectangle", "", {0, 0, 1}, {0, 0, 1}, {0.6, 0.65}},
        {"rectangle", SCALED("-1, 1, 1"), {0, 0, -1}, {0, 0, 1}, {0.4, 0.65}},
        {"rectangle", SCALED("1, 1, -1") FLIPPED, {0, 0, -1}, {0, 0, 1}, {0.6, 0.65}},
        {"cube", "", {0, 0, 1}, {0, 0, 1}, {0.65, 0.6}},
        {"cube", SCALED("1, 1, -1"), {0, 0, -1}, {0, 0, 1}, {0.35, 0.6}},
        {"sphere", "", {0.2, 0.3, 0.932738}, {0.2, 0.3, 0.932738}, {0.156416, 0.117413}},
        {"sphere", FLIPPED, {-0.2, -0.3, -0.932738}, {-0.2, -0.3, -0.932738}, {0.156416, 0.117413}},
        {"sphere", SCALED("-1"), {-0.2, -0.3, -0.932738}, {-0.2, -0.3, -0.932738}, {0.656416, 0.882587}},
    };
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        const char *type = cases[i].type, *more = cases[i].more;
        bl_surface s = top_of(*type == 'v' ? load_obj(type, more)
                                           : stage_load("<shape type='%s'>%s</shape>", type, more));
        CHECK_NEAR3(s.n, cases[i].n, 1e-5);
        CHECK_NEAR3(s.shading_normal, cases[i].shading_normal, 1e-5);
        CHECK_NEAR3(s.uv.xyy, cases[i].uv.xyy, 1e-5);
    }
}

TEST(normals_stay_square_to_a_stretched_surface) {
    CHECK_NEAR3(top_of(load_obj(LEANING, SCALED("1, 3, 4"))).shading_normal, VEC(0, M_SQRT1_2, M_SQRT1_2),
                1e-6);
    CHECK_NEAR3(top_of(stage_load("<shape type='rectangle'>" SCALED("2, 2, 0") "</shape>")).shading_normal,
                VEC(0, 0, 1), 0);
    CHECK_NEAR3(
        top_of(load_obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 0\nf 1//1 2//1 3//1\n", "")).shading_normal,
        VEC(0, 0, 1), 0);
}

static void renew_normals(void *mesh) {
    bl_free(BL_SLOT((bl_object *)mesh, vertex_normals)->data);
    bl_free(BL_SLOT((bl_object *)mesh, vertices)->data);
    bl_mesh_compute_normals(mesh);
    bl_mesh_update(mesh, NULL);
}

TEST(split_vertices_share_a_normal_only_if_they_are_one_point) {
    bl_object *mesh =
        load_obj("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 0\nv 0 1 0\nv -3 0 2\nf 1 2 3\nf 4 5 6\n", "");
    CHECK_NEAR3(top_of(mesh).shading_normal, VEC(0, 0, 1), 1e-6);
    static const uint32_t points[] = {0, 1, 2, 0, 2, 3};
    memcpy(bl_slot_renew(BL_SLOT(mesh, points), BL_COUNT(points), sizeof *points), points, sizeof points);
    CHECK_OK(bl_protect(renew_normals, mesh));
    CHECK_NEAR3(top_of(mesh).shading_normal, VEC(0.255226, 0, 0.966881), 1e-5);
}

TEST(a_cube_is_closed_and_faces_outward) {
    bl_object *cube = stage_load("<shape type='cube'/>");
    bl_vec3 sum = 0;
    for (uint32_t i = 0; i < 12; i++) {
        bl_surface s =
            bl_shape_surface(REFER(shape, cube), (bl_ray){0}, i, (bl_crossing){1, 1.0F / 3, 1.0F / 3});
        CHECK_NEAR(bl_dot(s.p, s.n), 1, 1e-6);
        CHECK_NEAR3(s.shading_normal, s.n, 1e-6);
        sum += s.p;
    }
    CHECK_NEAR3(sum, 0, 1e-5);
}

/* Five strips of widths 1, 2, 0, 4 and 1 make the rectangle [0, 8] × [0, 1]. */
TEST(a_mesh_is_sampled_evenly_over_its_area) {
    bl_object *mesh =
        load_obj("v 0 0 0\nv 0 1 0\nv 1 0 0\nv 1 1 0\nv 3 0 0\nv 3 1 0\nv 3 0 0\nv 3 1 0\nv 7 0 0\nv 7 1 0\n"
                 "v 8 0 0\nv 8 1 0\nf 1 3 4 2\nf 3 5 6 4\nf 5 7 8 6\nf 7 9 10 8\nf 9 11 12 10\n",
                 "<emitter type='area'/>");
    enum { COLUMNS = 32, ROWS = 4, CELLS = COLUMNS * ROWS, EACH = 500 };
    double seen[CELLS] = {0}, expected[CELLS];
    uint64_t seed = 11;
    for (int i = 0; i < CELLS * EACH; i++) {
        bl_light_sample s = bl_shape_draw(REFER(shape, mesh), VEC(0, 0, 2), random3(&seed).xy);
        CHECK_NEAR(s.pdf, pow(s.light.distance, 3) / 2 / 8, 1e-5);
        seen[BL_MIN((int)(s.light.p.y * 4), ROWS - 1) * COLUMNS +
             BL_MIN((int)(s.light.p.x * 4), COLUMNS - 1)]++;
        expected[i % CELLS] = EACH;
    }
    CHECK(counts_fit(seen, expected, CELLS));
}

static bl_shape load_ball(void) {
    return REFER(shape, stage_load("<shape type='sphere'><point name='center' value='0, 0, 1'/>"
                                   "<float name='radius' value='0.5'/>" SCALED("2") "</shape>"));
}

typedef struct viewpoint {
    bl_shape shape;
    bl_vec3 from;
} viewpoint;

static bool draw(bl_vec3 *direction, bl_vec3 u, const void *user) {
    const viewpoint *v = user;
    bl_light_sample s = bl_shape_draw(v->shape, v->from, u.xy);
    bl_crossing first = bl_shape_intersect(v->shape, (bl_ray){v->from, s.light.direction, INFINITY}, 0);
    if (fabsf(bl_dot(s.light.direction, s.light.n)) > 0.05) CHECK_NEAR(first.t, s.light.distance, 1e-4);
    *direction = s.light.direction;
    return s.pdf > 0;
}

static float density(bl_vec3 direction, const void *user) {
    const viewpoint *v = user;
    bl_ray ray = {v->from, direction, INFINITY};
    bl_crossing crossing = bl_shape_intersect(v->shape, ray, 0);
    if (crossing.t == INFINITY) return 0;
    bl_surface s = bl_shape_surface(v->shape, ray, 0, crossing);
    return bl_shape_pdf(v->shape, v->from, (bl_light){direction, crossing.t, s.p, s.shading_normal, s.uv});
}

/* From the origin its cone ends at 30°, between two of the judge's bands. */
TEST(a_sphere_is_sampled_by_its_pdf_from_outside_and_inside) {
    CHECK(directions_fit((distribution){draw, density, &(viewpoint){load_ball(), 0}}));
    CHECK(directions_fit((distribution){draw, density, &(viewpoint){load_ball(), {0.3F, -0.4F, 2.5F}}}));
}

TEST(a_ray_meets_a_sphere_first_within_its_limit) {
    bl_shape ball = load_ball();
    CHECK_NEAR(bl_shape_intersect(ball, (bl_ray){0, {0, 0, 4}, 1}, 0).t, 0.25, 1e-6);
    CHECK_NEAR(bl_shape_intersect(ball, (bl_ray){{0, 0, 1.5F}, {0, 0, 1}, 9}, 0).t, 1.5, 1e-6);
    CHECK(bl_shape_intersect(ball, (bl_ray){0, {0, 0, 1}, 0.99F}, 0).t == INFINITY);
    CHECK(bl_shape_intersect(ball, (bl_ray){0, {0, 0, -1}, INFINITY}, 0).t == INFINITY);
    CHECK(bl_shape_intersect(ball, (bl_ray){{1.001F, 0, -1e4F}, {0, 0, 1}, INFINITY}, 0).t == INFINITY);
    CHECK(bl_shape_intersect(ball, (bl_ray){{0.999F, 0, -1e4F}, {0, 0, 1}, INFINITY}, 0).t < INFINITY);
}

TEST(a_sphere_lies_within_its_box) {
    bl_object *ball = stage_load("<shape type='sphere'><point name='center' value='1, 2, 3'/></shape>");
    const float *box = ball->plugin->outline(ball).boxes;
    for (int i = 0; i < 3; i++)
        CHECK(box[i] <= i && box[i] > i - 1e-4 && box[i + 3] >= i + 2 && box[i + 3] < i + 2.0001);
}
