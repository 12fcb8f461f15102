#include "render/scene_support.h"

#include "base/text.h"

static void check_keys(const bl_scene *scene, const char *wanted) {
    bl_text keys = {0};
    for (size_t i = 0; i < bl_scene_param_count(scene); i++) {
        bl_param param;
        CHECK_OK(bl_scene_param(&param, scene, i));
        bl_text_printf(&keys, "%s%s ", param.key, param.refusal ? "" : "*");
    }
    assert_string_equal(keys.data, wanted);
    bl_text_clear(&keys);
}

#define SENSOR_KEYS(name) \
    name ".film.size " name ".film.crop_size " name ".film.crop_offset " name ".near_clip " name \
         ".far_clip " name ".shutter_open " name ".shutter_open_time " name ".x_fov* " name \
         ".principal_point_offset_x* " name ".principal_point_offset_y* " name ".to_world* "
#define MESH_KEYS(name) \
    name ".silhouette_sampling_weight " name ".faces " name ".vertex_positions* " name \
         ".vertex_normals* " name ".vertex_texcoords* "

/* A star marks those with a gradient. */
TEST(keys_are_those_of_mitsuba) {
    bl_scene *scene = scene_of(scene_of_everything);
    /* clang-format off */
    check_keys(scene,
        SENSOR_KEYS("camera")
        "photo.data* photo.to_uv tiles.to_uv tiles.color1.value* lino.eta red.reflectance.value* "
        "fold.emitter.sampling_weight fold.emitter.radiance.value* " MESH_KEYS("fold")
        "lamp.bsdf.reflectance.value* lamp.emitter.sampling_weight lamp.emitter.radiance.value* "
        "lamp.silhouette_sampling_weight lamp.to_world* ball.bsdf.eta* ball.silhouette_sampling_weight "
        "ball.to_world* sky.sampling_weight sky.scale* sky.data* sky.to_world* "
        "bulb.sampling_weight bulb.position* bulb.intensity.value* "
        "sun.sampling_weight sun.to_world* sun.irradiance.value* " SENSOR_KEYS("sensor_0")
        "shape_0.bsdf.brdf_1.eta.value* shape_0.bsdf.brdf_1.k.value* "
        "shape_0.bsdf.brdf_1.specular_reflectance.value* " MESH_KEYS("shape_0"));
    /* clang-format on */
    bl_scene_release(scene);
}

TEST(a_key_is_the_first_named_path_and_never_another_objects) {
    bl_scene *scene =
        scene_of("<shape type='sphere'><ref id='late'/></shape><bsdf type='diffuse' id='late'/>"
                 "<bsdf type='diffuse' id='shape_0'/><ref id='shape_0'/>"
                 "<shape type='sphere' id='a'/><bsdf type='diffuse' id='a.bsdf'/><ref id='a'/>");
    check_keys(scene, "late.reflectance.value* shape_0.reflectance.value* a.bsdf_1.reflectance.value* "
                      "a.silhouette_sampling_weight a.to_world* a.bsdf.reflectance.value* "
                      "shape_0_1.silhouette_sampling_weight shape_0_1.to_world* ");
    CHECK(scene->shapes.count == 2);
    size_t found = 0;
    bl_param param;
    CHECK_FAILS(bl_scene_find_param(&found, scene, "a.to_wrld"), BL_INVALID, "nearest is \"a.to_world\"");
    CHECK_FAILS(bl_scene_param(&param, scene, 8), BL_INVALID, "has 8");
    bl_scene_release(scene);
}

TEST(parameters_have_shapes_and_ranges) {
    static const struct {
        const char *key;
        uint32_t rank;
        size_t shape[BL_MAX_RANK], count;
        float low, high;
        bool integer;
    } cases[] = {{"red.reflectance.value", 1, {3}, 3, 0, 1, false},
                 {"lamp.emitter.radiance.value", 0, {0}, 1, 0, INFINITY, false},
                 {"photo.data", 3, {3, 4, 3}, 36, 0, 1, false},
                 {"photo.to_uv", 2, {3, 3}, 9, -INFINITY, INFINITY, false},
                 {"tiles.color1.value", 0, {0}, 1, 0, 1, false},
                 {"sky.data", 3, {3, 6, 3}, 54, 0, INFINITY, false},
                 {"ball.to_world", 2, {4, 4}, 16, -INFINITY, INFINITY, false},
                 {"fold.faces", 1, {6}, 6, -INFINITY, INFINITY, true},
                 {"camera.film.size", 1, {2}, 2, 1, 65536, true}};
    bl_scene *scene = scene_of(scene_of_everything);
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        bl_param p = scene_param(scene, cases[i].key);
        if (p.rank != cases[i].rank || memcmp(p.shape, cases[i].shape, sizeof p.shape) != 0 ||
            p.count != cases[i].count || p.low != cases[i].low || p.high != cases[i].high ||
            p.integer != cases[i].integer)
            FAIL("%s", p.key);
    }
    bl_scene_release(scene);
}

