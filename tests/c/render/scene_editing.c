#include "render/scene_support.h"

#define MOVED(x) FLOATS(1, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)

TEST(an_edit_reaches_all_that_is_derived_from_it) {
    bl_scene *scene = scene_of(scene_of_everything);
    const struct bl_geometry *geometry = scene->geometry;
    float texels[36];
    for (size_t i = 0; i < BL_COUNT(texels); i++) texels[i] = 0.8F;
    CHECK_OK(scene_set(scene, "photo.data", texels));
    CHECK(scene_floats(scene, "photo.data")[35] == 0.8F);
    CHECK(fabs(scene_derived(scene, "lino.eta", "preference") - 1 / (1 + (0.8 + 0.2) / 2)) < 1e-6);
    CHECK_OK(scene_set(scene, "ball.bsdf.eta", FLOATS(2)));
    CHECK(scene_derived(scene, "ball.bsdf.eta", "inverse_eta") == 0.5);
    CHECK_OK(scene_set(scene, "bulb.sampling_weight", FLOATS(7)));
    CHECK(scene->lights.items[3].weight == 7 && scene->geometry == geometry);
    bl_scene_release(scene);
}

TEST(an_envmap_keeps_its_table_until_its_texels_change) {
    bl_scene *scene = scene_of("<emitter type='envmap' id='sky'>" PICTURE "</emitter>");
    const bl_slot *table = bl_object_slot(scene->lights.items[0].emitter, "choices");
    const void *before = table->data;
    CHECK_OK(scene_set(scene, "sky.scale", FLOATS(0)));
    CHECK(table->data == before);
    float texels[3][6][3] = {[1][1] = {1, 1, 1}, [1][0] = {5, 5, 5}};
    CHECK_OK(scene_set(scene, "sky.data", texels));
    const float *row = scene_floats(scene, "sky.data") + 18;
    CHECK(table->data != before && row[0] == 0 && row[15] == 1);
    bl_scene_release(scene);
}

static float rightmost(const bl_scene *scene, uint32_t shape) {
    const bl_object *object = scene->shapes.items[shape].shape;
    bl_outline o = object->plugin->outline(object);
    float x = o.boxes ? o.boxes[3] : -INFINITY;
    for (size_t i = 0; i < o.vertex_count; i++) x = fmaxf(x, o.positions[3 * i]);
    return x;
}

TEST(moving_a_shape_renews_its_normals_its_area_and_the_geometry) {
    bl_scene *scene = scene_of(scene_of_everything);
    const struct bl_geometry *geometry = scene->geometry;
    CHECK_OK(scene_set(scene, "lamp.to_world", MOVED(5)));
    CHECK(rightmost(scene, 1) == 6 && scene->geometry != geometry);
    CHECK_OK(scene_set(scene, "ball.to_world", MOVED(8)));
    CHECK(fabsf(rightmost(scene, 3) - 9) < 1e-4);
    CHECK_OK(scene_set(scene, "fold.vertex_positions", FLOATS(0, 0, 0, 2, 0, 0, 0, 2, 0, -2, 0, 0)));
    CHECK(scene_derived(scene, "fold.faces", "area") == 4);
    for (int i = 0; i < 4; i++) CHECK(scene_floats(scene, "fold.vertex_normals")[3 * i + 2] == 1);
    CHECK_OK(scene_set(scene, "fold.faces", WORDS(0, 2, 1, 0, 3, 2)));
    CHECK(scene_floats(scene, "fold.vertex_normals")[2] == -1);
    bl_scene_release(scene);
}

TEST(a_new_film_size_resets_the_crop_and_keeps_the_width_of_the_view) {
    bl_scene *scene = scene_of(scene_of_everything);
    float fov = *scene_floats(scene, "camera.x_fov");
    CHECK_OK(scene_set(scene, "camera.film.crop_size", WORDS(10, 10)));
    CHECK_OK(scene_set(scene, "camera.film.crop_offset", WORDS(5, 6)));
    bl_view view = bl_view_of(scene->views.items[0]);
    CHECK(view.crop_size[0] == 10 && view.crop_offset[1] == 6);
    CHECK_OK(scene_set(scene, "camera.film.size", WORDS(40, 80)));
    view = bl_view_of(view.sensor);
    CHECK(view.size[1] == 80 && view.crop_size[0] == 40 && view.crop_offset[1] == 0);
    const uint32_t *size = bl_object_words(view.sensor, "film_size");
    CHECK(*scene_floats(scene, "camera.x_fov") == fov && size[1] == 2 * size[0]);
    bl_scene_release(scene);
}

