#include "plugins/judge.h"

#include "plugins/alias.h"

#define TURNED \
    "<transform name='to_world'><rotate x='0.36' y='0.48' z='0.8' angle='50'/><scale value='3'/></transform>"

enum { WIDTH = 8, HEIGHT = 6 };

static bl_emitter load_sky(const float *pixels, const char *more) {
    return REFER(emitter, stage_load("<emitter type='envmap'>%s%s</emitter>",
                                     stage_picture(WIDTH, HEIGHT, 3, pixels), more));
}

/* Noise with black patches, and a sun at the seam. */
static const float *weather(void) {
    static float pixels[HEIGHT][WIDTH][3];
    uint64_t seed = 5;
    for (int i = 0; i < WIDTH * HEIGHT * 3; i++)
        pixels[i / 3 / WIDTH][i / 3 % WIDTH][i % 3] = i / 9 % 4 ? (float)test_uniform(&seed, 0, 1) : 0;
    pixels[2][0][1] = 20;
    return (const float *)pixels;
}

static bl_emission look(bl_emitter emitter, bl_vec3 direction) {
    return bl_emitter_meet(emitter, 0, (bl_light){.direction = direction, .distance = INFINITY});
}

static bool draw(bl_vec3 *direction, bl_vec3 u, const void *user) {
    bl_light_sample s = bl_emitter_draw(*(const bl_emitter *)user, 0, u.xy);
    *direction = s.light.direction;
    return s.pdf > 0;
}

static float density(bl_vec3 direction, const void *user) {
    return look(*(const bl_emitter *)user, direction).pdf;
}

static void check_sky(bl_emitter sky) {
    CHECK(directions_fit((distribution){draw, density, &sky}));
    uint64_t seed = 6;
    for (int i = 0; i < 500; i++) {
        bl_illumination lit = bl_emitter_illuminate(sky, 0, random3(&seed).xy);
        bl_emission met = look(sky, lit.sample.light.direction);
        CHECK(lit.sample.light.distance == INFINITY && !lit.sample.delta);
        CHECK_NEAR(bl_length(lit.sample.light.direction), 1, 1e-5);
        CHECK_NEAR(lit.sample.pdf, met.pdf, 1e-3);
        CHECK_NEAR3(lit.radiance, met.radiance, 1e-3);
        CHECK_NEAR3(bl_emitter_eval(sky, lit.sample.light), met.radiance, 0);
    }
}

TEST(skies_are_sampled_by_their_pdf) {
    static const float black[WIDTH * HEIGHT * 3];
    check_sky(REFER(emitter, stage_load("<emitter type='constant'/>")));
    check_sky(load_sky(weather(), ""));
    check_sky(load_sky(weather(), TURNED));
    check_sky(load_sky(weather(), "<boolean name='mis_compensation' value='true'/>"));
    check_sky(load_sky(black, ""));
    CHECK_NEAR(look(load_sky(black, ""), VEC(1, 0, 0)).pdf * 4 * M_PI, 1, 0.05);
}

/* So that its samples have next to no noise. */
TEST(an_envmap_is_sampled_in_proportion_to_its_luminance) {
    static float pixels[64][128];
    for (int i = 0; i < 64 * 128; i++) pixels[i / 128][i % 128] = i % 5 ? 0.1F : (float)(i % 97);
    bl_emitter sky =
        REFER(emitter, stage_load("<emitter type='envmap'>%s</emitter>", stage_picture(128, 64, 1, *pixels)));
    enum { DRAWS = 20000 };
    uint64_t seed = 7;
    double sum = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        bl_illumination lit = bl_emitter_illuminate(sky, 0, random3(&seed).xy);
        double weight = lit.radiance.y / lit.sample.pdf;
        sum += weight, squares += weight * weight;
    }
    CHECK(squares * DRAWS / (sum * sum) - 1 < 0.01);
}

TEST(an_envmap_lies_as_in_mitsuba) {
    const float *pixels = weather();
    bl_emitter sky = load_sky(pixels, "<float name='scale' value='2'/>");
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int x = 0; x < 2 * WIDTH; x++) {
            double theta = M_PI * y / (HEIGHT - 1), phi = M_PI * (x + 1) / WIDTH;
            const bl_float3 *row = (const bl_float3 *)pixels + y * WIDTH;
            bl_vec3 wanted = bl_vec3_of(row[x / 2]) + bl_vec3_of(row[(x + 1) / 2 % WIDTH]);
            CHECK_NEAR3(look(sky, VEC(sin(phi) * sin(theta), cos(theta), -cos(phi) * sin(theta))).radiance,
                        wanted, 1e-4);
        }
    CHECK(isfinite(look(sky, VEC(0, 1, 0)).pdf) && isfinite(look(sky, VEC(0, -1, 0)).pdf));
}

TEST(an_envmap_never_reads_its_margin) {
    bl_object *object =
        stage_load("<emitter type='envmap'>%s</emitter>", stage_picture(WIDTH, HEIGHT, 3, weather()));
    bl_float3 *texels = bl_object_slot(object, "data")->data;
    for (int y = 0; y < HEIGHT; y++) texels[y * (WIDTH + 2)].x = texels[y * (WIDTH + 2) + WIDTH + 1].x = NAN;
    uint64_t seed = 8;
    for (int i = 0; i < 1000; i++)
        CHECK(isfinite(look(REFER(emitter, object), bl_normalise(random3(&seed) - 0.5F)).radiance.x));
}