TEST(a_shared_texture_suits_all_its_uses) {
    bl_scene *scene = scene_of("<texture type='uniform' id='t'><float name='value' value='1'/></texture>"
                               "<bsdf type='diffuse'><ref name='reflectance' id='t'/></bsdf>"
                               "<emitter type='constant'><ref name='radiance' id='t'/></emitter>");
    CHECK(scene_param(scene, "t.value").low == 0 && scene_param(scene, "t.value").high == 1);
    bl_scene_release(scene);
}

TEST(defaults_are_those_of_mitsuba) {
    bl_scene *scene = scene_of(scene_of_everything);
    bl_view v = bl_view_of(scene->views.items[1]);
    CHECK(v.size[0] == 768 && v.crop_size[1] == 576 && v.samples == 4 && v.half && !v.alpha);
    CHECK(v.filter_radius == 0.5 && bl_view_of(scene->views.items[0]).filter_radius == 2);
    CHECK(!strcmp(scene->integrator->plugin->name, "path"));
    CHECK(fabs(*scene_floats(scene, "sensor_0.x_fov") - 38.1848) < 1e-4);
    CHECK(*scene_floats(scene, "lamp.bsdf.reflectance.value") == 0);
    CHECK(fabs(*scene_floats(scene, "lino.eta") - 1.4895873) < 1e-6);
    CHECK(scene_floats(scene, "ball.to_world")[5] == 2 && scene_floats(scene, "ball.to_world")[11] == 3);
    CHECK(scene_floats(scene, "bulb.position")[0] == 4);
    bl_scene_release(scene);
}

TEST(lights_are_listed_with_their_shapes) {
    bl_scene *scene = scene_of(scene_of_everything);
    CHECK(scene->shapes.count == 4 && scene->lights.count == 5 && scene->environment == 2);
    CHECK(scene->shapes.items[1].light == 1 && scene->shapes.items[2].light == UINT32_MAX);
    CHECK(bl_object_slot(scene->lights.items[1].emitter, "shape")->child == scene->shapes.items[1].shape);
    CHECK(scene->shapes.items[0].shape->plugin->ir == scene->shapes.items[2].shape->plugin->ir);
    bl_scene_release(scene);
}

TEST(a_view_takes_its_film_and_sampler) {
    bl_scene *scene = scene_of(
        "<sensor type='perspective'><sampler type='independent'><integer name='sample_count' value='9'/>"
        "<integer name='seed' value='4000000000'/></sampler><film type='hdrfilm'>"
        "<integer name='crop_width' value='10'/><integer name='crop_offset_x' value='3'/>"
        "<string name='pixel_format' value='luminance_alpha'/>"
        "<string name='component_format' value='float32'/>"
        "<boolean name='sample_border' value='true'/></film></sensor>");
    bl_view v = bl_view_of(scene->views.items[0]);
    CHECK(v.samples == 9 && v.seed == 4000000000 && v.crop_size[0] == 10 && v.crop_offset[0] == 3);
    CHECK(v.colours == BL_COLOURS_LUMINANCE && v.alpha && !v.half && v.sample_border);
    bl_scene_release(scene);
}

TEST(a_number_is_a_grey_but_for_a_light) {
    bl_scene *scene =
        scene_of("<bsdf type='diffuse' id='a'><spectrum name='reflectance' value='0.25'/></bsdf>"
                 "<emitter type='point' id='b'><integer name='intensity' value='3'/></emitter>"
                 "<emitter type='point' id='c'><spectrum name='intensity' value='3'/></emitter>");
    CHECK(scene_param(scene, "a.reflectance.value").count == 1 &&
          scene_floats(scene, "b.intensity.value")[2] == 3);
    const float *pink = scene_floats(scene, "c.intensity.value");
    CHECK(fabs(pink[0] - 3.61438) + fabs(pink[1] - 2.84487) + fabs(pink[2] - 2.72675) < 2e-5);
    bl_scene_release(scene);
}

