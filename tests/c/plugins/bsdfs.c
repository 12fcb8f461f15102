#include "plugins/judge.h"

#include "plugins/fresnel.h"

#include <complex.h>
#include <string.h>

#define RGB(name, value) "<rgb name='" name "' value='" value "'/>"
#define PLASTIC(more) "<bsdf type='plastic'>" RGB("diffuse_reflectance", "0.9, 0.3, 0") more "</bsdf>"
#define DIFFUSE "<bsdf type='diffuse'>" RGB("reflectance", "0.2, 0, 0.7") "</bsdf>"

static const char *const examples[] = {
    DIFFUSE,
    "<bsdf type='conductor'>" RGB("eta", "0.2, 0.9, 1.1") RGB("k", "3.9, 2.4, 2.2") "</bsdf>",
    "<bsdf type='dielectric'>" RGB("specular_transmittance", "0.5, 0, 1") "</bsdf>",
    PLASTIC(""),
    PLASTIC("<boolean name='nonlinear' value='true'/>" RGB("specular_reflectance", "0.1, 0.5, 1")),
    PLASTIC("<float name='int_ior' value='0.8'/>"),
    "<bsdf type='twosided'>" PLASTIC("") "</bsdf>",
    "<bsdf type='twosided'>" DIFFUSE PLASTIC("") "</bsdf>",
};
static const float cosines[] = {1, 0.7F, 0.05F, -0.4F, -0.95F};

static bl_bsdf load(const char *xml) { return REFER(bsdf, stage_load("%s", xml)); }

static bl_hit hit_at(float cosine) {
    float sine = sqrtf(1 - cosine * cosine);
    return (bl_hit){.wi = {0.6F * sine, -0.8F * sine, cosine}};
}

typedef struct shading {
    bl_bsdf bsdf;
    bl_hit hit;
} shading;

static bool draw(bl_vec3 *wo, bl_vec3 u, const void *user) {
    const shading *at = user;
    bl_bsdf_sample s = bl_bsdf_draw(at->bsdf, at->hit, u);
    *wo = s.wo;
    return s.pdf > 0 && !s.delta;
}

static float density(bl_vec3 wo, const void *user) {
    const shading *at = user;
    return bl_bsdf_eval(at->bsdf, at->hit, wo).pdf;
}

static float twisted_density(bl_vec3 wo, const void *user) { return density(wo, user) * (1 + 0.1F * wo.x); }

TEST(every_bsdf_has_an_example) {
    for (const bl_plugin *const *p = bl_plugins; *p; p++) {
        bool found = (*p)->kind != BL_KIND_bsdf;
        for (size_t i = 0; i < BL_COUNT(examples); i++) found |= strstr(examples[i], (*p)->name) != NULL;
        if (!found) FAIL("%s has none", (*p)->name);
    }
}

TEST(bsdf_samples_follow_the_pdf) {
    for (size_t i = 0; i < BL_COUNT(examples); i++)
        for (int side = 0; side < 2; side++) {
            shading at = {load(examples[i]), hit_at(side ? -0.4F : 0.8F)};
            if (!directions_fit((distribution){draw, density, &at})) FAIL("%s, side %d", examples[i], side);
        }
}

TEST(the_judge_sees_a_pdf_that_is_a_tenth_off) {
    shading at = {load(DIFFUSE), hit_at(0.8F)};
    CHECK(!directions_fit((distribution){draw, twisted_density, &at}));
}