TEST(a_rejected_edit_changes_nothing) {
    const struct {
        const char *key, *words;
        const void *values;
    } cases[] = {
        {"red.reflectance.value", "not finite", FLOATS(0, NAN, 0)},
        {"photo.data", "value 35 is inf", (float[36]){[35] = INFINITY}},
        {"lino.eta", "must lie in", FLOATS(-1)},
        {"camera.near_clip", "must be less than", FLOATS(1e6)},
        {"camera.x_fov", "between 0 and 180", FLOATS(200)},
        {"camera.film.size", "must lie in", WORDS(4, UINT32_MAX)},
        {"camera.film.crop_offset", "leaves the film", WORDS(1, 0)},
        {"fold.faces", "uses vertex 4 of 4", WORDS(0, 1, 2, 0, 2, 4)},
        {"fold.vertex_positions", "cannot emit", (float[12]){0}},
        {"lamp.to_world", "cannot emit", (float[16]){[15] = 1}},
        {"lamp.to_world", "affine", (float[16]){0}},
        {"ball.to_world", "no volume", (float[16]){[15] = 1}},
        {"sky.to_world", "singular", (float[16]){[0] = 1, [15] = 1}},
    };
    bl_scene *scene = scene_of(scene_of_everything);
    uint64_t before = scene_hash(scene);
    for (size_t i = 0; i < BL_COUNT(cases); i++) {
        const void *values = scene_param(scene, cases[i].key).values;
        CHECK_FAILS(scene_set(scene, cases[i].key, cases[i].values), BL_INVALID, cases[i].words);
        CHECK(strstr(bl_last_error(), cases[i].key));
        CHECK(scene_hash(scene) == before && scene_param(scene, cases[i].key).values == values);
    }
    CHECK_FAILS(bl_scene_set_param(scene, 0, WORDS(1, 1, 1), 3), BL_INVALID, "has 2 values, not 3");
    CHECK_FAILS(bl_scene_set_param(scene, SIZE_MAX, WORDS(1), 1), BL_INVALID, "no parameter");
    CHECK_OK(bl_scene_save(scene, test_path("untouched.xml")));
    bl_scene_release(scene);

    scene = scene_of("<emitter type='point' id='a'/>");
    CHECK_FAILS(scene_set(scene, "a.sampling_weight", FLOATS(0)), BL_INVALID, "every light");
    CHECK(scene->lights.items[0].weight == 1 && *scene_floats(scene, "a.sampling_weight") == 1);
    bl_scene_release(scene);
}

/* So that a finite difference can straddle black. */
TEST(a_value_with_a_gradient_may_leave_its_range) {
    bl_scene *scene = scene_of(scene_of_everything);
    CHECK_OK(scene_set(scene, "red.reflectance.value", FLOATS(-0.01F, 0, 1.01F)));
    CHECK(scene_floats(scene, "red.reflectance.value")[0] == -0.01F);
    bl_scene_release(scene);
}

TEST(a_parameter_may_be_set_to_its_own_values) {
    bl_scene *scene = scene_of(scene_of_everything);
    for (size_t i = 0; i < bl_scene_param_count(scene); i++) {
        bl_param param;
        CHECK_OK(bl_scene_param(&param, scene, i));
        uint64_t before = scene_hash(scene);
        CHECK_OK(bl_scene_set_param(scene, i, param.values, param.count));
        /* The cube's normals are then computed, and may differ in the sign of zero. */
        if (scene_hash(scene) != before && !strstr(param.key, "shape_0.")) FAIL("%s", param.key);
    }
    bl_scene_release(scene);
}

/* The scene is loaded under the same heap, which must free it. */
static bl_status load_and_edit(void *path) {
    const struct {
        const char *key;
        const void *values;
    } edits[] = {{"fold.vertex_positions", FLOATS(0, 0, 0, 2, 0, 0, 0, 2, 0, -2, 0, 0)},
                 {"sky.data", (float[54]){[22] = 1}},
                 {"lino.diffuse_reflectance.value", FLOATS(0.1F)}};
    bl_scene *scene = NULL;
    bl_status status = scene_load_file(&scene, path, NULL);
    for (size_t i = 0; i < BL_COUNT(edits) && status == BL_OK; i++) {
        uint64_t before = scene_hash(scene);
        status = scene_set(scene, edits[i].key, edits[i].values);
        CHECK((scene_hash(scene) == before) == (status != BL_OK));
    }
    bl_scene_release(scene);
    return status;
}

TEST(editing_survives_any_failed_allocation) {
    const char *path =
        scene_write("<bsdf type='plastic' id='lino'/><emitter type='envmap' id='sky'>" PICTURE "</emitter>"
                    "<shape type='obj' id='fold'>" MESH "<emitter type='area'/></shape>");
    scene_fail_each_allocation(load_and_edit, (void *)path);
}