#define SPHERE(inside) "<shape type='sphere'>" inside "</shape>"
#define SENSOR(inside) "<sensor type='perspective'>" inside "</sensor>"
#define BSDF(type, inside) "<bsdf type='" type "'>" inside "</bsdf>"
#define EMITTER(type, inside) "<emitter type='" type "'>" inside "</emitter>"
#define P(kind, name, value) "<" kind " name='" name "' value='" value "'/>"
#define SCALED(by) "<transform name='to_world'><scale value='" by "'/></transform>"

typedef struct bad_scene {
    const char *body, *words;
} bad_scene;

/* Each is at fault on line 3. */
static void check_refused(const bad_scene *scenes, size_t count, bl_status status) {
    for (size_t i = 0; i < count; i++) {
        bl_scene *scene = NULL;
        CHECK_FAILS(scene_load_file(&scene, scene_write(scenes[i].body), NULL), status, scenes[i].words);
        if (scene || !strstr(bl_last_error(), "scene.xml:3: ")) FAIL("%s", bl_last_error());
    }
}

TEST(a_bad_scene_names_the_place_the_cause_and_the_nearest_name) {
    static const bad_scene scenes[] = {
        {"\n<shape type='sphear'/>", "unknown shape \"sphear\"; the nearest is \"sphere\""},
        {SPHERE("\n" P("float", "radios", "2")), "no property \"radios\"; the nearest is \"radius\""},
        {"<shape type='obj'>\n" P("string", "filenam", "a") "</shape>", "the nearest is \"filename\""},
        {"\n<shape type='obj'/>", "needs the property \"filename\""},
        {"\n<texture type='uniform'/>", "needs the property \"value\""},
        {SPHERE("\n" P("string", "radius", "2")), "\"radius\" has the wrong type: it is <string>"},
        {SPHERE("\n" P("float", "radius", "1e39")), "no finite float"},
        {"\n" SPHERE(P("float", "radius", "0")), "no volume"},
        {SPHERE("\n" P("integer", "flip_normals", "1")), "must be <boolean>"},
        {SPHERE(BSDF("diffuse", "") "\n" BSDF("diffuse", "")), "only one bsdf"},
        {SPHERE("\n<film type='hdrfilm'/>"), "no use for this film"},
        {SPHERE("\n" EMITTER("point", "")), "cannot belong to a shape"},
        {SPHERE("\n<transform name='to_world'><matrix value='1 0 0 0 0 1 0 0 0 0 1 0 0 0 1 1'/></transform>"),
         "affine"},
        {"\n" EMITTER("area", ""), "must belong to a shape"},
        {"<emitter type='area' id='a'/>" SPHERE("<ref id='a'/>") "\n" SPHERE("<ref id='a'/>"),
         "only one shape"},
        {"\n<shape type='cube'>" SCALED("0") EMITTER("area", "") "</shape>", "area 0 cannot emit"},
        {EMITTER("constant", "") "\n" EMITTER("envmap", PICTURE), "only one environment"},
        {EMITTER("constant", "\n<texture type='checkerboard' name='radiance'/>"), "needs one colour"},
        {EMITTER("point", P("point", "position", "1") "\n" SCALED("1")), "not both"},
        {EMITTER("point", "\n" P("float", "sampling_weight", "-1")), "must lie in [0, inf]"},
        {"\n" EMITTER("envmap", PICTURE SCALED("1, 0, 1")), "singular"},
        {"\n" EMITTER("point", P("float", "sampling_weight", "0")), "every light is zero"},
        {"\n" EMITTER("directional", P("vector", "direction", "0")), "direction is zero"},
        {BSDF("diffuse", "\n" P("rgb", "reflectance", "0, 2, 0")), "must lie in [0, 1]"},
        {BSDF("diffuse", "\n" P("boolean", "reflectance", "true")), "must be <rgb>"},
        {BSDF("diffuse", "\n<texture type='checkerboard' name='albedo'/>"), "nearest is \"reflectance\""},
        {BSDF("dielectric", "\n" P("string", "int_ior", "dimond")), "the nearest is \"diamond\""},
        {BSDF("plastic", "\n" P("float", "ext_ior", "0")), "must be positive"},
        {"\n" BSDF("twosided", BSDF("dielectric", "")), "lets light through"},
        {"\n" BSDF("twosided", ""), "lacks the BSDF"},
        {"<texture type='bitmap'>" PICTURE "\n" P("string", "wrap_mode", "clam") "</texture>",
         "nearest is \"clamp\""},
        {"\n<texture type='bitmap'>" MESH "</texture>", "mesh.obj"},
        {"\n<shape type='ply'>" MESH "</shape>", "mesh.obj"},
        {SENSOR("\n" P("float", "fov", "180")), "between 0 and 180"},
        {SENSOR("\n" P("string", "focal_length", "5cm")), "5cm"},
        {SENSOR("\n" P("string", "fov_axis", "y")), "needs \"fov\""},
        {"\n" SENSOR(SCALED("2")), "must not scale"},
        {"\n" SENSOR(P("float", "far_clip", "0.001")), "must be less than"},
        {SENSOR("\n<film type='hdrfilm'>" P("integer", "crop_offset_x", "1") "</film>"), "leaves the film"},
        {SENSOR("<film type='hdrfilm'>\n" P("integer", "width", "0") "</film>"), "\"width\" is 0"},
        {SENSOR("<sampler type='independent'>\n" P("integer", "sample_count", "0") "</sampler>"), "is 0"},
        {"<integrator type='path'>\n" P("integer", "max_depth", "-2") "</integrator>", "\"max_depth\" is -2"},
        {"<integrator type='path'/>\n<integrator type='prb'/>", "only one integrator"},
        {"\n" P("float", "fov", "2"), "no property \"fov\""},
    };
    check_refused(scenes, BL_COUNT(scenes), BL_INVALID);
    check_refused(
        &(bad_scene){"<shape type='obj'>\n" P("string", "filename", "absent.obj") "</shape>", "absent.obj"},
        1, BL_IO);
}