TEST(a_point_light_falls_off_with_the_square) {
    bl_emitter bulb =
        REFER(emitter, stage_load("<emitter type='point'><point name='position' value='1, 2, 3'/>"
                                  "<rgb name='intensity' value='25, 50, 0'/></emitter>"));
    bl_illumination lit = bl_emitter_illuminate(bulb, VEC(1, -1, -1), 0.5F);
    CHECK(lit.sample.delta && lit.sample.pdf == 1 && lit.sample.light.distance == 5);
    CHECK_NEAR3(lit.sample.light.direction, VEC(0, 0.6, 0.8), 1e-6);
    CHECK_NEAR3(lit.radiance, VEC(1, 2, 0), 1e-6);
    lit = bl_emitter_illuminate(bulb, VEC(1, 2, 3), 0.5F);
    CHECK(lit.sample.pdf == 0 && lit.radiance.x == 0);
}

TEST(a_directional_light_comes_from_against_its_direction) {
    bl_emitter sun =
        REFER(emitter, stage_load("<emitter type='directional'><float name='irradiance' value='3'/>"
                                  "<vector name='direction' value='0, -3, 4'/></emitter>"));
    bl_illumination lit = bl_emitter_illuminate(sun, 7, 0.5F);
    CHECK(lit.sample.delta && lit.sample.pdf == 1 && lit.sample.light.distance == INFINITY);
    CHECK_NEAR3(lit.sample.light.direction, VEC(0, 0.6, -0.8), 1e-6);
    CHECK_NEAR3(lit.radiance, 3, 0);
}

/* Of a shape of unit radiance, at a point whose normal is z. */
static double irradiance(const char *type, const char *properties, bl_vec3 from) {
    bl_object *shape = stage_load("<shape type='%s'>%s<emitter type='area'/></shape>", type, properties);
    bl_emitter lamp = REFER(emitter, shape->attached[BL_KIND_emitter]);
    enum { SIDE = 150 };
    double sum = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            bl_illumination lit = bl_emitter_illuminate(lamp, from, ((bl_vec2){x, y} + 0.5F) / SIDE);
            CHECK_NEAR(bl_emitter_meet(lamp, from, lit.sample.light).pdf, lit.sample.pdf, 0);
            if (lit.sample.pdf > 0)
                sum += lit.radiance.x * fmaxf(lit.sample.light.direction.z, 0) / lit.sample.pdf;
        }
    return sum / SIDE / SIDE;
}

TEST(area_lights_give_the_irradiance_of_their_closed_forms) {
    const char *flipped = "<boolean name='flip_normals' value='true'/>";
    double square = 4 / sqrt(5) * atan(1 / sqrt(5)); /* of side 2, from 2 along its axis */
    CHECK_NEAR(irradiance("rectangle", flipped, VEC(0, 0, -2)), square, 2e-3);
    CHECK_NEAR(irradiance("rectangle", "", VEC(0, 0, -2)), 0, 0);
    CHECK_NEAR(irradiance("cube", "", VEC(0, 0, -3)), square, 0.01);
    CHECK_NEAR(irradiance("cube", flipped, VEC(0.2, 0, -0.3)), M_PI, 0.01);
    CHECK_NEAR(irradiance("sphere", "", VEC(0, 0, -1.5)), M_PI / 2.25, 1e-3);
    CHECK_NEAR(irradiance("sphere", "", VEC(3, 0, -4)), M_PI / 25 * 0.8, 1e-4);
    CHECK_NEAR(irradiance("sphere", "", VEC(0, 0, -1e5)) * 1e10, M_PI, 1e-3);
    CHECK_NEAR(irradiance("sphere", flipped, VEC(0.3, 0.1, -0.4)), M_PI, 2e-3);
    CHECK_NEAR(irradiance("sphere", flipped, VEC(0, 0, -1)), M_PI, 2e-3);
}

TEST(an_area_light_reads_its_texture_at_the_sampled_point) {
    bl_object *shape = stage_load("<shape type='rectangle'><emitter type='area'>"
                                  "<texture type='checkerboard' name='radiance'/></emitter></shape>");
    uint64_t seed = 9;
    for (int i = 0; i < 200; i++) {
        bl_illumination lit =
            bl_emitter_illuminate(REFER(emitter, shape->attached[BL_KIND_emitter]), 1, random3(&seed).xy);
        CHECK_NEAR3(lit.radiance, lit.sample.light.p.x * lit.sample.light.p.y > 0 ? 0.4F : 0.2F, 0);
    }
}

TEST(an_alias_table_gives_each_item_its_weight) {
    enum { MOST = 300 };
    uint64_t seed = 10;
    for (uint32_t count = 1; count <= MOST; count += 1 + count / 8) {
        float weights[MOST];
        bl_alias rows[MOST];
        double total = 0, chances[MOST] = {0};
        for (uint32_t i = 0; i < count; i++)
            total += weights[i] = i % 3 == 1 ? 0 : (float)exp(test_uniform(&seed, -8, 8) * (count % 2));
        CHECK_OK(bl_alias_build(rows, weights, count));
        for (uint32_t i = 0; i < count; i++)
            chances[i] += rows[i].share, chances[rows[i].other] += 1 - rows[i].share;
        for (uint32_t i = 0; i < count; i++)
            CHECK_NEAR(chances[i], weights[i] * count / total, weights[i] ? 1e-6 : 0);
    }
    bl_alias row;
    CHECK_FAILS(bl_alias_build(&row, &(float){INFINITY}, 1), BL_INVALID, "too large");
}
