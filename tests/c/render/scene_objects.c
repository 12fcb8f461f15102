/* Objects made from recipes, shared, and edited together. */
#include "render/scene_support.h"

#include <backlight/array_call.h>
#include <backlight/array_grad.h>

#define ITEMS(...) \
    .items = (const bl_item[]){__VA_ARGS__}, .count = BL_COUNT(((const bl_item[]){__VA_ARGS__}))
#define NESTED(name, ...) \
    { \
        name, BL_ITEM_RECIPE, .recipe = &(bl_recipe) { .type = __VA_ARGS__ } \
    }
#define SHARED(name, live) {name, BL_ITEM_OBJECT, .object = (live)}

static bl_made made_of(bl_recipe recipe) {
    bl_made made;
    CHECK_OK(bl_make(&made, NULL, &recipe, NULL));
    return made;
}

static bl_edit edit_of(bl_object *root, const char *key, const void *values, size_t count) {
    bl_edit edit = {.key = key, .values = values, .count = count};
    CHECK_OK(bl_object_find_param(&edit.object, &edit.field, root, key));
    return edit;
}

static bl_field_value value_of(bl_object *root, const char *key) {
    bl_edit at = edit_of(root, key, NULL, 0);
    bl_field_value value;
    CHECK_OK(bl_object_read(&value, at.object, at.field));
    return value;
}

TEST(scenes_share_an_object_and_notice_its_edits) {
    bl_object *lamp = made_of((bl_recipe){.type = "constant"}).object;
    bl_recipe recipe = {"scene", ITEMS(SHARED("sky", lamp))};
    bl_scene *one = made_of(recipe).scene, *other = made_of(recipe).scene;
    CHECK_OK(scene_set(one, "sky.sampling_weight", FLOATS(3)));
    CHECK_OK(bl_scene_refresh(other, NULL));
    CHECK(other->lights.items[0].weight == 3 && *scene_floats(other, "sky.sampling_weight") == 3);
    CHECK_FAILS(bl_scene_save(one, test_path("live.xml")), BL_UNSUPPORTED, "XML");
    bl_scene_release(one), bl_scene_release(other);
    CHECK(*(const float *)value_of(lamp, "sampling_weight").values == 3);
    bl_object_release(lamp);
}

TEST(an_id_finds_only_its_own_object) {
    bl_object *keeper = made_of((bl_recipe){.type = "diffuse"}).object,
              *first = made_of((bl_recipe){.type = "diffuse"}).object;
    uint32_t id = bl_object_about(first).id;
    bl_object *found = bl_object_with_id("bsdf", id);
    CHECK(found == first);
    bl_object_release(found), bl_object_release(first);
    bl_object *second = made_of((bl_recipe){.type = "diffuse"}).object;
    CHECK(!bl_object_with_id("bsdf", id));
    bl_object_release(second), bl_object_release(keeper);
}

TEST(an_emitter_outlives_its_shape_and_may_join_another) {
    bl_object *lamp = made_of((bl_recipe){.type = "area"}).object;
    for (int i = 0; i < 2; i++) {
        bl_object *ball = made_of((bl_recipe){.type = "sphere", ITEMS(SHARED(NULL, lamp))}).object;
        CHECK(bl_object_child(lamp, "shape") == ball && bl_object_child(ball, "emitter") == lamp);
        bl_object_release(ball);
        CHECK(!bl_object_child(lamp, "shape"));
    }
    bl_object_release(lamp);
}

TEST(several_edits_stand_or_fall_together) {
    bl_object *box = made_of((bl_recipe){.type = "cube"}).object;
    bl_edit edits[] = {edit_of(box, "bsdf.reflectance.value", FLOATS(0.25F), 1),
                       edit_of(box, "vertex_positions", FLOATS(0, 0, 0, 1, 0, 0, 0, 1, 0), 9),
                       edit_of(box, "faces", WORDS(0, 1, 2), 3)};
    CHECK_FAILS(bl_objects_edit(edits, 2, NULL), BL_INVALID, "cannot set \"vertex_positions\"");
    CHECK(*(const float *)value_of(box, "bsdf.reflectance.value").values == 0.5F);
    CHECK(value_of(box, "vertex_positions").count == 72);
    CHECK_OK(bl_objects_edit(edits, 3, NULL));
    bl_field_value normals = value_of(box, "vertex_normals");
    CHECK(normals.count == 9 && ((const float *)normals.values)[2] == 1);
    bl_object_release(box);
}