TEST(what_only_mitsuba_has_is_refused_by_name) {
    static const bad_scene scenes[] = {
        {"\n" BSDF("measured", ""), "\"measured\" is not supported"},
        {"\n<shape type='ellipsoids'/>", "\"ellipsoids\" is not supported"},
        {"\n<integrator type='volprim_rf_basic'/>", "\"volprim_rf_basic\" is not supported"},
        {"<integrator type='path'>\n" P("float", "timeout", "3") "</integrator>", "timeout"},
        {SENSOR("<film type='hdrfilm'>\n" P("string", "component_format", "uint32") "</film>"), "uint32"},
    };
    check_refused(scenes, BL_COUNT(scenes), BL_UNSUPPORTED);
    bl_scene *scene = NULL;
    const char *path = scene_write("");
    CHECK_FAILS(scene_load_file(&scene, path, &(bl_load_options){.variant = "scalar_rgb_quadruple"}),
                BL_UNSUPPORTED, "scalar_rgb_quadruple");
    CHECK_FAILS(scene_load_file(&scene, path, &(bl_load_options){.variant = "lvm_ad_rgb"}), BL_UNSUPPORTED,
                "such as llvm_ad_rgb");
    CHECK_OK(scene_load_file(&scene, path, &(bl_load_options){.variant = "llvm_ad_rgb"}));
    bl_scene_release(scene);
}

TEST(an_integrator_may_say_how_mitsuba_should_divide_its_work) {
    bl_scene_release(scene_of("<integrator type='prb'><integer name='block_size' value='32'/>"
                              "<integer name='samples_per_pass' value='4'/></integrator>"));
}

TEST(a_file_must_hold_a_scene_and_finite_texels) {
    bl_scene *scene = NULL;
    CHECK_FAILS(scene_load_file(&scene, test_write("a.xml", "<bsdf version='3.0.0' type='diffuse'/>"), NULL),
                BL_INVALID, "not a scene");
    CHECK_OK(bl_image_write(&(bl_image){2, 1, 1, .pixels = (float[]){0, NAN}}, test_path("nan.exr")));
    CHECK_FAILS(
        scene_load_file(&scene, scene_write(EMITTER("envmap", P("string", "filename", "nan.exr"))), NULL),
        BL_INVALID, "nan.exr: the pixel at (1, 0)");
}

TEST(a_tree_that_doubles_at_each_level_is_refused) {
    bl_text text = {0};
    bl_text_printf(&text, "<texture type='checkerboard' id='t0'/>");
    for (int i = 1; i < 50; i++)
        bl_text_printf(&text,
                       "<texture type='checkerboard' id='t%d'><ref name='color0' id='t%d'/>"
                       "<ref name='color1' id='t%d'/></texture>",
                       i, i - 1, i - 1);
    bl_scene *scene = NULL;
    CHECK_FAILS(scene_load_file(&scene, scene_write(text.data), NULL), BL_UNSUPPORTED,
                "more than 256 objects");
    bl_text_clear(&text);
}

static bl_status load_and_release(void *path) {
    bl_scene *scene = NULL;
    bl_status status = scene_load_file(&scene, path, NULL);
    bl_scene_release(scene);
    return status;
}

TEST(loading_survives_any_failed_allocation) {
    scene_fail_each_allocation(load_and_release, (void *)scene_write(scene_of_everything));
}
