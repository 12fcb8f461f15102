#include "render/scene_support.h"

#include "base/file.h"

#include <unistd.h>

static void check_same(const bl_scene *a, const bl_scene *b) {
    CHECK(bl_scene_param_count(a) == bl_scene_param_count(b));
    for (size_t i = 0; i < bl_scene_param_count(a); i++) {
        bl_param p, q;
        CHECK_OK(bl_scene_param(&p, a, i));
        CHECK_OK(bl_scene_param(&q, b, i));
        assert_string_equal(p.key, q.key);
        CHECK(p.count == q.count);
        for (size_t k = 0; k < p.count; k++)
            if (p.integer ? ((const uint32_t *)p.values)[k] != ((const uint32_t *)q.values)[k]
                          : ((const float *)p.values)[k] != ((const float *)q.values)[k])
                FAIL("value %zu of %s differs", k, p.key);
    }
}

/* In another folder, from which the unedited files must still be found. */
static void check_round_trip(const bl_scene *scene) {
    bl_scene *again = NULL;
    CHECK_OK(bl_make_folders(test_path("saved")));
    CHECK_OK(bl_scene_save(scene, test_path("saved/scene.xml")));
    CHECK_OK(scene_load_file(&again, test_path("saved/scene.xml"), NULL));
    check_same(scene, again);
    bl_scene_release(again);
}

/* Gives it other values that it can take. False for a mesh's own data. */
static bool disturb(bl_scene *scene, size_t number, uint64_t *seed) {
    static const float turned[16] = {0.6F, -0.8F, 0, 0.1F, 0.8F, 0.6F, 0, 1e-9F, 0, 0, 1, 3, 0, 0, 0, 1};
    bl_param p;
    CHECK_OK(bl_scene_param(&p, scene, number));
    if (strstr(p.key, ".vertex_") || strstr(p.key, ".faces")) return false;
    float noise[54];
    for (size_t i = 0; i < p.count; i++)
        noise[i] = (float)test_uniform(seed, 0.1, 0.9) * (strstr(p.key, "far_") ? 99 : 1);
    if (p.count == 9) noise[6] = noise[7] = 0, noise[8] = 1;
    const void *values = p.count == 16 ? turned : noise;
    const uint32_t sizes[][2] = {{30, 70}, {10, 20}, {0, 0}};
    if (p.integer) values = sizes[strstr(p.key, "offset") ? 2 : strstr(p.key, "crop") != NULL];
    CHECK_OK(bl_scene_set_param(scene, number, values, p.count));
    return true;
}

TEST(each_edit_alone_survives_saving) {
    uint64_t seed = 1;
    for (size_t i = 0, count = 1; i < count; i++) {
        bl_scene *scene = scene_of(scene_of_everything);
        count = bl_scene_param_count(scene);
        if (disturb(scene, i, &seed)) check_round_trip(scene);
        bl_scene_release(scene);
    }
}

TEST(all_edits_together_survive_saving) {
    bl_scene *scene = scene_of(scene_of_everything);
    uint64_t seed = 2;
    check_round_trip(scene);
    for (size_t i = 0; i < bl_scene_param_count(scene); i++) disturb(scene, i, &seed);
    CHECK_OK(scene_set(scene, "red.reflectance.value", FLOATS(-1, 0, 2)));
    CHECK_OK(scene_set(scene, "camera.film.crop_offset", WORDS(3, 4)));
    check_round_trip(scene);

    bl_image *sky = NULL;
    CHECK_OK(bl_image_read(&sky, test_path("saved/sky.data.exr"), NULL));
    CHECK(sky->width == 4 && sky->pixels[0] == scene_floats(scene, "sky.data")[3]);
    bl_image_release(sky);
    bl_scene_release(scene);
}

TEST(an_edited_mesh_is_saved_where_it_is_in_the_world) {
    bl_scene *again = NULL,
             *scene = scene_of("<shape type='obj' id='fold'>" MESH "<transform name='to_world'>"
                               "<translate x='3'/></transform></shape>");
    CHECK_OK(scene_set(scene, "fold.faces", WORDS(0, 1, 2, 0, 1, 3)));
    CHECK_OK(bl_scene_save(scene, test_path("meshes.xml")));
    CHECK_OK(scene_load_file(&again, test_path("meshes.xml"), NULL));
    const float *before = scene_floats(scene, "fold.vertex_positions");
    for (int i = 0; i < 12; i++) CHECK(scene_floats(again, "fold.vertex_positions")[i] == before[i]);
    CHECK(((const uint32_t *)scene_floats(again, "fold.faces"))[4] == 1);
    bl_scene_release(again);
    bl_scene_release(scene);
}

TEST(edited_curves_are_saved_where_they_are_in_the_world) {
    test_write("hair.txt", "0 0 0 1\n1 0 0 1\n\n0 1 0 .5\n1 1 0 .5\n2 1 0 .25\n");
    bl_scene *scene =
        scene_of("<shape type='linearcurve' id='hair'><string name='filename' value='hair.txt'/>"
                 "<transform name='to_world'><scale value='0.3'/></transform></shape>");
    CHECK_OK(scene_set(scene, "hair.segment_indices", WORDS(0, 1, 3)));
    check_round_trip(scene);
    bl_scene_release(scene);
}

TEST(a_plain_colour_is_saved_as_one) {
    bl_scene *scene = scene_of(scene_of_everything);
    CHECK_OK(scene_set(scene, "red.reflectance.value", FLOATS(0.1F, 0.2F, 0.3F)));
    CHECK_OK(bl_scene_save(scene, test_path("plain.xml")));
    bl_text text = {0};
    CHECK_OK(bl_file_read(&text, test_path("plain.xml")));
    CHECK(strstr(text.data, "<rgb name=\"reflectance\" value=\"0.1, 0.2, 0.3\"/>"));
    bl_text_clear(&text);
    bl_scene_release(scene);
}

TEST(what_cannot_be_saved_is_refused_before_anything_is_written) {
    bl_scene *scene = scene_of("<texture type='bitmap' id='a b'>" PICTURE
                               "</texture><texture type='bitmap' id='A_b'>" PICTURE
                               "</texture><shape type='obj' id='fold'>" MESH "</shape>");
    CHECK_OK(scene_set(scene, "a b.data", (float[36]){1}));
    CHECK_FAILS(bl_scene_save(scene, test_path("absent/scene.xml")), BL_IO, "absent");
    CHECK_OK(scene_set(scene, "A_b.data", (float[36]){2}));
    CHECK_FAILS(bl_scene_save(scene, test_path("refused.xml")), BL_UNSUPPORTED, "both be saved");
    CHECK(access(test_path("refused.xml"), F_OK) && access(test_path("a_b.data.exr"), F_OK));
    bl_scene_release(scene);
}

static bl_status load_and_save(void *unused) {
    (void)unused;
    bl_scene *scene = NULL;
    bl_status status = scene_load_file(&scene, test_path("scene.xml"), NULL);
    if (status == BL_OK) status = scene_set(scene, "sky.data", (float[54]){[22] = 1});
    if (status == BL_OK) status = scene_set(scene, "ball.bsdf.reflectance.value", FLOATS(0.1F));
    if (status == BL_OK) status = bl_scene_save(scene, test_path("copy.xml"));
    bl_scene_release(scene);
    return status;
}

TEST(saving_survives_any_failed_allocation) {
    scene_write("<emitter type='envmap' id='sky'>" PICTURE "</emitter><shape type='sphere' id='ball'/>");
    scene_fail_each_allocation(load_and_save, NULL);
}