static void check_methods_agree(bl_bsdf bsdf, bl_hit hit, bl_vec3 wo, bl_vec3 u) {
    bl_bsdf_sample s = bl_bsdf_draw(bsdf, hit, u);
    bl_bsdf_value towards = bl_bsdf_eval(bsdf, hit, wo);
    bl_scattering both = bl_bsdf_scatter(bsdf, hit, wo, u);
    bl_responses responses = bl_bsdf_respond(bsdf, hit, wo, u);
    CHECK_NEAR3(both.light.value, towards.value, 0);
    CHECK_NEAR3(responses.light, towards.value, 0);
    CHECK(both.light.pdf == towards.pdf && both.next.pdf == s.pdf);
    if (s.pdf == 0) return;
    CHECK_NEAR3(both.next.wo, s.wo, 0);
    CHECK_NEAR(bl_length(s.wo), 1, 1e-5);
    CHECK_NEAR3(responses.next / s.pdf, s.weight, 1e-5);
    if (s.delta) return;
    bl_bsdf_value along = bl_bsdf_eval(bsdf, hit, s.wo);
    CHECK_NEAR(along.pdf / s.pdf, 1, 1e-5);
    CHECK_NEAR3(along.value / along.pdf, s.weight, 1e-5);
}

TEST(a_weight_is_the_value_over_the_pdf_in_every_method) {
    uint64_t seed = 2;
    for (size_t i = 0; i < BL_COUNT(examples); i++) {
        bl_bsdf bsdf = load(examples[i]);
        for (size_t n = 0; n < 1000; n++) {
            bl_vec3 wo = bl_normalise(random3(&seed) - 0.5F);
            check_methods_agree(bsdf, hit_at(cosines[n % BL_COUNT(cosines)]), wo, random3(&seed));
        }
    }
}

TEST(reflection_is_reciprocal) {
    for (size_t i = 0; i < BL_COUNT(examples); i++) {
        bl_bsdf bsdf = load(examples[i]);
        bl_hit a = hit_at(0.9F), b = hit_at(0.3F);
        CHECK_NEAR3(bl_bsdf_eval(bsdf, a, b.wi).value / b.wi.z, bl_bsdf_eval(bsdf, b, a.wi).value / a.wi.z,
                    1e-5);
    }
}

/* The part of the power that leaves again. */
static double albedo(bl_bsdf bsdf, float cosine) {
    enum { DRAWS = 40000 };
    uint64_t seed = 3;
    double sum = 0;
    for (int i = 0; i < DRAWS; i++) {
        bl_vec3 u = random3(&seed);
        u.x = ((float)i + 0.5F) / DRAWS;
        bl_bsdf_sample s = bl_bsdf_draw(bsdf, hit_at(cosine), u);
        if (s.pdf > 0) sum += s.weight.x * s.eta * s.eta;
    }
    return sum / DRAWS;
}

TEST(white_surfaces_neither_make_nor_lose_energy) {
    CHECK_NEAR(albedo(load("<bsdf type='diffuse'>" RGB("reflectance", "1") "</bsdf>"), 0.3F), 1, 1e-5);
    for (size_t i = 0; i < BL_COUNT(cosines); i++) {
        CHECK_NEAR(albedo(load("<bsdf type='dielectric'/>"), cosines[i]), 1, 1e-5);
        CHECK_NEAR(albedo(load("<bsdf type='conductor'/>"), cosines[i]), cosines[i] > 0, 1e-5);
    }
    /* Mitsuba's fit for the coat is up to 3% off between 1.9 and 2.5. */
    static const double coats[][2] = {{0.7, 0.01}, {1, 1e-3},   {1.49, 0.01}, {1.9, 0.03},
                                      {2.5, 0.06}, {2.6, 0.01}, {5, 0.01}};
    for (size_t i = 0; i < BL_COUNT(coats); i++) {
        bl_object *plastic = stage_load("<bsdf type='plastic'><float name='int_ior' value='%g'/>" RGB(
                                            "diffuse_reflectance", "1") "</bsdf>",
                                        coats[i][0]);
        CHECK_NEAR(albedo(REFER(bsdf, plastic), 0.9F), 1, coats[i][1]);
    }
}

TEST(a_black_lobe_is_still_sampled) {
    bl_hit hit = hit_at(1);
    bl_bsdf black = load("<bsdf type='diffuse'>" RGB("reflectance", "0") "</bsdf>");
    CHECK_NEAR(bl_bsdf_eval(black, hit, hit.wi).pdf, 1 / M_PI, 1e-6);
    black = load("<bsdf type='plastic'>" RGB("diffuse_reflectance", "0") "</bsdf>");
    CHECK(bl_bsdf_eval(black, hit, hit.wi).pdf > 0.1);
    black = load(PLASTIC(RGB("specular_reflectance", "0")));
    bl_bsdf_sample s = bl_bsdf_draw(black, hit, (bl_vec3)0.001F);
    CHECK(s.delta && s.pdf > 0.001);
}