TEST(an_array_is_shared_and_attaching_it_again_moves_nothing) {
    bl_object *box = made_of((bl_recipe){.type = "cube"}).object;
    bl_field_value before = value_of(box, "vertex_texcoords");
    bl_array *array = bl_array_retain(before.array);
    CHECK_OK(bl_grad_enable(&array));
    bl_edit edit = edit_of(box, "vertex_texcoords", NULL, 1);
    edit.arrays = &array;
    uint64_t version = box->version;
    CHECK_OK(bl_objects_edit(&edit, 1, NULL));
    bl_field_value after = value_of(box, "vertex_texcoords");
    CHECK(after.values == before.values && bl_grad_id(after.source) == bl_grad_id(array));
    CHECK(box->version == version && after.stamp > before.stamp);
    bl_array_release(array), bl_object_release(box);
}

TEST(a_lobe_of_zero_weight_is_kept_once_its_gradient_is_wanted) {
    bl_scene *scene = scene_of("<bsdf type='principled' id='paint'/>");
    const bl_object *paint = scene->tops.items[0].object;
    uint32_t lobes = paint->component_count;
    size_t param = 0;
    CHECK_OK(bl_scene_find_param(&param, scene, "paint.clearcoat.value"));
    CHECK_OK(bl_scene_want_gradient(scene, param));
    CHECK(paint->component_count == lobes + 1);
    bl_scene_release(scene);
}

/* --- Foreign types --- */

static void count_death(void *alive) { --*(int *)alive; }

static bl_status make_lamp(bl_object **out, void *alive, const bl_recipe *recipe) {
    bool used[2];
    CHECK(recipe->count == 2 && bl_object_about(recipe->items[1].object).mean == 0.25F);
    ++*(int *)alive;
    BL_TRY(bl_object_new_foreign(out, used, "emitter", recipe,
                                 &(bl_foreign){.release = count_death, .user = alive}));
    CHECK(used[0] && !used[1]);
    return BL_OK;
}

static bl_status load_foreign(void *unused) {
    (void)unused;
    int alive = 0;
    bl_load_options options = {.types = &(bl_foreign_type){"emitter", "lamp", make_lamp, &alive},
                               .type_count = 1};
    bl_made made;
    bl_status status = bl_make_from_text(
        &made, NULL,
        "<scene version='3.0.0'><shape type='sphere'><emitter type='lamp'>"
        "<float name='sampling_weight' value='2'/>"
        "<texture type='uniform'><float name='value' value='0.25'/></texture></emitter></shape></scene>",
        &options);
    CHECK(status != BL_OK || (alive == 1 && made.scene->lights.items[0].weight == 2));
    bl_scene_release(made.scene);
    CHECK(alive == 0);
    return status;
}

TEST(a_foreign_type_survives_any_failed_allocation) { scene_fail_each_allocation(load_foreign, NULL); }

static bl_status resize_picture(bl_scene *scene, bl_array *texels) {
    bl_edit edit = {.arrays = &texels, .count = 1, .rank = 3, .shape = {4, 4, 1}};
    BL_TRY(bl_object_find_param(&edit.object, &edit.field, bl_scene_object(scene, "shape", 0),
                                "bsdf.reflectance.data"));
    bl_status status = bl_objects_edit(&edit, 1, scene);
    CHECK(scene_param(scene, "photo.data").shape[2] == (status == BL_OK ? 1 : 3));
    return status;
}

static bl_status make_and_resize(void *unused) {
    (void)unused;
    bl_array *texels = NULL;
    BL_TRY(bl_array_from_memory(&texels, BL_ARRAY_F32, (float[16]){1}, 16));
    bl_recipe recipe = {
        "scene", ITEMS(NESTED("photo", "bitmap",
                              ITEMS({"data", BL_ITEM_TENSOR, .tensor = {texels, 3, {2, 2, 4}, false}})),
                       NESTED("box", "cube",
                              ITEMS(NESTED(NULL, "diffuse",
                                           ITEMS({"reflectance", BL_ITEM_REFERENCE, .string = "photo"})))))};
    bl_made made;
    bl_status status = bl_make(&made, NULL, &recipe, NULL);
    if (status == BL_OK) status = resize_picture(made.scene, texels);
    bl_scene_release(made.scene), bl_array_release(texels);
    return status;
}

TEST(a_recipe_survives_any_failed_allocation) { scene_fail_each_allocation(make_and_resize, NULL); }