/* From the amplitudes, in complex arithmetic. */
static double fresnel(double c, double complex index) {
    double complex t = csqrt(1 - (1 - c * c) / (index * index));
    return (pow(cabs((c - index * t) / (c + index * t)), 2) +
            pow(cabs((index * c - t) / (index * c + t)), 2)) /
           2;
}

TEST(fresnel_terms_match_the_complex_amplitudes) {
    uint64_t seed = 4;
    for (int i = 0; i < 2000; i++) {
        bl_vec3 u = random3(&seed);
        float c = 0.01F + 0.99F * u.x, eta = 0.05F + 3 * u.y, k = 5 * u.z * u.z;
        CHECK_NEAR(bl_fresnel(c, eta), fresnel(c, eta), 2e-4);
        CHECK_NEAR(bl_fresnel_conductor(c, eta, k), fresnel(c, eta + k * I), 1e-4);
    }
    CHECK(bl_fresnel(0, 1) == 1 && bl_fresnel(0, 0.5F) == 1);
    CHECK(isfinite(bl_fresnel_conductor(1, 0, 0)) && isfinite(bl_fresnel_conductor(0, 1, 0)));
}

/* At normal incidence R = ((η - 1)² + k²) / ((η + 1)² + k²), whose slope at a mirror is -2. */
TEST(a_mirror_is_smooth_in_its_index) {
    float step = 1e-3F;
    CHECK_NEAR((bl_fresnel_conductor(1, step, 1) - bl_fresnel_conductor(1, -step, 1)) / (2 * step), -2, 1e-3);
}

TEST(glass_obeys_snell_and_reflects_totally) {
    bl_bsdf glass = load("<bsdf type='dielectric'><string name='int_ior' value='Water'/>"
                         "<string name='ext_ior' value='vacuum'/></bsdf>");
    bl_hit hit = hit_at(0.6F);
    bl_bsdf_sample in = bl_bsdf_draw(glass, hit, (bl_vec3)0.99F);
    CHECK_NEAR3(in.wo, VEC(-hit.wi.x / 1.333, -hit.wi.y / 1.333, -sqrt(1 - pow(0.8 / 1.333, 2))), 1e-6);
    CHECK_NEAR(in.pdf, 1 - fresnel(0.6, 1.333), 1e-6);
    CHECK_NEAR(in.eta, 1.333, 1e-6);
    CHECK_NEAR3(bl_bsdf_draw(glass, (bl_hit){.wi = in.wo}, (bl_vec3)0.99F).wo, hit.wi, 1e-6);
    bl_bsdf_sample trapped = bl_bsdf_draw(glass, hit_at(-0.6F), (bl_vec3)(1 - 0x1p-24F));
    CHECK(trapped.pdf == 1 && trapped.wo.z == -0.6F && trapped.eta == 1);
}

TEST(twosided_shows_each_side_its_own_bsdf) {
    bl_bsdf both = load("<bsdf type='twosided'>" DIFFUSE "<bsdf type='diffuse'/></bsdf>");
    bl_vec3 up = {0, 0, 1};
    CHECK_NEAR3(bl_bsdf_eval(both, hit_at(0.5F), up).value * BL_PI, VEC(0.2, 0, 0.7), 1e-6);
    CHECK_NEAR3(bl_bsdf_eval(both, hit_at(-0.5F), -up).value * BL_PI, 0.5F, 1e-6);
    CHECK_NEAR3(bl_bsdf_eval(both, hit_at(-0.5F), up).value, 0, 0);
    CHECK_NEAR3(bl_bsdf_eval(load(DIFFUSE), hit_at(-0.5F), -up).value, 0, 0);
}
